"""A model as one file: a zip of `model.json` and raw arrays. Nothing in it is code, and equal models give equal bytes.

The JSON mirrors the dataclasses of `model`, whose annotations tell the loader what to expect. The zip's comment is a
SHA-256 digest of all that comes before it.
"""

import hashlib
import io
import json
import types
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from .columns import Symbols
from .config import Config, config_from
from .errors import UbiuError
from .files import PathLike, atomic_output
from .model import Model

FORMAT = 1
MAX_UNPACKED_BYTES = 2 << 30
_DIGEST_LENGTH = 64
_TYPES = ("|b1", "|u1", "<u2", "<u4", "<u8", "<i4", "<i8", "<f4", "<f8")


def _pack(value: Any, arrays: io.BytesIO) -> Any:
    if isinstance(value, np.ndarray):
        start, value = arrays.tell(), value.astype(value.dtype.newbyteorder("<"))
        # Byte planes compress far better than whole numbers.
        arrays.write(value.reshape(-1).view(np.uint8).reshape(-1, value.itemsize).T.tobytes())
        return {"type": value.dtype.str, "shape": value.shape, "start": start}
    if isinstance(value, Symbols):
        codes = value.codes.astype(np.min_scalar_type(len(value.names)))
        return {"names": value.names, "codes": _pack(codes, arrays)}
    if isinstance(value, Config):
        return value.as_dict()
    if is_dataclass(value):
        return {field.name: _pack(getattr(value, field.name), arrays) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _pack(item, arrays) for key, item in value.items()}
    return [_pack(item, arrays) for item in value] if isinstance(value, list | tuple) else value


def _unpack(kind: Any, value: Any, arrays: bytes) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:
        return None if value is None else _unpack(arguments[0], value, arrays)
    if origin is list and isinstance(value, list):
        if arguments[0] is str and set(map(type, value)) <= {str}:
            return value
        return [_unpack(arguments[0], item, arrays) for item in value]
    if origin is dict:
        return {key: _unpack(arguments[1], item, arrays) for key, item in value.items()}
    if kind is Symbols:
        codes, names = _array(value["codes"], arrays).astype(np.int32), _unpack(list[str], value["names"], arrays)
        if codes.ndim != 1 or codes.min(initial=0) < 0 or codes.max(initial=-1) >= len(names):
            raise ValueError("a column holds a code without a name")
        return Symbols(codes, names)
    if kind is Config:
        return config_from(value)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _unpack(hint, value[name], arrays) for name, hint in get_type_hints(kind).items()})
    if kind in (int, float, str, bool):
        if type(value) is not kind:
            raise ValueError(f"{value!r:.40} is no {kind.__name__}")
        return value
    return _array(value, arrays)


def _array(entry: dict[str, Any], arrays: bytes) -> Any:
    kind = np.dtype(_TYPES[_TYPES.index(entry["type"])])
    planes = np.frombuffer(arrays, np.uint8, int(np.prod(entry["shape"])) * kind.itemsize, entry["start"])
    return planes.reshape(kind.itemsize, -1).T.copy().view(kind).reshape(entry["shape"])


def model_bytes(model: Model) -> bytes:
    arrays, packed = io.BytesIO(), io.BytesIO()
    manifest = json.dumps({"format": FORMAT, "model": _pack(model, arrays)}, ensure_ascii=False, separators=(",", ":"))
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in (("model.json", manifest.encode()), ("arrays", arrays.getvalue())):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        archive.comment = bytes(_DIGEST_LENGTH)
    return _sealed(packed.getvalue())


def _sealed(data: bytes) -> bytes:
    return data[:-_DIGEST_LENGTH] + hashlib.sha256(data[:-_DIGEST_LENGTH]).hexdigest().encode()


def model_from_bytes(data: bytes, source: str) -> Model:
    if not data.startswith(b"PK\3\4") or b"model.json" not in data[:200]:
        raise UbiuError(f"{source}: this is not a UBIU model; make one with 'ubiu train'")
    damaged = f"{source}: the model is truncated or altered; copy or train it again"
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UbiuError(f"{source}: unpacked, the model is larger than the limit of 2 GiB")
            manifest = json.loads(_member(archive, "model.json"))
            if manifest["format"] > FORMAT:
                raise UbiuError(
                    f"{source}: the model has format {manifest['format']}, which is newer than this UBIU; upgrade UBIU"
                )
            if _sealed(data) != data:
                raise UbiuError(damaged)
            model: Model = _unpack(Model, manifest["model"], _member(archive, "arrays"))
            return model
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
    ):
        raise UbiuError(damaged) from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)  # a bounded read cannot unpack more than is declared


def save_model(model: Model, path: PathLike) -> None:
    data = model_bytes(model)
    with atomic_output(path) as stream:
        stream.write(data)


def read_model_bytes(path: PathLike) -> bytes:
    try:
        if Path(path).stat().st_size > MAX_UNPACKED_BYTES:
            raise UbiuError(f"{path}: the file is larger than the limit for a model, 2 GiB")
        return Path(path).read_bytes()
    except OSError as error:
        raise UbiuError(f"{path}: cannot be read: {error.strerror}") from None


def load_model(path: PathLike) -> Model:
    return model_from_bytes(read_model_bytes(path), str(path))
