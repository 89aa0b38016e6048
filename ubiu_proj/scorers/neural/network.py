"""What a model stores of its networks, and the arithmetic that NumPy and PyTorch both run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array, as_symbols
from ubiu_proj.base.compiling import compiled
from ubiu_proj.features import Table, feature
from ubiu_proj.scorers.neural.checkpoint import Checkpoint

#: A NumPy array when scoring, and a PyTorch tensor when training.
Tensor = Any
Weights = dict[str, Array]
_RARE, _MOST_VALUES, _UNSEEN = 8, 64, np.iinfo(np.int16).max


@dataclass
class Network:
    #: The `feature=value` behind each row of the weights that read features.
    vocabulary: list[str]
    #: One set of weights for each fold, trained without it. Their scores are averaged.
    members: list[Weights]


@dataclass
class Networks:
    encoder: Checkpoint
    #: The mean and the deviation of each of the encoder's dimensions.
    centre: Array
    spread: Array
    mentions: Network
    pairs: Network
    edges: Network
    #: (inputs, directions): from what the pair network makes of a mention to its part of the memory's key.
    key_centre: Array
    key_directions: Array
    #: The annotation schemes that training last saw. The first stands in for any other.
    schemes: list[str]


class Arithmetic:
    """The few operations that differ between scoring and training."""

    def tensor(self, values: Array) -> Tensor:
        return values.astype(np.float32, copy=False)

    def rows(self, table: Tensor, rows: Array) -> Tensor:
        return table.take(rows, 0)

    def relu(self, values: Tensor) -> Tensor:
        return np.maximum(values, 0, out=values)

    def drop(self, values: Tensor, share: float) -> Tensor:
        return values

    def summed(self, table: Tensor, codes: Array, dropped: float = 0) -> Tensor:
        """For each row of codes, the sum of those rows of the table. One past its end counts for nothing."""
        return _summed(table, codes)


@compiled()
def _summed(table: Array, codes: Array) -> Array:
    sums = np.zeros((len(codes), table.shape[1]), np.float32)
    for row in range(len(codes)):
        total = sums[row]
        for code in codes[row]:
            if code < len(table):
                added = table[code]
                for column in range(len(total)):
                    total[column] += added[column]
    return sums


def feature_codes(table: Table, features: Sequence[str], vocabulary: list[str], extend: bool) -> Array:
    """(rows, features): each value's place in the vocabulary. With `extend`, values that are not rare are added."""
    index = {name: place for place, name in enumerate(vocabulary)}
    codes = np.empty((len(table), len(features)), np.int16)
    for number, name in enumerate(features):
        column = as_symbols(feature(table, name))
        entries = [f"{name}={value}" for value in column.names]
        if extend:
            counts = np.bincount(column.codes, minlength=len(entries))
            for code in np.argsort(-counts, kind="stable")[:_MOST_VALUES].tolist():
                if counts[code] >= _RARE and entries[code] not in index:
                    index[entries[code]] = len(vocabulary)
                    vocabulary.append(entries[code])
        codes[:, number] = np.array([index.get(entry, _UNSEEN) for entry in entries], np.int16)[column.codes]
    return codes
