"""Named features. Each is a function over a whole table; its docstring describes it to the user."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ubiu_proj.base.columns import Array

Function = TypeVar("Function", bound=Callable[..., Any])


class Registry(dict[str, Callable[..., Any]]):
    def add(self, function: Function) -> Function:
        self[function.__name__] = function
        return function


WORD, NEIGHBOUR, MENTION, PAIR, EDGE = Registry(), Registry(), Registry(), Registry(), Registry()

#: Each number below 12, and from there steps of 30%.
_STEPS = np.unique(np.concatenate([np.arange(12), np.round(12 * 1.3 ** np.arange(26))])).astype(int)
_BAND = _STEPS[np.searchsorted(_STEPS, np.arange(_STEPS[-1] + 1), "right") - 1].astype(np.int16)


def banded(counts: Array) -> Array:
    """Small counts as they are, and larger ones rounded down to ever wider steps."""
    return _BAND.take(counts, mode="clip")
