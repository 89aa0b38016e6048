"""Growing a forest by gradient boosting, leaf by leaf, from histograms.

XGBoost and LightGBM do the same. This is about three times as fast on UBIU's tables.
"""

from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Rows, Scores
from ubiu_proj.base.compiling import compiled
from ubiu_proj.scorers.boosting.forest import Forest
from ubiu_proj.scorers.targets import Targets

_BINS = 64
#: Added to a leaf's curvature, which shrinks its value; the least curvature of a leaf; and its largest value.
_DAMPING, _LEAST_CURVATURE, _LARGEST_STEP = 3.0, 0.4, 3.0
#: Rows whose two derivatives add up to less are sampled, and the drawn ones stand for the others.
_EASY = 0.25
_SLOPE, _CURVATURE = 0, 1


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


def grow(matrix: Array, targets: Targets, margin: Scores, settings: TreeSettings, seed: int) -> Forest:
    """Trees over a matrix of (features, rows) for the targets' one question. Their scores add to `margin`."""
    forest = Forest.empty(settings.trees if len(margin) else 0, 2 * settings.leaves)
    if not len(margin):
        return forest
    random, scores, matrix = np.random.default_rng(seed), margin.astype(np.float32), np.ascontiguousarray(matrix)
    edges, bins = _binned(matrix)
    for number in range(settings.trees):
        slope, curvature = targets.gradients(scores)
        chance = np.minimum((np.abs(slope) + curvature) / _EASY, 1)
        rows = np.flatnonzero(random.random(len(chance), np.float32) < chance)
        derivatives = np.stack([slope[rows], curvature[rows]], 1) / chance[rows, None]
        features = np.sort(random.permutation(len(matrix))[: max(1, round(settings.features * len(matrix)))])
        column, first_right, left, value = _tree(_part(bins, rows, features), derivatives, settings.leaves)
        forest.feature[number], forest.threshold[number] = features[column], edges[features[column], first_right]
        forest.left[number], forest.value[number] = left, settings.rate * value
        scores += forest[number : number + 1].scores(matrix)
    return forest


def _binned(matrix: Array) -> tuple[Array, Array]:
    """(features, bins): the lowest value of each bin; and (rows, features): each row's bins."""
    edges, bins = np.zeros((len(matrix), _BINS), np.uint8), np.empty_like(matrix)
    for feature, column in enumerate(matrix):
        counts = np.bincount(column)
        lowest = np.flatnonzero(counts)
        if len(lowest) > _BINS:
            lowest = np.unique(np.searchsorted(counts.cumsum(), np.arange(_BINS) * len(column) / _BINS, "right"))
        edges[feature, : len(lowest)] = lowest
        bin_of_value = np.searchsorted(lowest, np.arange(len(counts)), "right") - 1
        bins[feature] = bin_of_value.astype(np.uint8).take(column)
    return edges, np.ascontiguousarray(bins.T)


@compiled()
def _part(bins: Array, rows: Rows, features: Array) -> Array:
    part = np.empty((len(rows), len(features)), np.uint8)
    for row in range(len(rows)):
        whole = bins[rows[row]]
        for column in range(len(features)):
            part[row, column] = whole[np.uint64(features[column])]
    return part


@compiled()
def _tree(bins: Array, derivatives: Array, leaves: int) -> tuple[Array, Array, Array, Array]:
    """By node: the column that it splits on, the first bin that goes right, its left child, and its value."""
    nodes = 2 * leaves
    column, first_right, left = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    gain, value = np.zeros(nodes), np.zeros(nodes)
    rows = [np.arange(len(bins))]
    histograms = [_histogram(bins, derivatives, rows[0])]
    gain[0], column[0], first_right[0], value[0] = _best_split(histograms[0])
    while len(rows) + 2 < nodes and gain.max() > 0:
        node = gain.argmax()
        left[node], gain[node] = len(rows), 0
        lower, upper = _split(bins[:, column[node]], rows[node], first_right[node])
        # The larger child's histogram is what the smaller one's leaves of their parent's.
        counted = _histogram(bins, derivatives, lower if len(lower) < len(upper) else upper)
        rest = histograms[node] - counted
        rows.extend([lower, upper])
        histograms.extend([counted, rest] if len(lower) < len(upper) else [rest, counted])
        for child in range(left[node], len(rows)):
            gain[child], column[child], first_right[child], value[child] = _best_split(histograms[child])
    return column, first_right, left, value


@compiled()
def _split(bins: Array, rows: Rows, first_right: int) -> tuple[Array, Array]:
    """Each row is written to both sides and kept on one, which needs no branch."""
    lower, upper, kept = np.empty_like(rows), np.empty_like(rows), 0
    for seen, row in enumerate(rows):
        lower[kept], upper[seen - kept] = row, row
        kept += bins[row] < first_right
    return lower[:kept], upper[: len(rows) - kept]


@compiled()
def _histogram(bins: Array, derivatives: Array, rows: Rows) -> Array:
    """(columns, bins). A sum's real part is the slope and its imaginary part the curvature, so both add in one step."""
    sums = np.zeros((bins.shape[1], _BINS), np.complex128)
    for row in rows:
        both, found = complex(derivatives[row, _SLOPE], derivatives[row, _CURVATURE]), bins[row]
        for column in range(len(found)):
            sums[column, found[column]] += both
    return sums


@compiled()
def _best_split(histogram: Array) -> tuple[float, int, int, float]:
    """How much it lowers the loss, its column and its first bin on the right; and the value of the node as a leaf."""
    total = histogram[0].sum()
    best, unsplit = (0.0, 0, 0), total.real**2 / (total.imag + _DAMPING)
    for column in range(len(histogram)):
        lower = 0j
        for last in range(_BINS - 1):
            lower += histogram[column, last]
            upper = total - lower
            if upper.imag < _LEAST_CURVATURE:
                break
            if lower.imag >= _LEAST_CURVATURE:
                gain = lower.real**2 / (lower.imag + _DAMPING) + upper.real**2 / (upper.imag + _DAMPING) - unsplit
                if gain > best[0]:
                    best = (gain, column, last + 1)
    step = -total.real / (total.imag + _DAMPING)
    return best[0], best[1], best[2], min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
