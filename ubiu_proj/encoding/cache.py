"""What is made from an encoder's files and then kept. It is checked at each use, and made anew if damaged."""

import json
import logging
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import cache_folder

log = logging.getLogger(__name__)
#: Raise this when the kept files change.
_CONVERSION = 3
_RECORD = "checksums.json"
#: A table with this suffix is too large to check at each start. Its rows are checked as they are read.
TABLE = ".table.npy"
_BLOCK = 1 << 20


def kept_folder(name: str, write: Callable[[Path], None], is_damaged: bool = False) -> Path:
    """The folder that `write` has filled, now or in an earlier run."""
    folder = cache_folder("encoders") / f"{name}-{_CONVERSION}"
    if not is_damaged and _is_whole(folder):
        return folder
    from filelock import FileLock

    try:
        with FileLock(folder.with_name("lock")):
            if is_damaged or not _is_whole(folder):
                _make(folder, write)
    except OSError as error:
        raise UbiuError(f"{folder}: cannot be written: {error.strerror}; name another folder in UBIU_CACHE") from None
    return folder


def _make(folder: Path, write: Callable[[Path], None]) -> None:
    if folder.exists():
        log.warning("%s is damaged, and is made anew", folder)
    # Under the lock nobody else is at work, so unfinished folders are those of runs that were killed.
    for stale in (folder, *folder.parent.glob("tmp*")):
        shutil.rmtree(stale, ignore_errors=True)
    (unfinished := folder.with_name("tmp")).mkdir()
    try:
        write(unfinished)
        (unfinished / _RECORD).write_text(json.dumps(_checksums(unfinished)))
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _is_whole(folder: Path) -> bool:
    try:
        return json.loads((folder / _RECORD).read_bytes()) == _checksums(folder)
    except (OSError, ValueError):
        return False


def _checksums(folder: Path) -> dict[str, list[int]]:
    """Each file's size and CRC."""
    found = {}
    for path in folder.iterdir():
        if path.name != _RECORD and not path.name.startswith("."):
            checksum = 0
            with open(path, "rb") as file:
                while block := file.read(_BLOCK):
                    checksum = zlib.crc32(block, checksum)
                    if path.name.endswith(TABLE):
                        break
            found[path.name] = [path.stat().st_size, checksum]
    return found


def row_checksums(rows: Array) -> Array:
    return np.fromiter(map(zlib.crc32, rows), np.uint32, len(rows))
