"""Feature weights as TiMBL computes them.

The order of every sum is TiMBL's too: k counts distinct distances, so the last bit of a weight can decide a vote.
"""

import math

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import compiled

EPSILON = 2.0**-52
_NUMERIC_BINS = 20


@compiled()
def _entropy(counts: Array) -> float:
    total, entropy = counts.sum(), 0.0
    for count in counts:
        if count:
            entropy += count / total * math.log2(count / total)
    return -entropy


@compiled()
def _gain_and_split(table: Array, class_counts: Array) -> tuple[float, float]:
    total, remaining = class_counts.sum(), 0.0
    frequency = np.zeros(len(table), np.int64)
    for value in range(len(table)):
        frequency[value] = table[value].sum()
        remaining += _entropy(table[value]) * frequency[value] / total
    return _entropy(class_counts) - abs(remaining), _entropy(frequency)


def feature_weights(table: Array, numbers: Array | None) -> dict[str, float]:
    """Each weighting's weight, from counts by value and class. `numbers` are a numeric feature's values."""
    class_counts = table.sum(0)
    if numbers is not None:
        bins = np.array_split(np.argsort(numbers, kind="stable"), min(_NUMERIC_BINS, len(numbers)))
        table = np.array([table[values].sum(0) for values in bins])
    gain, split = _gain_and_split(table, class_counts)
    gain = max(gain, 0.0)
    expected = np.outer(table.sum(1), class_counts) / class_counts.sum()
    chi_square = float(np.where(table > 0, (table - expected) ** 2 / expected, expected).cumsum()[-1])
    return {"none": 1.0, "gr": gain / split if split >= EPSILON else 0.0, "ig": gain, "x2": chi_square}
