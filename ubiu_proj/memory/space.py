"""The space that instances lie in: each feature's metric, its weight, and its values as points.

Values that a metric cannot tell apart share a point. Points are sorted so that distance grows, or at least does
not shrink, with the distance in the list. That lets the search stop early.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.configuration.learner import Options
from ubiu_proj.memory.instances import FEW_VALUES, Instances, normalised
from ubiu_proj.memory.weights import EPSILON, feature_weights

OVERLAP, NUMERIC, MVDM, JEFFREY = range(4)
_KINDS = {"O": OVERLAP, "N": NUMERIC, "M": MVDM, "J": JEFFREY}
#: A query value that is at distance 1 from every stored value.
UNSEEN = -1
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_MAX_CELLS = 200_000_000


def _number(name: str) -> float:
    """Like TiMBL, read the number that a value starts with."""
    match = _NUMBER.match(name)
    return float(match[0]) if match and math.isfinite(float(match[0])) else math.nan


@dataclass
class Axis:
    """One feature."""

    feature: int
    kind: int
    weight: float
    gain_ratio: float
    index: dict[str, int]
    point_of_value: Array
    #: A row a point: its class probabilities or, in the first column, its number.
    points: Array

    @property
    def extent(self) -> float:
        return float(self.points[-1, 0] - self.points[0, 0]) if self.kind == NUMERIC else 1.0

    def points_of(self, values: Array) -> Array:
        return values if self.kind == OVERLAP else self.point_of_value.take(values)

    def values(self, column: Symbols) -> Array:
        column = normalised(column)
        return np.array([self.index.get(name, UNSEEN) for name in column.names], np.int32)[column.codes]

    def locate(self, column: Symbols) -> tuple[Array, Array]:
        """The queries' points, and the numbers that they add after the stored points."""
        if self.kind != NUMERIC:
            return np.append(self.point_of_value, np.int32(UNSEEN))[self.values(column)], np.zeros(0)
        numbers = np.array([_number(name) for name in column.names])
        points = np.where(np.isnan(numbers), UNSEEN, len(self.points) + np.arange(len(numbers)))
        return points.astype(np.int32)[column.codes], numbers


def build_axes(memory: Instances, options: Options) -> list[Axis]:
    """The features that are not ignored, in the order in which TiMBL sums them. `memory` must be compact."""
    metrics = options.metrics(len(memory.columns))
    if options.needs_timbl:
        raise UsageError(
            "the native engine has the metrics O, M, J and N, the weightings none, gr, ig and x2, and no further "
            "TiMBL options; add --engine timbl"
        )
    if len(memory) * len(memory.labels.names) > _MAX_CELLS:
        raise UbiuError(f"instances times classes may be at most {_MAX_CELLS:,}; is the class in the last column?")
    axes = [
        _axis(feature, _KINDS[metric], memory.columns[feature], memory.labels, options)
        for feature, metric in enumerate(metrics)
        if metric != "I"
    ]
    return sorted(axes, key=lambda axis: -axis.gain_ratio / len(axis.index))


def _axis(feature: int, kind: int, column: Symbols, labels: Symbols, options: Options) -> Axis:
    values, classes = len(column.names), len(labels.names)
    table = _class_counts(column, labels)
    numbers = None
    if kind == NUMERIC and all(map(_NUMBER.fullmatch, column.names)):
        numbers = np.array(list(map(float, column.names)))
    if kind == NUMERIC and (numbers is None or not np.isfinite(numbers).all() or np.ptp(numbers) < EPSILON):
        kind, numbers = OVERLAP, None
    if kind == OVERLAP:
        points, point_of_value = np.zeros((values, classes)), np.arange(values)
    elif numbers is not None:
        points, point_of_value = np.unique(numbers, return_inverse=True)
        points = np.outer(points, np.ones(classes))
    else:
        points, point_of_value = np.unique(table / table.sum(1, keepdims=True), axis=0, return_inverse=True)
    weights = feature_weights(table, numbers)
    weight = options.weights[feature] if options.weights else weights[options.weighting]
    if values == 1 and kind in (MVDM, JEFFREY):
        weight = 0.0  # TiMBL puts no value, seen or not, at any distance from a feature's only one
    index = dict(zip(column.names, range(values), strict=True))
    return Axis(feature, kind, weight, weights["gr"], index, point_of_value.ravel().astype(np.int32), points)


def _class_counts(column: Symbols, labels: Symbols) -> Array:
    """By value and class."""
    cells = len(column.names) * (classes := len(labels.names))
    if cells > 2 * FEW_VALUES:
        return np.bincount(column.codes * np.int64(classes) + labels.codes, minlength=cells).reshape(-1, classes)
    cell_of = (column.codes * classes + labels.codes).astype(np.uint8, copy=False)
    return np.array([np.count_nonzero(cell_of == cell) for cell in range(cells)]).reshape(-1, classes)


class Points(NamedTuple):
    coordinates: Array
    axis_start: Array
    #: Where each point stands, or would stand, among its axis's stored ones.
    rank: Array


def locate_queries(axes: Sequence[Axis], columns: Sequence[Symbols], classes: int) -> tuple[Array, Points]:
    """The queries' points by axis, and the table of points that they refer to."""
    queries = np.zeros((len(axes), len(columns[0])), np.int32)
    points, ranks, starts = [np.zeros((0, classes))], [np.zeros(0, int)], [0]
    for level, axis in enumerate(axes):
        queries[level], numbers = axis.locate(columns[axis.feature])
        points += [axis.points, np.outer(numbers, np.ones(classes))]
        ranks += [np.arange(len(axis.points)), np.searchsorted(axis.points[:, 0], numbers)]
        starts.append(starts[-1] + len(axis.points) + len(numbers))
    return queries, Points(np.concatenate(points), np.array(starts), np.concatenate(ranks))
