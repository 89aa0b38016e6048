"""The stages from words to instances, which training and resolving share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from .columns import Array, Symbols, as_symbols
from .config import Config
from .features import feature, usable
from .helper import stages
from .helper.stages import Judge
from .markables.heads import Annotation, propose_heads
from .mentions import Mentions, Pairs, Text
from .pairing import make_pairs


class Overrides(Protocol):
    """What corrected documents have taught about the steps before the memory's vote."""

    def markables(self, heads: Mentions, markable: Array, chained: Array) -> None: ...

    def spared(self, pairs: Pairs) -> Array: ...


@dataclass
class Analysis:
    config: Config
    #: Every proposed head, and whether it is a mention even without a link.
    heads: Mentions
    stands_alone: Array
    chain_chance: Array
    #: The rows of `heads` that were paired.
    paired: Array
    candidates: Pairs
    #: The first pass's chance for each candidate, if there is a helper.
    chance: Array | None
    #: The candidates that go to the learner.
    pairs: Pairs

    @cached_property
    def pruned(self) -> Array:
        """For each candidate, whether it did not reach the learner."""
        offered, voted = (p.anaphor * len(p.mentions) - p.antecedent for p in (self.candidates, self.pairs))
        pruned = np.ones(len(offered), bool)
        pruned[np.searchsorted(offered, voted)] = False
        return pruned

    @cached_property
    def columns(self) -> list[Symbols]:
        return instance_columns(self.pairs, self.config)


def learner_features(config: Config) -> list[str]:
    return usable(config.learner.features, config.learner.words)


def instance_columns(pairs: Pairs, config: Config) -> list[Symbols]:
    """A model without words keeps their columns, empty, so that metrics and weights keep their numbers."""
    allowed, empty = learner_features(config), Symbols(np.zeros(len(pairs), np.int32), ["_"])
    columns = [as_symbols(feature(pairs, name)) if name in allowed else empty for name in config.learner.features]
    return [column.map(lambda name: name or "_") if "" in column.names else column for column in columns]


def analyse(
    text: Text, config: Config, judge: Judge, given: Annotation | None = None, overrides: Overrides | None = None
) -> Analysis:
    """With `given`, its mentions stand in for the found ones. Their entities are never looked at."""
    learned = bool(config.markables.features)
    heads = given.mentions if given else propose_heads(text, config.markables.heads, coordinations=learned)
    markable, chained = np.ones(len(heads)), np.ones(len(heads))
    if learned or config.helper.first_pass:
        judge.describe(text)
    if learned:
        chances = stages.rate_markables(judge, heads)
        markable, chained = (markable, chained) if given else chances
    if overrides and not given:
        overrides.markables(heads, markable, chained)
    paired = np.flatnonzero(chained >= config.markables.min_chance)
    mentions = heads[paired]
    heads.features.clear()  # in a book they would fill a tenth of the memory
    pairs = candidates = make_pairs(mentions, config.pairing)
    chance = None
    if config.helper.first_pass:
        chance = stages.first_pass(judge, candidates)
        spared = overrides.spared(candidates) if overrides else np.zeros(len(candidates), bool)
        pairs = stages.second_pass(judge, candidates, chance, spared, config.helper)
    return Analysis(config, heads, markable >= 0.5, chained, paired, candidates, chance, pairs)
