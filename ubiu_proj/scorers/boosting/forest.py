"""Boosted trees over byte-valued features, kept as plain arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import in_place

_BLOCK = 8192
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
        _walk(self.feature, self.threshold, self.left, self.value, np.ascontiguousarray(matrix), places, scores)
        return scores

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
def _walk(
    feature: Array, threshold: Array, left: Array, value: Array, matrix: Array, places: Array, scores: Array
) -> None:
    """Visit each node once for a whole block of rows. That needs no branches, so the compiler uses vector code."""
    for start in range(0, len(scores), _BLOCK):
        block = scores[start : start + _BLOCK]
        at = places[: len(block)]
        for tree in range(len(feature)):
            at[:] = 0
            for node in range(feature.shape[1]):
                if left[tree, node]:
                    column = matrix[feature[tree, node], start : start + _BLOCK]
                    here, child, limit = np.uint8(node), left[tree, node], threshold[tree, node]
                    for row in range(len(at)):
                        moved = np.uint8(child + (column[row] >= limit))
                        at[row] = moved if at[row] == here else at[row]
            leaves = value[tree]
            for row in range(len(at)):
                block[row] += leaves[at[row]]
