"""A folder of outputs, and its record of what UBIU wrote there and from what."""

import hashlib
import json
import os
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ubiu_proj.base import converting
from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.files import STANDARD_STREAM
from ubiu_proj.base.overwriting import replaceable
from ubiu_proj.formats import SUFFIXES, input_files

_RECORD = ".ubiu-done"


def output_paths(inputs: Sequence[str], folder: Path, format: str | None) -> dict[Path, Path]:
    """Each input file with its output. Earlier outputs inside an input folder are no inputs."""
    if STANDARD_STREAM in inputs:
        raise UsageError("standard input has no name to give its output; give -o a file")
    targets: dict[Path, Path] = {}
    for path in map(Path, inputs):
        holds_outputs = path.is_dir() and path.resolve() in folder.resolve().parents
        with replaceable():
            files = input_files(path, plain_text=True)
        for file in files:
            if not (holds_outputs and folder.resolve() in file.resolve().parents):
                name = file.relative_to(path) if path.is_dir() else Path(file.name)
                targets[file] = folder / _output_name(name, format)
    sources = {file.resolve() for file in targets}
    owners: dict[Path, Path] = {}
    for file, target in targets.items():
        if target.resolve() in sources or owners.setdefault(target, file) != file:
            raise UsageError(f"the output of {file} would replace {target}; give -o another folder, or rename the file")
    return targets


def _output_name(name: Path, format: str | None) -> Path:
    if format is None:
        return name.with_name(f"{name.name}.txt") if name.suffix.lower() in converting.SUFFIXES else name
    suffix = next(suffix for suffix, named in SUFFIXES.items() if named == format)
    plain = Path(str(name).removesuffix(".gz"))
    # In `chapter.1`, the number is part of the name. `a.html` and `a.pdf` often lie beside an `a.txt`.
    is_replaced = SUFFIXES.get(plain.suffix.lower()) not in (None, "html")
    return plain.with_name((plain.stem if is_replaced else plain.name) + suffix)


class _Entry(NamedTuple):
    #: Digests of the input with the options, and of the output as it was written.
    origin: str
    content: str


class Ledger:
    def __init__(self, folder: Path, signature: str) -> None:
        """`signature` stands for the model and the options."""
        self._folder, self._signature = folder, signature
        self._entries: dict[str, _Entry] = {}
        record = folder / _RECORD
        for line in record.read_bytes().splitlines() if record.exists() else ():
            with suppress(ValueError, TypeError):  # an interrupted run may leave half a line
                name, origin, content = json.loads(line)
                self._entries[name] = _Entry(origin, content)

    def origin(self, file: Path) -> str:
        # A size and a time can stay the same through a change. A pipe can be read only once, and is never current.
        state = digest(file) if file.is_file() and os.access(file, os.R_OK) else uuid.uuid4().hex
        return hashlib.sha256(json.dumps([self._signature, str(file.resolve()), state]).encode()).hexdigest()

    def is_current(self, target: Path, origin: str) -> bool:
        entry = self._entries.get(self._name(target))
        return entry is not None and entry.origin == origin and target.is_file()

    def is_foreign(self, target: Path) -> bool:
        """Whether the file holds something that UBIU did not write."""
        entry = self._entries.get(self._name(target))
        return target.is_file() and target.stat().st_size > 0 and (entry is None or entry.content != digest(target))

    def add(self, target: Path, origin: str) -> None:
        with open(self._folder / _RECORD, "a") as record:
            record.write("\n" + json.dumps([self._name(target), origin, digest(target)]))

    def _name(self, target: Path) -> str:
        return os.path.relpath(target, self._folder)


def digest(path: Path) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
