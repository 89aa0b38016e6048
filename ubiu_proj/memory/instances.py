"""Instances, what a learner says of them, and their lines in TiMBL's Tabbed format."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities, Rows, Symbols, concatenate

_BLOCK = 20_000
#: Up to so many values, comparing a column with each is quicker than indexing by it.
FEW_VALUES = 16


@dataclass
class Instances:
    columns: list[Symbols]
    labels: Symbols

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Rows | slice) -> "Instances":
        return Instances([column[rows] for column in self.columns], self.labels[rows])

    def compact(self) -> "Instances":
        return Instances([_compact(normalised(column)) for column in self.columns], _compact(self.labels))

    @classmethod
    def join(cls, parts: Sequence["Instances"]) -> "Instances":
        columns = [concatenate(column) for column in zip(*(part.columns for part in parts), strict=True)]
        return cls(columns, concatenate([part.labels for part in parts]))


@dataclass
class Verdicts:
    """For each query: the winning class, each class's vote, and the distance of the nearest neighbour."""

    labels: Symbols
    votes: Array
    distance: Array

    def share(self, label: str) -> Probabilities:
        if label not in self.labels.names:
            return np.zeros(len(self.labels))
        return self.votes[:, self.labels.names.index(label)] / np.maximum(self.votes.sum(1), 1e-300)


@dataclass
class Neighbours:
    """The stored examples that voted on one query, nearest first."""

    rows: Rows
    distances: Array
    votes: Array


def _compact(column: Symbols) -> Symbols:
    """A column that was read from a file is compact already, which is quicker to see than to make."""
    if 0 < len(column.names) <= FEW_VALUES and len(column):
        firsts = [int((column.codes == code).argmax()) for code in range(len(column.names))]
        if column.codes[0] == 0 and all(a < b for a, b in pairwise(firsts)):
            return column
    return column.compact()


def normalised(column: Symbols) -> Symbols:
    """TiMBL takes composed and decomposed accents as equal."""
    if unicodedata.is_normalized("NFC", "\n".join(column.names)):
        return column
    return column.map(lambda name: unicodedata.normalize("NFC", name))


def tabbed_lines(columns: Sequence[Symbols]) -> Iterator[str]:
    """Lines without their ends. TiMBL cannot hold an empty value, which becomes `_`."""
    tables = [np.array([name or "_" for name in column.names], object) for column in columns]
    for start in range(0, len(columns[0]), _BLOCK):
        cells = (table[c.codes[start : start + _BLOCK]].tolist() for table, c in zip(tables, columns, strict=True))
        yield from map("\t".join, zip(*cells, strict=True))
