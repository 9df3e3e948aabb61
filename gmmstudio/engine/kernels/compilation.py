"""Lets the app say when a kernel is being compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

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
    for report in list(_watchers):
        report(True)
    try:
        yield
    finally:
        for report in list(_watchers):
            report(False)
