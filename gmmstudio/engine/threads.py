"""Spreads work over the cores in a way that cannot change its result."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

lazy from gmmstudio.engine.kernels import compiled

# Work is counted in multiply-adds, of which a core does about ten a nanosecond.
_CHUNK_WORK = 5_000_000
_MOST_CHUNKS = 32
_BURST_WORK = 100_000_000
_MOST_PARTIAL_SUMS = 2**25
_LEAST_SHARED_WORK = 60_000

_alone = ContextVar("alone", default=False)


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(compiled.THREADS, thread_name_prefix="gmmstudio")


def parallel_map[Item, Outcome](
    function: Callable[[Item], Outcome], items: Sequence[Item]
) -> list[Outcome]:
    """Like `map`. The caller works too and never waits for a free thread, so calls may nest."""
    if len(items) <= 1 or _alone.get():
        return [function(item) for item in items]
    outcomes: dict[int, Outcome] = {}
    waiting = iter(range(len(items)))

    def work() -> None:
        try:
            for index in waiting:
                outcomes[index] = function(items[index])
        finally:
            list(waiting)  # after a failure, leave nothing for the others to start

    helpers = [
        _pool(os.getpid()).submit(work) for _ in range(min(compiled.THREADS, len(items)) - 1)
    ]
    try:
        work()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [outcomes[index] for index in range(len(items))]


@contextmanager
def threads_if_worth(work: int) -> Iterator[None]:
    """For many runs of this much work a pass. Tiny ones would only fight over the interpreter."""
    token = _alone.set(work < _LEAST_SHARED_WORK)
    try:
        yield
    finally:
        _alone.reset(token)


def chunks(tiles: int, work: int, sums: int = 1) -> list[tuple[int, int]]:
    """Ranges of tiles for a pass. They depend on the job alone, never on the number of threads."""
    most = min(work // _CHUNK_WORK, _MOST_CHUNKS, _MOST_PARTIAL_SUMS // sums, tiles)
    count = 1 << (max(most, 1).bit_length() - 1)
    return list(itertools.pairwise(tiles * i // count for i in range(count + 1)))


def passes_per_call(work: int) -> int:
    """How many passes a kernel may make on its own: none where threads would be quicker."""
    return _BURST_WORK // work if work < 2 * _CHUNK_WORK else 0
