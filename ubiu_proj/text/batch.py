"""The pipeline's input: passages that are resolved together. It has no place for their entities."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from ubiu_proj.base.columns import Array, Column
from ubiu_proj.language.module import Language
from ubiu_proj.text.passage import Passage
from ubiu_proj.text.phrases import Phrases
from ubiu_proj.text.speech import Speech
from ubiu_proj.text.words import Words

#: Short documents are resolved together, since each array operation has a fixed cost.
BATCH_WORDS = 25_000
T = TypeVar("T")


class Batch(Words):
    """Words, with the larger units that features look at."""

    def __init__(self, documents: Sequence[Passage], languages: Sequence[Language]) -> None:
        super().__init__(documents, languages)
        #: Word features that have been computed, by name.
        self.features: dict[str, Column] = {}
        #: Once an encoder has read the batch: (nodes, width), and from a reader each node's first subword.
        self.vectors: Array | None = None
        self.first_subword: Array | None = None

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self)

    @cached_property
    def speech(self) -> Speech:
        return Speech(self)


def batches(items: Iterable[T], size: Callable[[Any], int] = len, most: int = BATCH_WORDS) -> Iterator[list[T]]:
    """Lazily and in order. Each batch ends with the item that brings its size to `most`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
