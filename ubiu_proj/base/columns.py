"""Columns of symbols, stored as integer codes so that whole columns are compared and combined at once."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
#: Places among the words and zeros of a batch or a document.
Nodes = NDArray[np.integer[Any]]
#: Places in a table, such as that of the mentions or of their pairs.
Rows = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Probabilities = NDArray[np.floating[Any]]
#: Log-odds or log-weights, which add up.
Scores = NDArray[np.floating[Any]]
Group = TypeVar("Group")
Value = TypeVar("Value")


class Alphabet(list[str]):
    """A column's names, which never change. Columns that are taken from it share them, and all that is cached here."""

    @cached_property
    def code_of(self) -> dict[str, int]:
        return dict(zip(self, count(), strict=False))

    @cached_property
    def hashes(self) -> Array:
        """A number for each name that is the same in every process."""
        return np.fromiter(map(zlib.crc32, map(str.encode, self)), np.uint32, len(self))

    @cached_property
    def hash_order(self) -> Array:
        return sort_order(self.hashes)

    @cached_property
    def with_empty(self) -> "Alphabet":
        return Alphabet([*self, ""])

    def at(self, codes: Array) -> list[str]:
        return self._as_array.take(codes).tolist()

    @cached_property
    def _as_array(self) -> Array:
        return np.fromiter(self, object, len(self))

    def among(self, values: Set[str]) -> Array:
        """For each name, whether it is one of these. The time goes by the smaller of the two."""
        found = np.zeros(len(self), bool)
        for name in filter(values.__contains__, self) if len(values) > len(self) else self.code_of.keys() & values:
            found[self.code_of[name]] = True
        return found


class Symbols:
    """Row i holds `names[codes[i]]`. No name stands twice."""

    __slots__ = ("codes", "names")

    def __init__(self, codes: Array, names: list[str]) -> None:
        self.codes, self.names = codes, names if isinstance(names, Alphabet) else Alphabet(names)

    @classmethod
    def of(cls, values: Iterable[str]) -> "Symbols":
        """Codes follow the order of first appearance."""
        index: dict[str, int] = defaultdict(count().__next__)
        return cls(np.fromiter(map(index.__getitem__, values), np.int32), Alphabet(index))

    @classmethod
    def choice(cls, cases: dict[str, Array], default: str) -> "Symbols":
        """Each row takes the first name whose condition holds."""
        priority = np.zeros(len(next(iter(cases.values()))), np.uint8)
        for code, condition in enumerate(cases.values()):  # arithmetic is several times as fast as a masked store
            np.maximum(priority, condition * np.uint8(len(cases) - code), out=priority)
        return cls(len(cases) - priority.astype(np.int32), [*cases, default])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows | slice) -> "Symbols":
        return Symbols(self.codes[rows], self.names)

    def at(self, row: int) -> str:
        return self.names[self.codes[row]]

    def strings(self) -> list[str]:
        return self.names.at(self.codes)

    def test(self, predicate: Callable[[str], object]) -> Array:
        """The predicate runs once for each name, not for each row."""
        return np.fromiter(map(predicate, self.names), bool, len(self.names)).take(self.codes)

    def is_in(self, values: Set[str]) -> Array:
        return self.names.among(values).take(self.codes)

    def equals(self, name: str) -> Array:
        return self.codes == self.names.code_of.get(name, -1)

    def map(self, function: Callable[[str], str]) -> "Symbols":
        renamed = Symbols.of(map(function, self.names))
        return Symbols(renamed.codes.take(self.codes), renamed.names)

    def where(self, condition: Array, other: "Symbols | str") -> "Symbols":
        """This column where the condition holds, and `other` elsewhere."""
        if isinstance(other, str):
            code, names = self.names.code_of.get(other, len(self.names)), self.names
            if code == len(names):
                names = Alphabet([*names, other]) if other else names.with_empty
            return Symbols(np.where(condition, self.codes, np.int32(code)), names)
        merged = Symbols.of([*self.names, *other.names])
        return Symbols(np.where(condition, self.codes, merged.codes[len(self.names) :][other.codes]), merged.names)

    def compact(self) -> "Symbols":
        """Without unused names, and with codes in order of first appearance."""
        first = np.full(len(self.names), len(self))
        first[self.codes[::-1]] = np.arange(len(self))[::-1]
        used = sort_order(first)[: np.count_nonzero(first < len(self))]
        recode = np.zeros(len(self.names), np.int32)
        recode[used] = np.arange(len(used))
        return Symbols(recode[self.codes], self.names.at(used))


#: A feature's values: symbols, truth values, or numbers.
Column = Symbols | Array


def as_symbols(column: Column) -> Symbols:
    if isinstance(column, Symbols):
        return column
    if column.dtype == bool:
        return Symbols(column.astype(np.int32), ["N", "Y"])
    if column.dtype.kind == "f":
        values, codes = np.unique(column, return_inverse=True)
        return Symbols.of(f"{value:.6g}" for value in values.tolist())[codes]
    values, codes = distinct(column.astype(np.int64))
    return Symbols(codes, list(map(str, values.tolist())))


def _are_below(keys: Array, limit: int) -> bool:
    """Whether they are whole numbers from 0 to just under the limit."""
    return bool(np.can_cast(keys.dtype, np.int64) and len(keys) and keys.min() >= 0 and int(keys.max()) < limit)


def sort_order(keys: Array) -> Rows:
    """A stable argsort. It is several times as fast to sort the keys themselves, each with its row in the low bits."""
    row_bits = len(keys).bit_length()
    if not _are_below(keys, 1 << (63 - row_bits)):
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.int64) << row_bits | np.arange(len(keys))
    packed.sort()
    return packed & ((1 << row_bits) - 1)


def distinct(keys: Array) -> tuple[Array, Array]:
    """The sorted distinct keys, and each row's index among them. Small keys need no sorting."""
    if keys.dtype != bool and _are_below(keys, max(1024, 4 * len(keys))):
        present = np.zeros(int(keys.max()) + 1, bool)
        present[keys] = True
        return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1).take(keys)
    order, codes = sort_order(keys), np.empty(len(keys), np.int32)
    starts = run_starts(keys[order])
    codes[order] = np.repeat(np.arange(len(starts), dtype=np.int32), np.diff(starts, append=len(keys)))
    return keys[order[starts]], codes


def joined(left: Symbols, right: Symbols) -> Symbols:
    """Both values as one, with a plus between them."""
    keys, codes = distinct(left.codes.astype(np.int64) * len(right.names) + right.codes)
    firsts, seconds = np.divmod(keys, max(1, len(right.names)))
    names = Alphabet(map("+".join, zip(left.names.at(firsts), right.names.at(seconds), strict=True)))
    may_coincide = not np.diff(names.hashes[names.hash_order]).all()  # as a+b with c, and a with b+c
    return Symbols.of(names)[codes] if may_coincide else Symbols(codes, names)


def concatenate(parts: Sequence[Symbols]) -> Symbols:
    merged = Symbols.of(name for part in parts for name in part.names)
    starts = np.cumsum([0, *(len(part.names) for part in parts)])
    codes = [merged.codes[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
    return Symbols(np.concatenate(codes), merged.names)


def row_keys(columns: Iterable[Array], rows: int) -> Array:
    """One integer a row, which sorts as the rows of these non-negative codes do."""
    keys, span = np.zeros(rows, np.int64), 1
    for column in columns:
        size = int(column.max(initial=0)) + 1
        if span * size >= 1 << 62:
            values, keys = np.unique(keys, return_inverse=True)
            span = len(values)
        keys *= size
        keys += column
        span *= size
    return keys


def group_numbers(*columns: Array) -> Array:
    """Numbers from 0, which are equal for rows that are equal in all these non-negative columns."""
    return distinct(row_keys(columns, len(columns[0])))[1]


def distinct_rows(columns: Iterable[Array], size: int) -> tuple[Array, Rows]:
    """Each row's rank among the distinct rows of these non-negative columns, and one row of each rank."""
    keys, rank = distinct(row_keys(columns, size))
    rows = np.empty(len(keys), np.int64)
    rows[rank] = np.arange(size)
    return rank, rows


def commonest(groups: Iterable[Group], values: Iterable[Value]) -> dict[Group, Value]:
    """Each group's commonest value. Of equals, the first."""
    counts = Counter(zip(groups, values, strict=True))
    return dict(pair for pair, _ in reversed(counts.most_common()))


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins."""
    is_start = np.ones(len(keys), bool)
    is_start[1:] = keys[1:] != keys[:-1]
    return is_start.nonzero()[0]


def rank_in_run(keys: Array) -> Array:
    """Each row's position within its run of equal keys, from 0."""
    starts, start_of = run_starts(keys), np.zeros(len(keys), np.int64)
    start_of[starts] = starts
    return np.arange(len(keys)) - np.maximum.accumulate(start_of)


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """All numbers of all ranges, as (the range's index, the number)."""
    lengths = np.maximum(ends - starts, 0)
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) - (np.cumsum(lengths) - lengths - starts)[owner]
