"""What the resolver asks of a memory, and the memory that compares pairs by their features."""

from functools import cached_property
from typing import Protocol

import numpy as np

from ubiu_proj.base.columns import Mask, Probabilities, Symbols, as_symbols
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.configuration.settings import Learner
from ubiu_proj.features import feature, usable
from ubiu_proj.memory.engines import Classifier
from ubiu_proj.memory.instances import Instances, Neighbours, Verdicts
from ubiu_proj.memory.native import NativeEngine
from ubiu_proj.mentions.tables import Pairs

COREFERENT, UNRELATED = "yes", "no"


def pair_labels(coreferent: Mask) -> Symbols:
    return Symbols(coreferent.astype(np.int32), [UNRELATED, COREFERENT])


def verdicts_from(share: Probabilities) -> Verdicts:
    return Verdicts(pair_labels(share > 0.5), np.stack([1 - share, share], 1), np.zeros(len(share)))


def instance_columns(pairs: Pairs, learner: Learner, first: int | None = None) -> list[Symbols]:
    """A model without words keeps their columns, empty, so that metrics and weights keep their numbers."""
    allowed, empty = usable(learner.features, learner.words), Symbols(np.zeros(len(pairs), np.int32), ["_"])
    columns = [as_symbols(feature(pairs, name)) if name in allowed else empty for name in learner.features[:first]]
    return [column.map(lambda name: name or "_") if "" in column.names else column for column in columns]


class Memory(Protocol):
    def vote(self, pairs: Pairs) -> Verdicts: ...

    def neighbours(self, pairs: Pairs) -> list[Neighbours]: ...


class FeatureMemory:
    """TiMBL's k-NN or, without `stored` examples, the SVM."""

    def __init__(self, engine: Classifier, learner: Learner, stored: Instances | None) -> None:
        self.engine, self._learner, self._stored = engine, learner, stored

    def vote(self, pairs: Pairs) -> Verdicts:
        return self.engine.classify(instance_columns(pairs, self._learner))

    def neighbours(self, pairs: Pairs) -> list[Neighbours]:
        columns = instance_columns(pairs, self._learner)
        return [self._native.voters([column[row : row + 1] for column in columns]) for row in range(len(pairs))]

    @cached_property
    def _native(self) -> NativeEngine:
        if self._stored is None:
            raise UbiuError("an SVM keeps no examples that could explain a link; train with learner.kind=memory")
        return self.engine if isinstance(self.engine, NativeEngine) else NativeEngine(self._stored, self._learner)
