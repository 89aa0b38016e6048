"""How kernels are compiled: when first needed, cached on disk, and free of the interpreter's lock."""

import logging
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial, update_wrapper
from typing import Any, TypeVar, cast

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])
#: Where `machine_code` is tested. Elsewhere Numba runs every kernel.
RUNS_WITHOUT_NUMBA = sys.platform == "linux" and platform.machine() == "x86_64"


def compiled(from_length: int = 0, **options: Any) -> Callable[[Function], Function]:
    """To compile quickly, a kernel loops: assigning whole rows or sorting takes Numba a second or more.

    A kernel that means the same in plain Python may give `from_length`. It runs as that while its first argument is
    shorter and no other kernel has been needed, so that a sentence waits for no compiler.
    """
    options = {"nogil": True, "no_cfunc_wrapper": True, **options}

    def kernel(function: Function) -> Function:
        return cast(Function, update_wrapper(_Kernel(function, from_length, options), function))

    return kernel


#: For a kernel that fills the arrays it is given. It makes none, raises nothing and returns at most an integer.
#: Once compiled it runs without Numba, which takes longer to import than ten thousand words take to resolve.
in_place = partial(compiled, _nrt=False, error_model="numpy")


class _Kernel:
    def __init__(self, function: Callable[..., Any], from_length: int, options: dict[str, Any]) -> None:
        self.py_func, self._from_length, self.targetoptions = function, from_length, options

    def __call__(self, *arguments: Any) -> Any:
        if self._from_length and "llvmlite" not in sys.modules and len(arguments[0]) < self._from_length:
            return self.py_func(*arguments)
        return self._compiled(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """With this, `py_func` and `targetoptions`, Numba can compile or inline a call from another kernel."""
        return self._dispatcher._numba_type_

    @cached_property
    def _compiled(self) -> Any:
        if self.targetoptions.get("_nrt", True) or not RUNS_WITHOUT_NUMBA:
            return self._dispatcher
        from ubiu_proj.base.machine_code import MachineCode

        bare = {**self.targetoptions, "no_cpython_wrapper": True}
        return MachineCode(self.py_func, lambda: _njit()(**bare)(self.py_func), lambda: self._dispatcher)

    @cached_property
    def _dispatcher(self) -> Any:
        dispatcher = _njit()(**self.targetoptions)(self.py_func)
        with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
            dispatcher.enable_caching()
        return dispatcher


@cache
def _njit() -> Any:
    from numba import njit
    from numba.core import event

    class Notice(event.Listener):
        """Explains the wait. Numba sends no event for a kernel that it finds in the cache."""

        is_given = False

        def on_start(self, started: Any) -> None:
            if not self.is_given and started.data["dispatcher"].py_func.__module__.startswith("ubiu_proj."):
                self.is_given = True
                log.info("Compiling UBIU's inner loops for this machine. It takes a few seconds, once for each.")

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Notice())
    return njit
