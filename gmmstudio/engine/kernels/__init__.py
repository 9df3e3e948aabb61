"""The compiled loops, and the only place that imports Numba.

Callers go through `compiled`, which loads Numba when a kernel is first wanted. The arrays that
they pass are described in `layout`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy import gmmstudio.engine.kernels.entries as compiled

__all__ = ["compiled"]


_watchers: list[Callable[[bool], None]] = []


@contextmanager
def watching_compiler(report: Callable[[bool], None]) -> Iterator[None]:
    """Call `report`, on the thread that compiles, with True as it starts and False as it ends."""
    _watchers.append(report)
    try:
        yield
    finally:
        _watchers.remove(report)


@contextmanager
def compiling() -> Iterator[None]:
    """Tell the watchers that the compiler is at work for the length of this block."""
    for report in list(_watchers):
        report(True)
    try:
        yield
    finally:
        for report in list(_watchers):
            report(False)
