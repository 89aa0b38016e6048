"""Features as bytes, which is what the trees split on."""

from dataclasses import dataclass

import numpy as np

from ..columns import Array, Column, Symbols, distinct

_RANKED = 250
_WIDEST = 10_000


@dataclass
class Lookup:
    """A byte for each known symbol. Symbols are stored as hashes, so a lookup holds no text."""

    keys: Array
    values: Array
    default: int

    def __post_init__(self) -> None:
        if self.keys.shape != self.values.shape or self.keys.ndim != 1 or not 0 <= self.default < 256:
            raise ValueError("a lookup table is malformed")

    @classmethod
    def of(cls, column: Symbols, values: Array, default: int) -> "Lookup":
        """`values` has one entry for each of the column's names."""
        keys, first = np.unique(column.name_hashes(), return_index=True)
        informative = values[first] != default
        return cls(keys[informative], values[first][informative].astype(np.uint8), int(default))

    def __call__(self, column: Symbols) -> Array:
        hashes = column.name_hashes()
        place = np.searchsorted(self.keys, hashes)
        known = np.append(self.keys, 0)[place] == hashes
        return np.where(known, np.append(self.values, 0)[place], self.default).astype(np.uint8).take(column.codes)


def rates(column: Symbols, target: Array, counted: Array, part: Array, smoothing: float) -> tuple[Array, Array, float]:
    """The target's smoothed mean for each symbol; the same for each row, but without its own part; and overall.

    A row that saw its own document's labels would teach the trees to trust rare words far too much.
    """
    prior = (float((target * counted).sum()) + 0.5) / (float(counted.sum()) + 1)
    parts = int(part.max(initial=0)) + 1
    cells, cell = distinct(column.codes.astype(np.int64) * parts + part)
    seen = np.bincount(cell, counted, len(cells))
    # One document that repeats a word is weaker evidence than as many documents.
    weight = np.sqrt(seen)
    hits = np.bincount(cell, target * counted, len(cells)) / np.maximum(weight, 1)
    symbol = cells // parts
    all_hits, all_weight = (np.bincount(symbol, values, len(column.names)) for values in (hits, weight))
    others = (all_hits[symbol] - hits + smoothing * prior) / (all_weight[symbol] - weight + smoothing)
    return (all_hits + smoothing * prior) / (all_weight + smoothing), others[cell], prior


def log_odds(chance: Array | float, steps: int) -> Array:
    """Log-odds as a byte, with `steps` to the unit and 128 for even odds."""
    chance = np.clip(chance, 1e-6, 1 - 1e-6)
    return np.clip(np.round(128 + steps * np.log(chance / (1 - chance))), 0, 255).astype(np.uint8)


@dataclass
class Encoder:
    """One column of the trees' input. Numbers keep their order; symbols are ordered by how often they are true."""

    feature: str
    lookup: Lookup | None
    steps: Array

    def __call__(self, column: Column) -> Array:
        if isinstance(column, Symbols):
            if self.lookup is None:
                raise ValueError(f"'{self.feature}' has no lookup table")
            return self.lookup(column)
        if column.dtype == bool:
            return column.view(np.uint8)
        low, high = (int(np.clip(step, -_WIDEST, _WIDEST)) for step in self.steps[[0, -1]])
        table = np.searchsorted(self.steps, np.arange(low, high + 1)).astype(np.uint8)
        return table.take(column.astype(np.int64) - low, mode="clip")


def fit_encoder(name: str, column: Column, labels: Array, part: Array, open_class: bool) -> tuple[Encoder, Array]:
    """The encoder, and the bytes to train on."""
    if not isinstance(column, Symbols):
        steps = distinct(np.append(column, 0).astype(np.int64))[0]
        encoder = Encoder(name, None, steps[:: len(steps) // 256 + 1])
        return encoder, encoder(column)
    by_symbol, by_row, prior = rates(column, labels, np.ones(len(labels)), part, 2.0)
    counts = np.bincount(column.codes, minlength=len(column.names))
    if open_class or np.count_nonzero(counts) > _RANKED:
        lookup = Lookup.of(column, log_odds(by_symbol, 6), int(log_odds(prior, 6)))
        return Encoder(name, lookup, np.zeros(0, int)), log_odds(by_row, 6)
    ranks = np.unique(np.append(np.where(counts >= 5, by_symbol, prior), prior), return_inverse=True)[1]
    encoder = Encoder(name, Lookup.of(column, ranks[:-1], ranks[-1]), np.zeros(0, int))
    return encoder, encoder(column)
