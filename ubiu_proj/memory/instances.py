"""Instances, what a learner says of them, and TiMBL's Tabbed format."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ubiu_proj.base.columns import Array, Symbols, concatenate
from ubiu_proj.base.errors import UbiuError, error_at
from ubiu_proj.base.files import PathLike, display_name, read_lines

_BLOCK = 20_000


@dataclass
class Instances:
    columns: list[Symbols]
    labels: Symbols

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Array | slice) -> "Instances":
        return Instances([column[rows] for column in self.columns], self.labels[rows])

    def compact(self) -> "Instances":
        return Instances([normalised(column).compact() for column in self.columns], self.labels.compact())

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

    def share(self, label: str) -> Array:
        if label not in self.labels.names:
            return np.zeros(len(self.labels))
        return self.votes[:, self.labels.names.index(label)] / np.maximum(self.votes.sum(1), 1e-300)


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


def read_tabbed(path: PathLike, width: int | None = None) -> Instances:
    """`width` is the number of columns that every line must have, the class included."""
    source, lines = display_name(path), read_lines(path)
    parts, seen = [], 0
    while block := list(islice(lines, _BLOCK)):
        rows = list(filter(None, map(str.rstrip, block)))
        if rows:
            width = width or max(2, rows[0].count("\t") + 1)
            cells = "\t".join(rows).split("\t")
            columns = [Symbols.of(cells[offset::width]) for offset in range(width)]
            if any(row.count("\t") != width - 1 for row in rows) or any("" in column.names for column in columns):
                raise _first_fault(block, width, source, seen)
            parts.append(Instances(columns[:-1], columns[-1]))
        seen += len(block)
    if not parts:
        raise UbiuError(f"{source}: no instances found; the file is empty")
    return Instances.join(parts)


def _first_fault(block: list[str], width: int, source: str, lines_before: int) -> UbiuError:
    rows = ((number, line.rstrip().split("\t")) for number, line in enumerate(block, lines_before + 1) if line.strip())
    number, cells = next((number, cells) for number, cells in rows if len(cells) != width or "" in cells)
    return error_at(
        source,
        number,
        f"expected {width} values with tabs between them, the class last, and found {sum(map(bool, cells))}; "
        "write _ for an empty value",
    )
