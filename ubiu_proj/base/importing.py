"""Importing a library without the slow optional one that it would look for."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def hidden(module: str) -> Iterator[None]:
    """Within the block, the module seems not to be installed.

    A library may remember that for the rest of the process, so only the command line hides anything.
    """
    hides = "ubiu_proj.cli" in sys.modules and module not in sys.modules
    if hides:
        sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hides:
            del sys.modules[module]
