"""A model as one file: a zip of `model.json` and raw arrays. Nothing in it is code, and equal models give equal bytes.

The zip's comment is a SHA-256 digest of all that comes before it.
"""

import hashlib
import io
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import PathLike, atomic_output
from ubiu_proj.base.overwriting import note_input
from ubiu_proj.store.arrays import pack, unpack
from ubiu_proj.store.migrations import STEPS
from ubiu_proj.store.model import Model

FORMAT = len(STEPS) + 1
MAX_UNPACKED_BYTES = 2 << 30
_DIGEST_LENGTH = 64


class _Manifest(msgspec.Struct):
    format: int
    model: Any = None


def model_bytes(model: Model) -> bytes:
    arrays, packed = io.BytesIO(), io.BytesIO()
    manifest = msgspec.json.encode(_Manifest(FORMAT, model), enc_hook=partial(pack, arrays))
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in (("model.json", manifest), ("arrays", arrays.getvalue())):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        archive.comment = bytes(_DIGEST_LENGTH)
    data = packed.getvalue()
    return data[:-_DIGEST_LENGTH] + _seal(data)


def _seal(data: bytes) -> bytes:
    return hashlib.sha256(memoryview(data)[:-_DIGEST_LENGTH]).hexdigest().encode()


def model_from_bytes(data: bytes, source: str) -> Model:
    if not data.startswith(b"PK\3\4") or b"model.json" not in data[:200]:
        raise UbiuError(f"{source}: this is not a UBIU model; make one with 'ubiu train'")
    damaged = f"{source}: the model is truncated or altered; copy or train it again"
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UbiuError(f"{source}: unpacked, the model is larger than the limit of 2 GiB")
            manifest = msgspec.json.decode(_member(archive, "model.json"), type=_Manifest)
            if manifest.format > FORMAT:
                raise UbiuError(
                    f"{source}: the model has format {manifest.format}, which is newer than this UBIU; upgrade UBIU"
                )
            if not data.endswith(_seal(data)):
                raise UbiuError(damaged)
            for migrate in STEPS[manifest.format - 1 :]:
                migrate(manifest.model)
            return msgspec.convert(manifest.model, Model, dec_hook=partial(unpack, _member(archive, "arrays")))
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError, OverflowError),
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
    note_input(path)
    try:
        if Path(path).stat().st_size > MAX_UNPACKED_BYTES:
            raise UbiuError(f"{path}: the file is larger than the limit for a model, 2 GiB")
        return Path(path).read_bytes()
    except OSError as error:
        raise UbiuError(f"{path}: cannot be read: {error.strerror}") from None


def load_model(path: PathLike) -> Model:
    return model_from_bytes(read_model_bytes(path), str(path))
