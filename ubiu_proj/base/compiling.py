"""How kernels are compiled: when first needed, cached on disk, and free of the interpreter's lock."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from typing import Any, TypeVar, cast

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])
_SOONER = 10


def compiled(**options: Any) -> Callable[[Function], Function]:
    """To compile quickly, a kernel loops: assigning whole rows or sorting takes Numba a second or more.

    Loading Numba takes time too. So a kernel that means the same in plain Python may give `from_length`: while its
    first argument is shorter, it runs as that. Once another kernel has loaded Numba, it changes over sooner.
    """
    from_length = options.pop("from_length", 0)
    options = {"nogil": True, "no_cfunc_wrapper": True, **options}

    def kernel(function: Function) -> Function:
        return cast(Function, update_wrapper(_Kernel(function, from_length, options), function))

    return kernel


class _Kernel:
    def __init__(self, function: Callable[..., Any], from_length: int, options: dict[str, Any]) -> None:
        self.py_func, self._from_length, self.targetoptions = function, from_length, options

    def __call__(self, *arguments: Any) -> Any:
        from_length = self._from_length // _SOONER if "numba" in sys.modules else self._from_length
        is_small = from_length and len(arguments[0]) < from_length and "_compiled" not in vars(self)
        return (self.py_func if is_small else self._compiled)(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """With this, `py_func` and `targetoptions`, Numba can compile or inline a call from another kernel."""
        return self._compiled._numba_type_

    @cached_property
    def _compiled(self) -> Any:
        dispatcher = _njit()(**self.targetoptions)(self.py_func)
        with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
            dispatcher.enable_caching()
            _load_quickly(dispatcher)
        return dispatcher


def _load_quickly(dispatcher: Any) -> None:
    """Before it reads its cache, Numba imports all of its compiler, which takes a tenth of a short run.

    Only private names lead past that. Where a release of Numba lacks them, kernels are cached all the same.
    """
    with suppress(ImportError, AttributeError):
        from numba.core.runtime import rtsys

        stored = dispatcher._cache
        start_runtime, guarded, load = rtsys.initialize, stored._guard_against_spurious_io_errors, stored._load_overload

        def load_overload(signature: Any, context: Any) -> Any:
            start_runtime(context)
            with guarded():
                return load(signature, context)

        stored.load_overload = load_overload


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
