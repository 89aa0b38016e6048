"""Boosted trees over byte-valued features, kept as plain arrays."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Scores
from ubiu_proj.base.compiling import in_place

_BLOCK = 4096
#: So many splits are made in one pass over a block of rows, and so many trees' leaves are added in one.
_TOGETHER = 4
#: The columns of a split.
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
        scores, places = np.zeros(matrix.shape[1], np.float32), np.empty((_TOGETHER, _BLOCK), np.uint8)
        _walk(*self._padded, np.ascontiguousarray(matrix), places, scores)
        return scores

    @cached_property
    def _padded(self) -> tuple[Array, Array]:
        """(trees, splits, columns), and the values. Empty trees and repeats of a last split fill up the passes."""
        forest = Forest.sum([self, Forest.empty(-len(self.left) % _TOGETHER, self.left.shape[1])])
        inner, counts = np.argsort(forest.left == 0, 1, kind="stable"), np.count_nonzero(forest.left, 1)
        places = np.arange(_TOGETHER * math.ceil(counts.max(initial=0) / _TOGETHER))
        nodes = np.take_along_axis(inner, np.minimum(places, counts[:, None] - 1), 1)
        columns = (np.take_along_axis(part, nodes, 1) for part in (forest.left, forest.threshold, forest.feature))
        return np.stack([nodes.astype(np.uint16), *columns], 2), forest.value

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
    for start in range(0, len(scores), _BLOCK):
        block = scores[start : start + _BLOCK]
        for first in range(0, len(splits), _TOGETHER):
            for tree in range(_TOGETHER):
                _descend(splits[first + tree], matrix, start, places[tree, : len(block)])
            leaves = value[first:]
            for row in range(len(block)):
                total = block[row]
                for tree in range(_TOGETHER):
                    total += leaves[tree, places[tree, row]]
                block[row] = total


@in_place(inline="always")
def _descend(splits: Array, matrix: Array, start: int, places: Array) -> None:
    """Find one tree's leaf for each row from `start` on. With no branches, the compiler uses vector code."""
    places[:] = 0
    for first in range(0, len(splits), _TOGETHER):
        four = (
            _split(splits[first], matrix, start),
            _split(splits[first + 1], matrix, start),
            _split(splits[first + 2], matrix, start),
            _split(splits[first + 3], matrix, start),
        )
        for row in range(len(places)):
            place = places[row]
            for node, left, threshold, column in four:
                moved = np.uint8(left + (column[row] >= threshold))
                place = moved if place == node else place
            places[row] = place


@in_place(inline="always")
def _split(split: Array, matrix: Array, start: int) -> tuple[np.uint8, np.uint8, np.uint8, Array]:
    return np.uint8(split[_NODE]), np.uint8(split[_LEFT]), np.uint8(split[_THRESHOLD]), matrix[split[_FEATURE], start:]
