"""How kernels are compiled: once, cached on disk, and free of the interpreter's lock."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    def compile_function(function: Function) -> Function:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # neither the install nor the user's cache folder can be written
            return njit(nogil=True, **options)(function)

    return compile_function
