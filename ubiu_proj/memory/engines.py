"""The engines that search a memory. Importing an engine is slow, so each is imported when it is first built."""

from collections.abc import Sequence
from typing import Protocol

from ubiu_proj.base.columns import Symbols
from ubiu_proj.configuration.learner import Options
from ubiu_proj.memory.instances import Instances, Verdicts


class Classifier(Protocol):
    def classify(self, columns: Sequence[Symbols]) -> Verdicts: ...


def build_engine(name: str, memory: Instances, options: Options) -> Classifier:
    if name == "timbl":
        from ubiu_proj.memory.timbl import TimblEngine

        return TimblEngine(memory, options)
    from ubiu_proj.memory.native import NativeEngine

    return NativeEngine(memory, options)
