"""Keeping the machine code that Numba has made of a kernel, and running it with llvmlite alone.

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
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding as llvm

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
            self._by_types[types] = partial(_run, _engine_of(code)) if code else self._ordinary()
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
        dispatcher = self._bare()
        signature = tuple(map(dispatcher.typeof_pyval, arguments))
        dispatcher.compile(signature)
        compiled = dispatcher.overloads[signature]
        module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
        entry = module.get_function(compiled.fndesc.mangled_name)
        entry.name = _ENTRY
        needed = [function.name for function in module.functions if function.is_declaration]
        can_run_alone = (
            len(list(entry.arguments)) == 2 + len(list(_spread(arguments)))
            and str(compiled.signature.return_type) in ("none", "int64")
            and all(name.startswith("llvm.") or hasattr(ctypes.pythonapi, name) for name in needed)
        )
        return _machine().emit_object(module) if can_run_alone else b""


def _run(engine: Any, *arguments: Any) -> int:
    entry = ctypes.CFUNCTYPE(ctypes.c_int32)(engine.get_function_address(_ENTRY))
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


def _engine_of(code: bytes) -> Any:
    engine = llvm.create_mcjit_compiler(empty := llvm.parse_assembly(""), _machine())
    engine.remove_module(empty)  # or it would be compiled
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def _machine() -> Any:
    """A new one each time, since an engine takes it over."""
    name, features = _processor()
    return llvm.Target.from_default_triple().create_target_machine(name, features, reloc="static", jit=True)


@cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
