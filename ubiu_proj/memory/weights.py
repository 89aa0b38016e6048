"""Feature weights as TiMBL computes them.

The order of every sum is TiMBL's too: k counts distinct distances, so the last bit of a weight can decide a vote.
"""

import math

import numpy as np

from ubiu_proj.base.columns import Array

EPSILON = 2.0**-52
_NUMERIC_BINS = 20


def _entropies(counts: Array) -> Array:
    """Of each row. A running sum keeps the order, and NumPy's own logarithm may differ from C's in the last bit."""
    shares = counts / counts.sum(1, keepdims=True)
    mixed = (shares > 0) & (shares < 1)
    distinct, which = np.unique(shares[mixed], return_inverse=True)
    terms = np.zeros(shares.shape)
    terms[mixed] = (distinct * np.array(list(map(math.log2, distinct.tolist()))))[which]
    return -terms.cumsum(1)[:, -1]


def _gain_and_split(table: Array, class_counts: Array) -> tuple[float, float]:
    frequency = table.sum(1)
    remaining = (_entropies(table) * frequency / class_counts.sum()).cumsum()[-1]
    return float(_entropies(class_counts[None])[0] - abs(remaining)), float(_entropies(frequency[None])[0])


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
