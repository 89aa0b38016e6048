"""Arrays and columns of symbols, which a model file keeps as raw bytes beside its JSON."""

import io
import math
from typing import Any

import numpy as np
from msgspec import Struct, convert

from ubiu_proj.base.columns import Array, Symbols

_TYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<u4", "<u8", "<i4", "<i8", "<f2", "<f4", "<f8")


class _StoredArray(Struct):
    type: str
    shape: tuple[int, ...]
    start: int


class _StoredSymbols(Struct):
    names: list[str]
    codes: _StoredArray


def pack(arrays: io.BytesIO, value: Any) -> Any:
    """Write a value's bytes, and give what stands for it in the JSON."""
    if isinstance(value, Symbols):
        return _StoredSymbols(value.names, pack(arrays, value.codes.astype(np.min_scalar_type(len(value.names)))))
    if not isinstance(value, np.ndarray):
        raise NotImplementedError(f"a model cannot hold a {type(value).__name__}")
    start, value = arrays.tell(), value.astype(value.dtype.newbyteorder("<"))
    # Byte planes compress far better than whole numbers.
    arrays.write(value.reshape(-1).view(np.uint8).reshape(-1, value.itemsize).T.tobytes())
    return _StoredArray(value.dtype.str, value.shape, start)


def unpack(arrays: bytes, kind: Any, value: Any) -> Any:
    if kind is not Symbols:
        return _array(arrays, convert(value, _StoredArray))
    stored = convert(value, _StoredSymbols)
    codes = _array(arrays, stored.codes).astype(np.int32)
    if codes.ndim != 1 or codes.min(initial=0) < 0 or codes.max(initial=-1) >= len(stored.names):
        raise ValueError("a column holds a code without a name")
    return Symbols(codes, stored.names)


def _array(arrays: bytes, stored: _StoredArray) -> Array:
    kind = np.dtype(_TYPES[_TYPES.index(stored.type)])
    planes = np.frombuffer(arrays, np.uint8, math.prod(stored.shape) * kind.itemsize, stored.start)
    highest, *lower = planes.reshape(kind.itemsize, -1)[::-1]
    numbers = highest.astype(f"<u{kind.itemsize}")
    for plane in lower:
        numbers <<= 8
        numbers |= plane
    return numbers.view(kind).reshape(stored.shape)
