"""What a user can ask of a rewrite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from ubiu_proj.base.errors import UsageError

MIN_CONFIDENCE = 0.7
#: As a chunk's size, this asks for one whole sentence in each.
A_SENTENCE_EACH = 1
Range = tuple[int, int]
#: A size in characters, or character ranges.
Chunking = int | Sequence[Range]


@dataclass(frozen=True)
class RewriteSettings:
    min_confidence: float = MIN_CONFIDENCE
    only_distant: bool = False
    chunk: Chunking | None = None
    pronouns_only: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.min_confidence, Real) or not 0 <= self.min_confidence <= 1:
            raise UsageError(f"the least confidence must be from 0 to 1, not {self.min_confidence!r}")
        if self.chunk is not None and not _is_chunking(self.chunk):
            raise UsageError("give chunks as a size of 1 or more, or as ranges that each start before they end")


def _is_chunking(chunk: object) -> bool:
    if not isinstance(chunk, Sequence):
        return isinstance(chunk, Integral) and int(chunk) > 0
    return all(
        isinstance(pair, Sequence)
        and len(pair) == 2
        and all(isinstance(n, Integral) for n in pair)
        and 0 <= pair[0] < pair[1]
        for pair in chunk
    )


def parse_chunking(values: Sequence[str]) -> Chunking | None:
    """From `500`, or from `0-500,450-900` in one value or several."""
    parts = [part.strip() for value in values for part in value.split(",")]
    if len(parts) == 1 and parts[0].isdecimal():
        return int(parts[0])
    ranges = [re.fullmatch(r"(\d+)[-:](\d+)", part) for part in parts]
    if None in ranges:
        raise UsageError("--chunk takes a size such as 1000, or character ranges such as 0-500,500-900")
    return [(int(found[1]), int(found[2])) for found in ranges if found] or None
