"""Boosted trees over byte-valued features: grown by XGBoost, kept as plain arrays, and applied without it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import compiled
from ubiu_proj.scorers.targets import Targets

_BLOCK = 2048
_BINS = 64


@dataclass(frozen=True)
class TreeSettings:
    name: str
    trees: int
    leaves: int
    rate: float
    #: The share of the features that each tree may use.
    features: float
    #: Rows beyond these add much time and little accuracy.
    most_rows: int


@dataclass
class Forest:
    """Arrays of (trees, nodes). A node's children are `left` and `left + 1`; a leaf has `left` 0."""

    feature: Array
    threshold: Array
    left: Array
    value: Array

    def __post_init__(self) -> None:
        parts = (self.feature, self.threshold, self.left, self.value)
        if [part.dtype for part in parts] != [np.uint16, np.uint8, np.uint8, np.float32] or self.left.ndim != 2:
            raise ValueError("a forest has arrays of the wrong type")
        if len({part.shape for part in parts}) > 1 or int(self.left.max(initial=0)) + 2 > self.left.shape[1]:
            raise ValueError("a forest has arrays of the wrong shape")

    def scores(self, matrix: Array) -> Array:
        """`matrix` is (features, rows)."""
        return _walk(self.feature, self.threshold, self.left, self.value, np.ascontiguousarray(matrix))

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


@compiled()
def _walk(feature: Array, threshold: Array, left: Array, value: Array, matrix: Array) -> Array:
    """Visit each node once for a whole block of rows. That needs no branches, so the compiler uses vector code."""
    scores = np.zeros(matrix.shape[1], np.float32)
    for start in range(0, len(scores), _BLOCK):
        block = scores[start : start + _BLOCK]
        at = np.zeros(len(block), np.uint8)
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
    return scores


def prepared(matrix: Array) -> Any:
    """A matrix of (features, rows) in XGBoost's form, from which several forests can be grown."""
    import xgboost
    from scipy.sparse import csc_array

    # Finding the bins takes half the time. A feature with few values gets the same bins from one row for each value.
    values = [np.flatnonzero(np.bincount(column)) for column in matrix]
    enough = [few if len(few) <= _BINS // 2 else column for few, column in zip(values, matrix, strict=True)]
    rows, starts = np.concatenate([np.arange(len(column)) for column in enough]), np.cumsum([0, *map(len, enough)])
    sample = csc_array((np.concatenate(enough).astype(np.float32), rows, starts), matrix.T.shape).tocsr()
    bins = xgboost.QuantileDMatrix(sample, nthread=1, max_bin=_BINS)
    return xgboost.QuantileDMatrix(np.ascontiguousarray(matrix.T), nthread=1, max_bin=_BINS, ref=bins)


def grow(matrix: Any, targets: Targets, margin: Array, settings: TreeSettings, seed: int) -> Forest:
    """Trees for the targets' one question, whose scores add to `margin`.

    The matrix may be `prepared` already. One thread grows a forest, so that it does not depend on the number of cores.
    """
    import xgboost

    def gradients(scores: Array, _: Any) -> tuple[Array, Array]:
        return targets.gradients(scores + margin)

    parameters = {
        "nthread": 1,
        "seed": seed,
        "grow_policy": "lossguide",
        "max_depth": 0,
        "max_leaves": settings.leaves,
        "eta": settings.rate,
        "lambda": 8,
        "min_child_weight": 1,
        "max_delta_step": 3,
        "colsample_bytree": settings.features,
        "base_score": 0,
        "max_bin": _BINS,
        "disable_default_eval_metric": True,
    }
    trees = []
    if len(margin):
        data = prepared(matrix) if isinstance(matrix, np.ndarray) else matrix
        booster = xgboost.train(parameters, data, settings.trees, obj=gradients)
        trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    shape = (len(trees), 2 * settings.leaves)
    feature, threshold, left, value = (np.zeros(shape, kind) for kind in (np.uint16, np.uint8, np.uint8, np.float32))
    for number, tree in enumerate(trees):
        children, splits = np.array(tree["left_children"]), np.array(tree["split_conditions"])
        inner, leaves = np.flatnonzero(children > 0), np.flatnonzero(children < 0)
        feature[number, inner] = np.array(tree["split_indices"])[inner]
        threshold[number, inner] = np.clip(np.ceil(splits[inner]), 0, 255)
        left[number, inner], value[number, leaves] = children[inner], splits[leaves]
    return Forest(feature, threshold, left, value)
