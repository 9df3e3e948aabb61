"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import codegen, compiler
from numba.core.registry import CPUDispatcher

from gmmstudio.engine.kernels.caching import keep_code
from gmmstudio.engine.kernels.compilation import compiling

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
        # Numba would compile one more copy for each literal argument, such as False or 0.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


class _Flags(compiler.Flags):  # type: ignore[misc]
    """Numba compares these at every step of typing, and its own way takes a tenth of the time."""

    __slots__ = ()

    def __eq__(self, other: Any) -> bool:
        return bool(self._values == other._values)

    def __hash__(self) -> int:
        return len(self._values)


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.flags = _Flags(self.state.flags)


class _KernelCompiler(_Compiler):
    def __init__(self, *arguments: Any) -> None:
        with compiling():  # Numba imports much here, the first time
            super().__init__(*arguments)

    def compile_extra(self, function: Any) -> Any:
        with compiling():
            return super().compile_extra(function)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls."""
    options = {**_OPTIONS, "_nrt": True}
    dispatcher = _Dispatcher(function, targetoptions=options, pipeline_class=_KernelCompiler)
    keep_code(dispatcher)
    return cast(Function, dispatcher)


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Hands its code to its callers as it is.

    Numba would optimise it and make machine code of it here, and again in each caller up the chain.
    """

    def add_ir_module(self, module: Any) -> None:
        # Thrifty inlining and unrolling save a fifth of the compile time, and cost little speed.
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


class _LinkOnlyCompiler(_Compiler):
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
    return _subroutine(function, _nrt=True)


def inlined_subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """For one that is called for each tile, where passing it arrays would cost too much."""
    return _subroutine(function, forceinline=True)
