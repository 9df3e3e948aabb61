"""How kernels are compiled and cached."""

import contextlib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import codegen, compiler, event
from numba.core.registry import CPUDispatcher

THREADS: int = numba.config.NUMBA_NUM_THREADS

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}
_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile one more copy for each literal argument, such as False or 0.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep the machine code for the next launch."""
    # Numba's cache misses edits to a callee in another file, so key it by all the sources.
    function.__qualname__ += f"_{_SOURCES:08x}"
    dispatcher = _Dispatcher(function, targetoptions={**_OPTIONS, "_nrt": True})
    with contextlib.suppress(RuntimeError):  # no writable folder: compile at each launch
        dispatcher.enable_caching()
    return cast(_Function, dispatcher)


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Hands its code to its callers as it is.

    Numba would optimise it and make machine code of it here, and again in each caller up the chain.
    """

    def _optimize_functions(self, module: Any) -> None:
        # Thrifty inlining and unrolling save a fifth of the compile time, and cost little speed.
        for function in module.functions:
            if not function.is_declaration:
                function.add_function_attribute("optsize")
        super()._optimize_functions(module)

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


def _subroutine(function: _Function, allocates: bool) -> _Function:
    options = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": allocates}
    dispatcher = _Dispatcher(function, targetoptions=options, pipeline_class=_LinkOnlyCompiler)
    return cast(_Function, dispatcher)


def subroutine(function: _Function) -> _Function:
    """Compile a function that only kernels call, and that makes no array.

    It counts no references, which halves its compile time and keeps atomics out of hot loops.
    """
    return _subroutine(function, allocates=False)


def allocating_subroutine(function: _Function) -> _Function:
    return _subroutine(function, allocates=True)


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, report: Callable[[bool], None]) -> None:
        self._report, self._depth = report, 0

    def on_start(self, _: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._report(True)

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._report(False)


@contextlib.contextmanager
def watching_compiler(report: Callable[[bool], None]) -> Iterator[None]:
    """Call `report`, on the thread that compiles, with True as it starts and False as it ends."""
    with event.install_listener("numba:compile", _Listener(report)):
        yield
