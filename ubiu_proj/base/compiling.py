"""How kernels are compiled: once, cached on disk, and free of the interpreter's lock."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit
from numba.core import event

from ubiu_proj.base.importing import hidden

# Numba looks for BLAS when it loads any kernel, and so imports much of SciPy. No kernel here multiplies matrices.
with hidden("scipy.linalg.cython_blas"):
    import numba.np.arraymath  # noqa: F401

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])


class _Notice(event.Listener):
    """Explains the wait. Numba sends no event for a kernel that it finds in the cache."""

    is_given = False

    def on_start(self, started: Any) -> None:
        if not self.is_given and started.data["dispatcher"].py_func.__module__.startswith("ubiu_proj."):
            self.is_given = True
            log.info("Compiling UBIU's inner loops for this machine. It takes a few seconds, and happens once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def compiled(**options: Any) -> Callable[[Function], Function]:
    """To compile quickly, a kernel loops: assigning whole rows or sorting takes Numba a second or more."""
    options = {"nogil": True, "no_cfunc_wrapper": True, **options}

    def compile_function(function: Function) -> Function:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # neither the install nor the user's cache folder can be written
            return njit(**options)(function)

    return compile_function
