"""What every scorer does. The configuration's `scorer.kind` chooses one."""

from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities
from ubiu_proj.configuration.settings import Config
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.pairing.candidates import make_pairs
from ubiu_proj.text.batch import Batch


@dataclass
class MentionScores:
    """By head: the probability that it is a mention, and that it is one in a chain."""

    markable: Probabilities
    chained: Probabilities


@dataclass
class PairScores:
    #: The candidates that go to the memory, with the scorer's features.
    pairs: Pairs
    #: For every candidate, pruned ones too.
    first_pass_probability: Probabilities | None = None


class Scorer:
    """The stages before the vote, in their order. Other scorers replace some of these.

    As in the papers, every head is a mention here, every candidate gets a vote, and a span is its head's yield.
    """

    def __init__(self, config: Config) -> None:
        self.config = config

    def encode(self, batch: Batch) -> tuple[Array | None, Array | None]:
        """What an encoder finds for `Batch.vectors` and `Batch.first_subword`."""
        return None, None

    def heads(self, batch: Batch) -> Mentions:
        return propose_heads(batch, self.config.markables.heads, bool(self.config.markables.features))

    def mentions(self, heads: Mentions) -> MentionScores:
        return all_mentions(heads)

    def candidates(self, mentions: Mentions) -> Pairs:
        return make_pairs(mentions, self.config.pairing)

    def pairs(self, candidates: Pairs, spared: Mask) -> PairScores:
        """`spared` candidates are never pruned."""
        return PairScores(candidates)

    def spans(self, mentions: Mentions) -> Array:
        """(2, mentions): the first and the last word."""
        return mentions.batch.phrases.dependency_yield[:, mentions.head]


def all_mentions(heads: Mentions) -> MentionScores:
    return MentionScores(np.ones(len(heads)), np.ones(len(heads)))
