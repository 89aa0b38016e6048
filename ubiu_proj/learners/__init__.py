"""Learners. Importing an engine is slow, so each is imported when it is first built."""

from collections.abc import Sequence
from typing import Protocol

from ..columns import Symbols
from .instances import Instances, Verdicts
from .options import Options


class Classifier(Protocol):
    def classify(self, columns: Sequence[Symbols]) -> Verdicts: ...


def build_engine(name: str, memory: Instances, options: Options) -> Classifier:
    if name == "timbl":
        from .timbl import TimblEngine

        return TimblEngine(memory, options)
    from .native import NativeEngine

    return NativeEngine(memory, options)
