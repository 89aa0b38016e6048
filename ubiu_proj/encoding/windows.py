"""The overlapping windows in which an encoder reads a long text."""

import math
from itertools import pairwise
from typing import NamedTuple

#: The most subwords of a window, its two end marks included.
LONGEST_WINDOW = 512
#: How many of them are only context, before and after.
CONTEXT = (64, 32)


class Window(NamedTuple):
    """It reads from `start` to `end`, and gives the states from `first` to `last`. Ends are exclusive."""

    start: int
    first: int
    last: int
    end: int


def windows(length: int, longest: int, context: tuple[int, int] = CONTEXT) -> list[Window]:
    """Of about equal size, and with room for the end marks."""
    room = longest - 2
    before, after = (side * longest // LONGEST_WINDOW for side in context)
    inner = length - before - after
    count = 1 if length <= room else math.ceil(inner / (room - before - after))
    cuts = [0, *(before + inner * number // count for number in range(1, count)), length]
    return [Window(max(0, first - before), first, last, min(length, last + after)) for first, last in pairwise(cuts)]
