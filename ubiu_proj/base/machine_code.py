"""Keeping the machine code that Numba has made of a kernel, and running it without Numba or LLVM.

Numba's functions return a status. They take a place for the result, a place for an exception, and then their arguments
with every tuple and array spread out: see `CPUCallConv` and `ArrayModel` in `numba.core`.
"""

import ctypes
import gzip
import hashlib
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np

from ubiu_proj.base import object_file
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import atomic_output, cache_folder

_ENTRY = "kernel"


class MachineCode:
    def __init__(self, function: Callable[..., Any], bare: Callable[[], Any], ordinary: Callable[[], Any]) -> None:
        """`bare` and `ordinary` give Numba's dispatchers, without a wrapper for Python and with one."""
        self._function, self._bare, self._ordinary = function, bare, ordinary
        self._by_types: dict[Any, Callable[..., Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        if (types := _type_of(arguments)) not in self._by_types:
            code = self._kept(types, arguments)
            loaded = code and object_file.load(code, _ENTRY)
            self._by_types[types] = partial(_run, loaded) if loaded else self._ordinary()
        return self._by_types[types](*arguments)

    def _kept(self, types: Any, arguments: tuple[Any, ...]) -> bytes:
        """The object code. It is kept as gzip, which notices damage."""
        source = Path(self._function.__code__.co_filename)
        origin = source.read_bytes(), Path(__file__).read_bytes(), types, _processor(), llvmlite.__version__
        name = f"{source.stem}.{self._function.__name__}.{hashlib.sha256(repr(origin).encode()).hexdigest()[:16]}.o.gz"
        for folder in _folders(source):
            with suppress(OSError, EOFError, zlib.error):
                return gzip.decompress((folder / name).read_bytes())
        code = self._compile(arguments)
        for folder in _folders(source):
            with suppress(UbiuError):
                with atomic_output(folder / name) as stream:
                    stream.write(code)
                break
        return code

    def _compile(self, arguments: tuple[Any, ...]) -> bytes:
        """Nothing if the code cannot run alone, as after a change to Numba's conventions. Numba then runs it."""
        from llvmlite import binding as llvm

        dispatcher = self._bare()
        signature = tuple(map(dispatcher.typeof_pyval, arguments))
        dispatcher.compile(signature)
        compiled = dispatcher.overloads[signature]
        module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
        entry = module.get_function(compiled.fndesc.mangled_name)
        entry.name = _ENTRY
        takes_arguments_spread = len(list(entry.arguments)) == 2 + len(list(_spread(arguments)))
        if not takes_arguments_spread or str(compiled.signature.return_type) not in ("none", "int64"):
            return b""
        processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_default_triple().create_target_machine(*processor, reloc="static", jit=True)
        return machine.emit_object(module)


def _run(loaded: tuple[int, object], *arguments: Any) -> int:
    entry = ctypes.CFUNCTYPE(ctypes.c_int32)(loaded[0])
    result, exception = ctypes.c_int64(), ctypes.c_void_p()
    if entry(ctypes.byref(result), ctypes.byref(exception), *_spread(arguments)):
        raise RuntimeError("a kernel has raised an exception")
    return result.value


def _type_of(value: Any) -> Any:
    """All that Numba's code depends on."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.writeable, value.flags.c_contiguous, value.flags.fnc
    return (type(value), *map(_type_of, value)) if isinstance(value, tuple) else type(value)


def _spread(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _spread(item)
    elif isinstance(value, np.ndarray):
        no_owner = 0, 0
        fields = *no_owner, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        yield from map(ctypes.c_int64, fields)
    else:
        yield np.ctypeslib.as_ctypes_type(np.result_type(type(value)))(value)


def _folders(source: Path) -> Iterator[Path]:
    """Beside the code or, for an install that cannot be written, in the user's cache."""
    yield source.with_name("__pycache__")
    with suppress(OSError):
        yield cache_folder("kernels")


@cache
def _processor() -> list[str]:
    """Its model and its instructions, as Linux lists them for the first core. Another's code may not run on it."""
    with open("/proc/cpuinfo", encoding="utf-8") as lines:
        return [line for line in takewhile(str.strip, lines) if line.startswith(("model", "flags"))]
