"""How kernels are compiled, cached and given arrays: the only use of Numba's private parts."""

import contextlib
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import numba
from numba import types
from numba.core import cgutils, codegen, compiler
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels import compiling

_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code would crash rather than raise, so each file ends in a checksum."""

    def _dump(self, contents: Any) -> bytes:
        data: bytes = super()._dump(contents)
        return data + zlib.crc32(data).to_bytes(4)

    def _load_data(self, name: str) -> Any:
        data = Path(self._data_path(name)).read_bytes()
        return super()._load_data(name) if data[-4:] == zlib.crc32(data[:-4]).to_bytes(4) else None

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # a damaged index can raise anything; as an empty one, it is rebuilt
            return {}


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, but quicker to load and safe against damaged files and a full disk."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles
        # In a bundle, Numba would stamp the cache with the executable, and there are two.
        self._cache_file._source_stamp = _SOURCES

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, which takes longer than most fits.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, code: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk must not stop a fit
            super().save_overload(signature, code)


def keeps_code(dispatcher: Any) -> bool:
    """Whether a kernel's machine code is cached on disk."""
    return dispatcher.stats.cache_path is not None


THREADS: int = numba.config.NUMBA_NUM_THREADS

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a copy for each literal argument, such as 0, and take a sixth longer.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    """Tells the watchers when it is at work."""

    def __init__(self, *arguments: Any) -> None:
        with compiling():  # Numba imports much here, the first time
            super().__init__(*arguments)

    def compile_extra(self, function: Any) -> Any:
        with compiling():
            return super().compile_extra(function)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and cache its machine code on disk."""
    options = {**_OPTIONS, "_nrt": True}
    dispatcher = _Dispatcher(function, targetoptions=options, pipeline_class=_KernelCompiler)
    # Numba's cache misses edits to a callee in another file, so key it by all the sources.
    function.__qualname__ += f"_{_SOURCES:08x}"
    with contextlib.suppress(RuntimeError):  # no writable folder: compile at each launch
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Leaves a subroutine unoptimised, to be linked into its callers.

    Numba would optimise it and make machine code of it here, and again in each caller up the chain.
    """

    def add_ir_module(self, module: Any) -> None:
        # Less inlining and unrolling saves a fifth of the compile time, and costs little speed.
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.add("optsize")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        self._link_as("linkonce_odr")
        self._shared_module = self._final_module.clone()
        self._link_as("available_externally")

    def _link_as(self, linkage: str) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = linkage


class _LinkOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        super().__init__(typing, target, _LinkOnlyLibrary(target.codegen(), "subroutine"), *rest)


def _subroutine[Function: Callable[..., Any]](function: Function, **more: bool) -> Function:
    options = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False, **more}
    dispatcher = _Dispatcher(function, targetoptions=options, pipeline_class=_LinkOnlyCompiler)
    return cast(Function, dispatcher)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call, and that makes no array.

    It counts no references, which halves its compile time and keeps atomics out of hot loops.
    """
    return _subroutine(function)


def allocating_subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call, and that makes arrays."""
    return _subroutine(function, _nrt=True)


def inlined_subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A subroutine that is called for each tile, where passing it arrays would cost too much."""
    return _subroutine(function, forceinline=True)


# Numba would compile np.zeros afresh for each shape, type and caller, so these make the arrays.
_CACHE_LINE = 64  # bytes


def _zeroed(dtype: Any) -> Any:
    """An `np.zeros` for kernels, whose arrays start on a cache line."""

    def allocate(_typing: Any, shape: Any) -> Any:
        kind = types.Array(dtype, len(shape), "C")

        def emit(context: Any, builder: Any, _signature: Any, values: Sequence[Any]) -> Any:
            shape = cgutils.unpack_tuple(builder, values[0])
            strides = [context.get_constant(types.intp, dtype.bitwidth // 8)]
            for length in reversed(shape):
                strides.insert(0, builder.mul(strides[0], length))
            size = strides.pop(0)
            memory = context.nrt.meminfo_alloc_aligned(builder, size, _CACHE_LINE)
            data = context.nrt.meminfo_data(builder, memory)
            cgutils.memset(builder, data, size, 0)
            array = context.make_array(kind)(context, builder)
            data = builder.bitcast(data, array.data.type)
            context.populate_array(
                array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=memory
            )
            return array._getvalue()

        return kind(types.UniTuple(types.intp, len(shape))), emit

    return intrinsic(allocate)


floats: Callable[[tuple[int, ...]], Floats] = _zeroed(types.float64)
integers: Callable[[tuple[int, ...]], Integers] = _zeroed(types.int16)


def _copy(_typing: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> None:
        to, of = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        cgutils.raw_memmove(builder, to.data, of.data, of.nitems, of.itemsize)

    return (types.none(target, source), emit) if target.layout == source.layout == "C" else None


# Between contiguous arrays of one shape. Numba's own slice assignment is slow to compile.
copy_into: Callable[[Any, Any], None] = intrinsic(_copy)
