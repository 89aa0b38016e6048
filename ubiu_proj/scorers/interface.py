"""What every scorer does. The configuration's `scorer.kind` chooses one."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.mentions.tables import Mentions, Pairs


@dataclass
class MentionScores:
    """By head: the probability that it is a mention, and that it is one in a chain."""

    markable: Array
    chained: Array


@dataclass
class PairScores:
    #: The candidates that go to the memory, with the scorer's features.
    pairs: Pairs
    #: For every candidate, pruned ones too.
    first_pass_probability: Array | None = None


class Scorer(Protocol):
    #: Whether an encoder's vectors are cached on disk, for text that will be read again.
    keeps_vectors: bool

    def mentions(self, heads: Mentions) -> MentionScores: ...

    def pairs(self, candidates: Pairs, spared: Array) -> PairScores:
        """`spared` candidates are never pruned."""

    def spans(self, mentions: Mentions) -> Array:
        """(2, mentions): the first and the last word."""


class Trainer(Protocol):
    """Fits a scorer stage by stage. Each fit returns held-out scores, which are what the next stage learns from."""

    def fit_mentions(self, heads: Mentions) -> MentionScores: ...

    def fit_pairs(self, candidates: Pairs, spared: Array) -> PairScores: ...

    def fit_spans(self, mentions: Mentions) -> None: ...


class NoScorer:
    """As in the papers: every head is a mention, every candidate gets a vote, and a span is its head's yield."""

    keeps_vectors = False

    def mentions(self, heads: Mentions) -> MentionScores:
        return MentionScores(np.ones(len(heads)), np.ones(len(heads)))

    def pairs(self, candidates: Pairs, spared: Array) -> PairScores:
        return PairScores(candidates)

    def spans(self, mentions: Mentions) -> Array:
        return mentions.batch.phrases.dependency_yield[:, mentions.head]
