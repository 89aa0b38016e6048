"""The one check that a command never writes over a file that it reads.

`base.files` reports each read and each write here, in whichever order they come. Files are compared by what they are
and not by name, so links and redirected standard streams count. Outside `guarding`, as in Python, nothing is checked.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from ubiu_proj.base.errors import UsageError

File = str | os.PathLike[str] | IO[Any]
Identity = tuple[int, int]


@dataclass
class _Guard:
    inputs: set[Identity] = field(default_factory=set)
    #: With the name by which the user knows each.
    outputs: dict[Identity, str] = field(default_factory=dict)
    #: Files whose reading does not count at the moment. None stands for all.
    exempt: list[Identity | None] = field(default_factory=list)

    def check(self, identity: Identity) -> None:
        if identity in self.inputs and identity in self.outputs:
            raise UsageError(
                f"{self.outputs[identity]} is an input too, and would be lost; give the output another name"
            )


_guard: _Guard | None = None


@contextmanager
def guarding() -> Iterator[None]:
    """The run of one command."""
    global _guard
    outer, _guard = _guard, _Guard()
    try:
        yield
    finally:
        _guard = outer


@contextmanager
def replaceable(*paths: File) -> Iterator[None]:
    """Reading these files, or any if none is named, within the block leaves the command free to replace them."""
    exempt = _guard.exempt if _guard else []
    before = len(exempt)
    exempt.extend(filter(None, map(_identity, paths)) if paths else [None])
    try:
        yield
    finally:
        del exempt[before:]


def note_input(file: File) -> None:
    if _guard and (identity := _identity(file)) and not {identity, None} & {*_guard.exempt}:
        _guard.inputs.add(identity)
        _guard.check(identity)


def note_output(file: File) -> None:
    """An output that is noted early stops the command at the read, before any work is wasted."""
    if _guard and (identity := _identity(file)):
        _guard.outputs[identity] = str(file) if isinstance(file, str | os.PathLike) else "standard output"
        _guard.check(identity)


def note_replaced(path: File) -> None:
    """The file is about to go, and the system may give its number to the next new one."""
    note_output(path)
    if _guard and (identity := _identity(path)):
        del _guard.outputs[identity]


def _identity(file: File) -> Identity | None:
    """None for all but an existing regular file."""
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
