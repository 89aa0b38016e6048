"""Reading TiMBL's Tabbed format. A memory has tens of millions of values, so a kernel numbers them as bytes."""

import codecs
import io
import mmap
import os
from collections.abc import Iterable
from itertools import islice

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.base.compiling import in_place
from ubiu_proj.base.errors import UbiuError, error_at
from ubiu_proj.base.files import STANDARD_STREAM, PathLike, display_name, read_lines, read_text
from ubiu_proj.memory.instances import Instances

_TAB, _LF, _CR, _SPACE = 9, 10, 13, 32
_FAULT, _FULL = -1, -2
#: Rows at a time: few enough that their codes stay in the processor's cache until they are narrowed.
_BLOCK = 8191
#: A value of so many bytes is told by its key alone.
_SHORT = 7
# The columns of the table of values. One of no length marks a free slot.
_KEY, _COLUMN_AND_LENGTH, _START, _CODE = range(4)


def read_tabbed(path: PathLike, width: int | None = None) -> Instances:
    """`width` is the number of columns that every line must have, the class included."""
    source = display_name(path)
    is_plain_file = str(path) != STANDARD_STREAM and os.path.isfile(path) and not str(path).endswith(".gz")
    text = "" if is_plain_file else read_text(path)
    lines = filter(str.strip, read_lines(path) if is_plain_file else io.StringIO(text, None))
    first = next(lines, None)
    if first is None:
        raise UbiuError(f"{source}: no instances found; the file is empty")
    width = width or max(2, first.rstrip().count("\t") + 1)
    data: bytes | mmap.mmap
    if is_plain_file:
        with open(path, "rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    else:
        data = text.encode()
    columns = _columns(data, width)
    if columns is None:
        raise _first_fault(read_lines(path) if is_plain_file else io.StringIO(text, None), width, source)
    return Instances(columns[:-1], columns[-1])


def _columns(data: bytes | mmap.mmap, width: int, slots: int = 0) -> list[Symbols] | None:
    """None if a line is faulty."""
    slots = slots or 1 << (len(data) // 1024 + 16 * width).bit_length()
    table, sizes = np.zeros((slots, 4), np.int64), np.zeros(width, np.int64)
    by_byte = np.full((width, 256), -1, np.int32)
    block = np.empty((width, min(_BLOCK, len(data) // width + 1)), np.int32)
    parts: list[list[Array]] = [[] for _ in range(width)]
    cursor = np.array([len(codecs.BOM_UTF8) * (data[:3] == codecs.BOM_UTF8)])
    while cursor[0] < len(data):
        rows = _number_values(np.frombuffer(data, np.uint8), cursor, table, by_byte, sizes, block)
        if rows < 0:
            return _columns(data, width, slots * 8) if rows == _FULL else None
        for blocks, codes, size in zip(parts, block, sizes.tolist(), strict=True):
            blocks.append(codes[:rows].astype(np.uint8 if size < 255 else np.int32))
    values = table[table[:, _COLUMN_AND_LENGTH] > 0]
    column, length = np.divmod(values[:, _COLUMN_AND_LENGTH], 1 << 32)
    order = np.lexsort((values[:, _CODE], column))
    spans = zip(values[order, _START].tolist(), length[order].tolist(), strict=True)
    try:
        joined = b"\t".join([data[start : start + size] for start, size in spans]).decode()
    except UnicodeDecodeError:
        return None
    names = iter(joined.split("\t"))
    columns = [
        Symbols(np.concatenate(blocks), list(islice(names, size)))
        for blocks, size in zip(parts, sizes.tolist(), strict=True)
    ]
    columns[-1] = columns[-1].map(str.rstrip) if any(name[-1].isspace() for name in columns[-1].names) else columns[-1]
    return None if "\0" in joined or "" in columns[-1].names else columns


@in_place()
def _number_values(data: Array, cursor: Array, table: Array, by_byte: Array, sizes: Array, codes: Array) -> int:
    """Fill `codes` with each column's values, numbered by first appearance. Moves `cursor` past the rows it gives.

    Most values are a single byte. Once it is known, `by_byte` has its code in each column, which spares the hashing.
    """
    # Unsigned indices spare the check for negative ones.
    one, place, end, mask = np.uint64(1), np.uint64(cursor[0]), np.uint64(len(data)), np.uint64(len(table) - 1)
    width, row, used = len(sizes), 0, 0
    for size in sizes:
        used += size
    while row < codes.shape[1] and place < end:
        if 2 * (used + width) > len(table):
            return _FULL
        line_start = place
        while place < end and (data[place] == _TAB or data[place] == _SPACE):
            place += one
        if place == end or data[place] == _LF or data[place] == _CR:
            place += one
            continue
        place = line_start
        for column in range(width):
            if place + one < end and data[place + one] == _TAB and by_byte[column, data[place]] >= 0:
                codes[column, row] = by_byte[column, data[place]]
                place += one + one
                continue
            first, key = place, 0
            while place < end and (data[place] > _CR or data[place] not in (_TAB, _LF, _CR)):
                key = key * 257 + data[place]
                place += one
            length = np.int64(place - first)
            if length == 0 or (column < width - 1 and (place == end or data[place] != _TAB)):
                return _FAULT
            tag = (column << 32) + length
            slot = (np.uint64(key + (column << 23)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask
            while table[slot, _COLUMN_AND_LENGTH]:
                if table[slot, _KEY] == key and table[slot, _COLUMN_AND_LENGTH] == tag:
                    same = 0
                    while (
                        length > _SHORT
                        and same < length
                        and data[table[slot, _START] + same] == data[np.int64(first) + same]
                    ):
                        same += 1
                    if length <= _SHORT or same == length:
                        break
                slot = (slot + one) & mask
            else:
                table[slot, _KEY], table[slot, _COLUMN_AND_LENGTH] = key, tag
                table[slot, _START], table[slot, _CODE] = first, sizes[column]
                if length == 1:
                    by_byte[column, key] = sizes[column]
                sizes[column] += 1
                used += 1
            codes[column, row] = table[slot, _CODE]
            place += np.uint64(column < width - 1)
        while place < end and data[place] != _LF and data[place] != _CR:
            if data[place] != _TAB and data[place] != _SPACE:
                return _FAULT
            place += one
        place += one
        row += 1
    cursor[0] = place
    return row


def _first_fault(lines: Iterable[str], width: int, source: str) -> UbiuError:
    """A fault in the encoding is raised by the reading of the lines."""
    for number, line in enumerate(lines, 1):
        cells = line.rstrip().split("\t")
        if line.strip(" \t\n") and (len(cells) != width or "" in cells):
            found = sum(map(bool, cells))
            problem = f"expected {width} values with tabs between them, the class last, and found {found}"
            remedy = "write _ for an empty value" if len(cells) > 1 else "put tabs in place of commas or spaces"
            return error_at(source, number, f"{problem}; {remedy}")
    return UbiuError(f"{source}: a line ends in white space other than spaces and tabs; remove it")
