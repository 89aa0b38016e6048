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
from ubiu_proj.scorers.boosting.forest import Forest, TreeSettings, grow
from ubiu_proj.scorers.boosting.targets import Targets
from ubiu_proj.scorers.folds import Folds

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
                row[rows] = binner(feature(part, binner.feature))
        return matrix

    def scores(self, table: Table) -> list[Array]:
        """One array for each forest."""
        matrix = self.matrix(table)
        return [forest.scores(matrix) for forest in self.forests]


def _slices(table: Table) -> Iterator[tuple[slice, Table]]:
    """A book's pairs go in slices, each with whole anaphors, which bounds the memory for their features."""
    if not isinstance(table, Pairs) or len(table) <= _PAIRS_AT_ONCE:
        yield slice(None), table
        return
    for start, end in pairwise([*np.searchsorted(table.anaphor, table.anaphor[::_PAIRS_AT_ONCE]).tolist(), len(table)]):
        yield slice(start, end), table[start:end]


def fit_booster(
    table: Table, features: Sequence[str], targets: Targets, settings: TreeSettings, held_out_by: Folds
) -> tuple[Booster, list[Array]]:
    """Each fold is scored by trees that never saw it, and the booster is the mean of all folds' trees.

    With one fold nothing is held out.
    """
    folds, part, fold = held_out_by.count, held_out_by.part[targets.node], held_out_by.of(targets.node)
    binners, matrix = [], np.empty((len(features), len(table)), np.uint8)
    for row, name in zip(matrix, features, strict=True):
        binner, row[:] = fit_binner(name, feature(table, name), targets.labels[-1], part)
        binners.append(binner)
    scores = [np.zeros(len(table), np.float32) for _ in targets.labels]

    def fit(job: int) -> Forest:
        target, held_out = divmod(job, folds)
        rows = np.flatnonzero(targets.sample & ((fold != held_out) | (folds == 1)))
        forest = grow(matrix.take(rows, 1), targets.labels[target][rows], targets.group[rows], settings, job)
        scores[target][fold == held_out] = forest.scores(matrix.compress(fold == held_out, 1))
        return forest

    with ThreadPoolExecutor(thread_count()) as pool:
        forests = list(pool.map(fit, range(folds * len(targets.labels))))
    return Booster(binners, [Forest.mean(forests[n : n + folds]) for n in range(0, len(forests), folds)]), scores
