"""Boosted trees over byte-valued features, kept as plain arrays."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Scores
from ubiu_proj.base.compiling import in_place

_BLOCK = 8192
#: The columns of `Forest._splits`.
_NODE, _LEFT, _THRESHOLD, _FEATURE = range(4)
_TYPES = [np.uint16, np.uint8, np.uint8, np.float32]


@dataclass
class Forest:
    """Arrays of (trees, nodes). A node's children are `left` and `left + 1`; a leaf has `left` 0."""

    feature: Array
    threshold: Array
    left: Array
    value: Array

    def __post_init__(self) -> None:
        parts = (self.feature, self.threshold, self.left, self.value)
        if [part.dtype for part in parts] != _TYPES or self.left.ndim != 2:
            raise ValueError("a forest has arrays of the wrong type")
        if len({part.shape for part in parts}) > 1 or int(self.left.max(initial=0)) + 2 > self.left.shape[1]:
            raise ValueError("a forest has arrays of the wrong shape")

    def __getitem__(self, trees: slice) -> "Forest":
        return Forest(self.feature[trees], self.threshold[trees], self.left[trees], self.value[trees])

    def scores(self, matrix: Array) -> Array:
        """`matrix` is (features, rows)."""
        scores, places = np.zeros(matrix.shape[1], np.float32), np.empty(_BLOCK, np.uint8)
        _walk(self._splits, self.value, np.ascontiguousarray(matrix), places, scores)
        return scores

    @cached_property
    def _splits(self) -> Array:
        """(trees, splits, columns). A tree repeats its last split, which moves no row, up to a multiple of four."""
        inner, counts = np.argsort(self.left == 0, 1, kind="stable"), np.count_nonzero(self.left, 1)
        places = np.arange(4 * math.ceil(counts.max(initial=0) / 4))
        nodes = np.take_along_axis(inner, np.minimum(places, counts[:, None] - 1), 1)
        columns = (np.take_along_axis(part, nodes, 1) for part in (self.left, self.threshold, self.feature))
        return np.stack([nodes.astype(np.uint16), *columns], 2)

    @classmethod
    def empty(cls, trees: int, nodes: int) -> "Forest":
        return cls(*(np.zeros((trees, nodes), kind) for kind in _TYPES))

    @classmethod
    def sum(cls, forests: Sequence["Forest"]) -> "Forest":
        width = max(forest.left.shape[1] for forest in forests)

        def joined(parts: Iterable[Array]) -> Array:
            return np.concatenate([np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in parts])

        return cls(*map(joined, zip(*((f.feature, f.threshold, f.left, f.value) for f in forests), strict=True)))

    @classmethod
    def mean(cls, forests: Sequence["Forest"]) -> "Forest":
        total = cls.sum(forests)
        total.value /= np.float32(len(forests))
        return total


@in_place()
def _walk(splits: Array, value: Array, matrix: Array, places: Array, scores: Scores) -> None:
    """Make four splits at a time for a whole block of rows. With no branches, the compiler uses vector code."""
    for start in range(0, len(scores), _BLOCK):
        block = scores[start : start + _BLOCK]
        at = places[: len(block)]
        for tree in range(len(splits)):
            at[:] = 0
            for first in range(0, splits.shape[1], 4):
                four = (
                    _split(splits[tree, first], matrix, start),
                    _split(splits[tree, first + 1], matrix, start),
                    _split(splits[tree, first + 2], matrix, start),
                    _split(splits[tree, first + 3], matrix, start),
                )
                for row in range(len(at)):
                    place = at[row]
                    for node, left, threshold, column in four:
                        moved = np.uint8(left + (column[row] >= threshold))
                        place = moved if place == node else place
                    at[row] = place
            leaves = value[tree]
            for row in range(len(at)):
                block[row] += leaves[at[row]]


@in_place(inline="always")
def _split(split: Array, matrix: Array, start: int) -> tuple[np.uint8, np.uint8, np.uint8, Array]:
    return np.uint8(split[_NODE]), np.uint8(split[_LEFT]), np.uint8(split[_THRESHOLD]), matrix[split[_FEATURE], start:]
