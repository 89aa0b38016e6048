"""The stages from words to scored pairs, which training and resolving share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities, Rows
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.scorers.interface import Scorer, all_mentions
from ubiu_proj.text.batch import Batch


class Overrides(Protocol):
    """Evidence from outside the scorer about the steps before the memory's vote."""

    def markables(self, heads: Mentions, markable: Probabilities, chained: Probabilities) -> None: ...

    def spared(self, pairs: Pairs) -> Array: ...


@dataclass
class Analysis:
    #: Every proposed head, and whether it is a mention even without a link.
    heads: Mentions
    stands_alone: Mask
    chain_probability: Probabilities
    #: The rows of `heads` that were paired.
    paired_rows: Rows
    candidates: Pairs
    first_pass_probability: Probabilities | None
    #: The candidates that go to the memory.
    pairs: Pairs
    #: The mentions that stood in for the found ones, if any.
    given: GoldMentions | None

    @cached_property
    def pruned(self) -> Mask:
        """For each candidate, whether it did not reach the memory."""
        pruned = np.ones(len(self.candidates), bool)
        pruned[self.candidates.rows_of(self.pairs)] = False
        return pruned


def analyse(
    batch: Batch,
    scorer: Scorer,
    given: GoldMentions | None = None,
    overrides: Overrides | None = None,
) -> Analysis:
    """In training the scorer is a trainer, which fits each stage and gives its held-out scores."""
    batch.vectors, batch.first_subword = scorer.encode(batch)
    heads = given.mentions if given else scorer.heads(batch)
    rated = scorer.mentions(heads)
    if given:
        rated = all_mentions(heads)
    elif overrides:
        overrides.markables(heads, rated.markable, rated.chained)
    paired_rows = np.flatnonzero(rated.chained >= scorer.config.markables.min_chance)
    heads.features.clear()  # in a book they would fill a tenth of the memory
    candidates = scorer.candidates(heads[paired_rows])
    scored = scorer.pairs(candidates, overrides.spared(candidates) if overrides else np.zeros(len(candidates), bool))
    stands_alone, first_pass = rated.markable >= 0.5, scored.first_pass_probability
    return Analysis(heads, stands_alone, rated.chained, paired_rows, candidates, first_pass, scored.pairs, given)
