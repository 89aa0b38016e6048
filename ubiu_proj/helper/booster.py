"""Forests over named features, trained so that every training row also gets a held-out score."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..columns import Array
from ..features import Table, feature
from ..threads import thread_count
from .encoding import Encoder, fit_encoder
from .forest import Forest, Growth, grow


@dataclass
class Booster:
    encoders: list[Encoder]
    forests: list[Forest]

    def __post_init__(self) -> None:
        # The kernel does not check its indices.
        if not self.forests or any(forest.feature.max(initial=0) >= len(self.encoders) for forest in self.forests):
            raise ValueError("a forest asks for a feature that does not exist")

    def scores(self, table: Table) -> list[Array]:
        """One array for each forest."""
        matrix = np.empty((len(self.encoders), len(table)), np.uint8)
        for row, encoder in zip(matrix, self.encoders, strict=True):
            row[:] = encoder(feature(table, encoder.feature))
        return [forest.scores(matrix) for forest in self.forests]


@dataclass
class Lesson:
    """What the trees are to learn about the rows of a table."""

    #: One array of labels for each forest. The last one orders the symbols.
    targets: Sequence[Array]
    #: The rows that compete with each other, and the document, or piece of one, that each row is from.
    group: Array
    part: Array
    #: The rows to grow trees on. All are scored.
    sample: Array


def fit_booster(
    table: Table, features: Sequence[str], lesson: Lesson, growth: Growth, folds: int
) -> tuple[Booster, list[Array]]:
    """Each fold is scored by trees that never saw it, and the booster is the mean of all folds' trees.

    With one fold nothing is held out.
    """
    encoders, matrix = [], np.empty((len(features), len(table)), np.uint8)
    for row, name in zip(matrix, features, strict=True):
        encoder, row[:] = fit_encoder(name, feature(table, name), lesson.targets[-1], lesson.part)
        encoders.append(encoder)
    fold = lesson.part % folds
    scores = [np.zeros(len(table), np.float32) for _ in lesson.targets]

    def fit(job: int) -> Forest:
        target, held_out = divmod(job, folds)
        rows = np.flatnonzero(lesson.sample & ((fold != held_out) | (folds == 1)))
        forest = grow(matrix.take(rows, 1), lesson.targets[target][rows], lesson.group[rows], growth, job)
        scores[target][fold == held_out] = forest.scores(matrix.compress(fold == held_out, 1))
        return forest

    with ThreadPoolExecutor(thread_count()) as pool:
        forests = list(pool.map(fit, range(folds * len(lesson.targets))))
    return Booster(encoders, [Forest.mean(forests[n : n + folds]) for n in range(0, len(forests), folds)]), scores
