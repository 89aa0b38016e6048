"""Forests over named features, trained so that every training row also gets a held-out score."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.threads import thread_count
from ubiu_proj.features import Table, feature
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.scorers.boosting.binning import Binner, fit_binner
from ubiu_proj.scorers.boosting.forest import Forest
from ubiu_proj.scorers.boosting.growing import TreeSettings, grow
from ubiu_proj.scorers.folds import Folds
from ubiu_proj.scorers.targets import Targets

_PAIRS_AT_ONCE = 300_000


@dataclass
class Booster:
    binners: list[Binner]
    forests: list[Forest]

    def __post_init__(self) -> None:
        # The kernel does not check its indices.
        if not self.forests or any(forest.feature.max(initial=0) >= len(self.binners) for forest in self.forests):
            raise ValueError("a forest asks for a feature that does not exist")

    def matrix(self, table: Table) -> Array:
        """(features, rows): the table as the bytes that the trees split on."""
        matrix = np.empty((len(self.binners), len(table)), np.uint8)
        for rows, part in _slices(table):
            for row, binner in zip(matrix, self.binners, strict=True):
                row[rows] = _binned(part, binner)
        return matrix

    def scores(self, table: Table) -> Array:
        """(forests, rows)"""
        matrix = self.matrix(table)
        return np.array([forest.scores(matrix) for forest in self.forests])


def _binned(table: Table, binner: Binner) -> Array:
    side, _, name = binner.feature.partition(".")
    if isinstance(table, Pairs) and side in ("antecedent", "anaphor") and "+" not in name:
        return binner(feature(table.mentions, name)).take(getattr(table, side))  # mentions are far fewer than pairs
    return binner(feature(table, binner.feature))


def _slices(table: Table) -> Iterator[tuple[slice, Table]]:
    """A book's pairs go in slices, each with whole anaphors, which bounds the memory for their features."""
    if not isinstance(table, Pairs) or len(table) <= _PAIRS_AT_ONCE:
        yield slice(None), table
        return
    for start, end in pairwise([*np.searchsorted(table.anaphor, table.anaphor[::_PAIRS_AT_ONCE]).tolist(), len(table)]):
        yield slice(start, end), table[start:end]


def fit_booster(
    table: Table, features: Sequence[str], targets: Targets, settings: TreeSettings, folds: Folds
) -> tuple[Booster, Array]:
    """The booster, and its (questions, rows) scores.

    Each fold is scored by trees that never saw it, and the booster is the mean of all folds' trees. With one fold
    nothing is held out.
    """
    part, fold, known = folds.part[targets.node], folds.of(targets.node), targets.weight > 0

    def binned(number: int) -> Binner:
        column = feature(table, features[number])
        binner, matrix[number] = fit_binner(features[number], column, targets.labels[-1], known[-1], part)
        return binner

    matrix = np.empty((len(features), len(table)), np.uint8)
    binners = list(map(binned, range(len(features))))
    share = settings.most_rows / max(1, int(known[-1].sum()))
    sampled = np.random.default_rng(0).random(targets.group.max(initial=0) + 1)[targets.group] < share
    scores = np.zeros(targets.labels.shape, np.float32)

    def fit(held_out: int) -> list[Forest]:
        forests = []
        for question in range(len(scores)):
            wanted = np.flatnonzero(known[question] & sampled & ((fold != held_out) | (folds.count == 1)))
            margin, seed = np.zeros(len(wanted), np.float32), question * folds.count + held_out
            forests.append(grow(matrix.take(wanted, 1), targets.question(question)[wanted], margin, settings, seed))
            scores[question, fold == held_out] += forests[-1].scores(matrix.compress(fold == held_out, 1))
        return forests

    with ThreadPoolExecutor(thread_count()) as pool:
        by_fold = list(pool.map(fit, range(folds.count)))
    return Booster(binners, list(map(Forest.mean, zip(*by_fold, strict=True)))), scores
