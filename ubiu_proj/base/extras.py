"""Optional packages. Only the environment that bin/ubiu made for itself is ever added to."""

import importlib
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from ubiu_proj.base.errors import UbiuError, missing_extra

#: bin/ubiu sets this variable to its clone.
CLONE = "UBIU_CLONE"


def own_clone() -> Path | None:
    """The clone whose launcher started this process in its own environment."""
    clone = os.environ.get(CLONE)
    return Path(clone) if clone and Path(clone, ".venv").resolve() == Path(sys.prefix).resolve() else None


def require_extra(extra: str, modules: Iterable[str], purpose: str) -> None:
    """`modules` are top-level names, and `purpose` begins a sentence: "Plain text"."""
    names = list(modules)
    if clone := own_clone():
        command = ["pip", "install", "--quiet", "--editable", f"{clone}[{extra}]"]
        install(lambda: importable(names), command, f"{purpose} needs the '{extra}' extra")
    elif not importable(names):
        raise missing_extra(extra, purpose)


def importable(modules: Iterable[str]) -> bool:
    importlib.invalidate_caches()
    return all(map(find_spec, modules))


def install(is_present: Callable[[], bool], arguments: list[str], need: str) -> None:
    """Run `python -m ARGUMENTS` in the launcher's environment, unless what it would install is there."""
    import fcntl

    command = [sys.executable, "-m", *arguments]
    # Looking happens under the lock too: what another worker is half way through installing seems to be there.
    folder = os.open(sys.prefix, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if is_present():
            return
        print(f"{need}. Installing it into {sys.prefix}; this happens once.", file=sys.stderr, flush=True)
        # Standard input and output may carry the user's data.
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode or not is_present():
            lines = (done.stderr or done.stdout).strip().splitlines()
            # pip ends with notes that do not say what went wrong.
            lines = [line for line in lines if "ERROR:" in line] or lines
            reason = "".join(f"\n  {line.strip()[:300]}" for line in lines[-1:])
            raise UbiuError(f"{need}, which could not be installed.{reason}\nRun:\n  {shlex.join(command)}")
    finally:
        os.close(folder)
