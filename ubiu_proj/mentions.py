"""Tables of mentions and of mention pairs, over one batch of documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .columns import Array, Column
from .document import Document
from .language.module import Language
from .markables.phrases import Phrases
from .markables.speech import Speech
from .words import NOWHERE, Words


class Text(Words):
    """Words, with the larger units that features look at."""

    def __init__(self, documents: Sequence[Document], languages: Sequence[Language]) -> None:
        super().__init__(documents, languages)
        #: Word features that have been computed, by name.
        self.features: dict[str, Column] = {}

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self)

    @cached_property
    def speech(self) -> Speech:
        return Speech(self)


@dataclass
class Mentions:
    """In the order of their heads. A coordination comes before its first conjunct, whose head it shares."""

    text: Text
    head: Array
    coordinated: Array
    #: Features that a model gave, and that stay valid for any subset of the rows.
    learned: dict[str, Column] = field(default_factory=dict)
    #: Features that have been computed for exactly these rows.
    features: dict[str, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.head)

    def __getitem__(self, rows: Array) -> "Mentions":
        learned = {name: column[rows] for name, column in self.learned.items()}
        return Mentions(self.text, self.head[rows], self.coordinated[rows], learned)

    @cached_property
    def document(self) -> Array:
        return self.text.document[self.head]

    @cached_property
    def sentence(self) -> Array:
        return self.text.sentence[self.head]

    @cached_property
    def span(self) -> Array:
        """A first guess at (first word, last word), for features."""
        phrases = self.text.phrases
        return np.where(
            self.coordinated, phrases.dependency_yield[:, self.head], phrases.without_conjuncts[:, self.head]
        )

    @cached_property
    def _by_head(self) -> Array:
        table = np.full(len(self.text) + 1, NOWHERE)
        table[self.head] = np.arange(len(self))
        return table

    def at(self, nodes: Array) -> Array:
        """The mention that each node heads."""
        return self._by_head[nodes]


@dataclass
class Pairs:
    """Sorted by anaphor, and for each anaphor from the closest candidate to the furthest."""

    mentions: Mentions
    antecedent: Array
    anaphor: Array
    learned: dict[str, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.anaphor)

    def __getitem__(self, rows: Array | slice) -> "Pairs":
        learned = {name: column[rows] for name, column in self.learned.items()}
        return Pairs(self.mentions, self.antecedent[rows], self.anaphor[rows], learned)

    @cached_property
    def heads(self) -> tuple[Array, Array]:
        """The head nodes of the antecedent and of the anaphor."""
        return self.mentions.head[self.antecedent], self.mentions.head[self.anaphor]


@dataclass
class Edges:
    """Candidates for the first or the last word of a span, grouped by mention and side."""

    mentions: Mentions
    mention: Array
    is_right: Array
    node: Array
    anchors: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.node)

    @property
    def group(self) -> Array:
        return 2 * self.mention + self.is_right
