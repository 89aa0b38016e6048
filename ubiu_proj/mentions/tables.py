"""Tables of mentions and of mention pairs, over one batch of documents."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Column, Mask, Nodes, Probabilities, Rows, Scores, rank_in_run, run_starts
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.words import NOWHERE


@dataclass
class Mentions:
    """In the order of their heads. A coordination comes before its first conjunct, whose head it shares."""

    batch: Batch
    head: Nodes
    coordinated: Mask
    #: Features that a model gave, and that stay valid for any subset of the rows.
    learned: dict[str, Column] = field(default_factory=dict)
    #: Features that have been computed for exactly these rows.
    features: dict[str, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.head)

    def __getitem__(self, rows: Rows) -> "Mentions":
        learned = {name: column[rows] for name, column in self.learned.items()}
        return Mentions(self.batch, self.head[rows], self.coordinated[rows], learned)

    @cached_property
    def document(self) -> Array:
        return self.batch.document[self.head]

    @cached_property
    def sentence(self) -> Array:
        return self.batch.sentence[self.head]

    @cached_property
    def span(self) -> Array:
        """A first guess at (first word, last word), for features."""
        phrases = self.batch.phrases
        return np.where(
            self.coordinated, phrases.dependency_yield[:, self.head], phrases.without_conjuncts[:, self.head]
        )

    @cached_property
    def _by_head(self) -> Array:
        table = np.full(len(self.batch) + 1, NOWHERE)
        table[self.head] = np.arange(len(self))
        return table

    def at(self, nodes: Nodes) -> Array:
        """The mention that each node heads."""
        return self._by_head[nodes]


@dataclass
class Pairs:
    """Sorted by anaphor, and for each anaphor from the closest candidate to the furthest."""

    mentions: Mentions
    antecedent: Rows
    anaphor: Rows
    #: Features that a scorer gave, which a configuration can name.
    learned: dict[str, Column] = field(default_factory=dict)
    #: The scorer's own belief in each pair, which breaks ties in the vote.
    probability: Probabilities | None = None
    #: What its last trees saw of each pair, as (pairs, features) bytes, and the log-weight that it gave the pair.
    evidence: Array | None = None
    score: Scores | None = None
    #: (pairs, dimensions): each pair's place in a memory of vectors.
    key: Array | None = None
    #: By mention feature, for exactly these rows: whether the two values are known to be equal, and to differ.
    agreements: dict[str, tuple[Mask, Mask]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.anaphor)

    def __getitem__(self, rows: Rows | slice) -> "Pairs":
        learned = {name: column[rows] for name, column in self.learned.items()}
        scored = (self.probability, self.evidence, self.score, self.key)
        kept = (None if values is None else values[rows] for values in scored)
        return Pairs(self.mentions, self.antecedent[rows], self.anaphor[rows], learned, *kept)

    @cached_property
    def heads(self) -> tuple[Array, Array]:
        """The head nodes of the antecedent and of the anaphor."""
        return self.mentions.head[self.antecedent], self.mentions.head[self.anaphor]

    def rows_of(self, some: "Pairs") -> Array:
        """Where some of these pairs stand among them all."""
        # Pairs are sorted by anaphor and then by distance, and so are these numbers.
        every, wanted = (pairs.anaphor * len(self.mentions) - pairs.antecedent for pairs in (self, some))
        return np.searchsorted(every, wanted)

    @cached_property
    def closest(self) -> Array:
        """For each pair, the row of its anaphor's closest candidate."""
        return np.arange(len(self)) - rank_in_run(self.anaphor)


@dataclass
class Edges:
    """Candidates for the first or the last word of a span, grouped by mention and side."""

    mentions: Mentions
    mention: Array
    is_right: Mask
    node: Nodes
    anchors: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.node)

    @property
    def group(self) -> Array:
        return 2 * self.mention + self.is_right


def best_rows(group: Array, score: Scores) -> Array:
    """The highest-scoring row in each run of `group`; of equals, the first."""
    starts = run_starts(group)
    top = np.repeat(np.maximum.reduceat(score, starts), np.diff(starts, append=len(group))) if len(group) else score
    rows = np.flatnonzero(score == top)
    return rows[run_starts(group[rows])]
