"""The pipeline's input: passages that are resolved together. It has no place for their entities."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from ubiu_proj.base.columns import Array, Column
from ubiu_proj.language.module import Language
from ubiu_proj.text.passage import Passage
from ubiu_proj.text.phrases import Phrases
from ubiu_proj.text.speech import Speech
from ubiu_proj.text.words import Words

#: Short documents are resolved together, since each array operation has a fixed cost.
BATCH_WORDS = 25_000
AnyPassage = TypeVar("AnyPassage", bound=Passage)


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


def batches(documents: Iterable[AnyPassage]) -> Iterator[list[AnyPassage]]:
    batch, words = [], 0
    for document in documents:
        batch.append(document)
        words += len(document)
        if words >= BATCH_WORDS:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch
