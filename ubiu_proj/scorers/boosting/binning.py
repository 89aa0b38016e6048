"""Features as bytes, which is what the trees split on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Column, Mask, Probabilities, Symbols, distinct

#: A feature with up to so many symbols is binned by their rank. One with more is binned by their log-odds.
_RANKED, _ODDS_STEPS = 250, 6
#: A symbol that is rarer than this is ranked as if it were unknown.
_FEWEST_ROWS, _SMOOTHING = 10, 2.0
_WIDEST = 10_000
#: A lookup keeps at most so many symbols, those that tell most. The rest would only fill the file.
_MOST_SYMBOLS = 60_000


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
    def of(cls, hashes: Array, values: Array, default: int) -> "Lookup":
        keys, first = np.unique(hashes, return_index=True)
        departure = np.abs(values[first].astype(int) - default)
        informative = departure > (np.sort(departure)[-_MOST_SYMBOLS] if len(keys) > _MOST_SYMBOLS else 0)
        return cls(keys[informative], values[first][informative].astype(np.uint8), int(default))

    def __call__(self, column: Symbols) -> Array:
        order, by_name = column.names.hash_order, np.full(len(column.names), self.default, np.uint8)
        if len(self.keys):
            hashes = column.names.hashes[order]  # in order, they are found several times as fast
            place = self.keys[:-1].searchsorted(hashes)
            by_name[order] = np.where(self.keys[place] == hashes, self.values[place], by_name)
        return by_name.take(column.codes)


class Rates:
    """How often something is true of each symbol."""

    def __init__(self, column: Symbols, part: Array) -> None:
        parts = int(part.max(initial=0)) + 1
        cells, self._cell = distinct(column.codes.astype(np.int64) * parts + part)
        self._symbol, self.hashes = cells // parts, column.names.hashes

    def of(self, target: Mask, counted: Mask, smoothing: float) -> tuple[Array, Array, float]:
        """The smoothed rate by symbol; the same by row, but without the row's own part; and the overall rate.

        A row that saw its own document's labels would teach the trees to trust rare words far too much.
        """
        prior = (np.count_nonzero(target & counted) + 0.5) / (np.count_nonzero(counted) + 1)
        symbol = self._symbol
        # One document that repeats a word is weaker evidence than as many documents.
        weight = np.sqrt(np.bincount(self._cell[counted], minlength=len(symbol)))
        hits = np.bincount(self._cell[target & counted], minlength=len(symbol)) / np.maximum(weight, 1)
        all_hits, all_weight = (np.bincount(symbol, values, len(self.hashes)) for values in (hits, weight))
        others = (all_hits[symbol] - hits + smoothing * prior) / (all_weight[symbol] - weight + smoothing)
        return (all_hits + smoothing * prior) / (all_weight + smoothing), others[self._cell], prior


def log_odds(chance: Probabilities | float, steps: int) -> Array:
    """Log-odds as a byte, with `steps` to the unit and 128 for even odds."""
    chance = np.clip(chance, 1e-6, 1 - 1e-6)
    return np.clip(np.round(128 + steps * np.log(chance / (1 - chance))), 0, 255).astype(np.uint8)


@dataclass
class Binner:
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
        if self.steps.dtype.kind == "f":
            return np.searchsorted(self.steps, column).astype(np.uint8)
        low, table = self._by_number
        return table.take(np.subtract(column, low, dtype=np.int64, casting="unsafe"), mode="clip")

    @cached_property
    def _by_number(self) -> tuple[int, Array]:
        """The lowest whole number that the steps tell apart, and the byte of each from there on."""
        low, high = np.clip(self.steps[[0, -1]], -_WIDEST, _WIDEST).tolist()
        return low, np.searchsorted(self.steps, np.arange(low, high + 1)).astype(np.uint8)


def fit_binner(name: str, column: Column, labels: Mask, known: Mask, part: Array) -> tuple[Binner, Array]:
    """The binner, and the bytes to train on."""
    if not isinstance(column, Symbols):
        if column.dtype.kind == "f":
            steps = np.unique(np.nanquantile(np.append(column, 0.0), np.linspace(0, 1, 255), method="lower"))
        else:
            steps = distinct(np.append(column, 0).astype(np.int64))[0]
        binner = Binner(name, None, steps[:: len(steps) // 256 + 1])
        return binner, binner(column)
    counts = np.bincount(column.codes[known], minlength=len(column.names))
    rates = Rates(column, part)
    by_symbol, by_row, prior = rates.of(labels, known, _SMOOTHING)
    if np.count_nonzero(counts) > _RANKED:
        lookup = Lookup.of(rates.hashes, log_odds(by_symbol, _ODDS_STEPS), int(log_odds(prior, _ODDS_STEPS)))
        return Binner(name, lookup, np.zeros(0, int)), log_odds(by_row, _ODDS_STEPS)
    ranks = np.unique(np.append(np.where(counts >= _FEWEST_ROWS, by_symbol, prior), prior), return_inverse=True)[1]
    binner = Binner(name, Lookup.of(rates.hashes, ranks[:-1], ranks[-1]), np.zeros(0, int))
    return binner, binner(column)
