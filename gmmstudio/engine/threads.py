"""Spreads work over the cores in a way that cannot change its result."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from gmmstudio.engine.kernels.layout import Tiles
lazy from gmmstudio.engine.kernels import compiled

# Work is counted in multiply-adds, of which a core does about ten a nanosecond.
_CHUNK_WORK = 5_000_000  # half a millisecond, so that handing it to a thread pays
_MOST_CHUNKS = 32  # more would use more cores, but each has its own sums to add up
_WORK_PER_CALL = 100_000_000  # 10 ms in a kernel, which cannot be cancelled meanwhile
_MOST_PARTIAL_SUMS = 2**25  # floats (256 MB) for the sums of all the chunks
_BATCH_CELLS = 2**18  # floats (2 MB), to stay in the processor's cache
_LEAST_BATCHES, _LEAST_BATCH = 4, 32  # so that cores share a small job, in parts worth a call
_MOST_CELLS_AT_ONCE = 2**26  # floats (512 MB) in the batches of all the threads
_LEAST_PARALLEL_WORK = 60_000  # with less in a pass, most of the time is spent holding the GIL

_single_threaded = ContextVar("single_threaded", default=False)


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(compiled.THREADS, thread_name_prefix="gmmstudio")


def parallel_map[Item, Outcome](
    function: Callable[[Item], Outcome], items: Sequence[Item]
) -> list[Outcome]:
    """Like `map`. The caller works too and never waits for a free thread, so calls may nest."""
    if len(items) <= 1 or _single_threaded.get():
        return [function(item) for item in items]
    outcomes: dict[int, Outcome] = {}
    waiting = iter(range(len(items)))

    def work() -> None:
        try:
            for index in waiting:
                outcomes[index] = function(items[index])
        finally:
            list(waiting)  # after a failure, leave nothing for the others to start

    pool, n_threads = _pool(os.getpid()), min(compiled.THREADS, len(items))
    futures = [pool.submit(work) for _ in range(n_threads - 1)]
    try:
        work()
    finally:
        for future in futures:
            if not future.cancel():
                future.result()
    return [outcomes[index] for index in range(len(items))]


@contextmanager
def threads_if_worth(work: int) -> Iterator[None]:
    """Within this block, `parallel_map` uses threads only if a pass has enough `work`."""
    token = _single_threaded.set(work < _LEAST_PARALLEL_WORK)
    try:
        yield
    finally:
        _single_threaded.reset(token)


def map_chunks[*Arguments, Outcome](
    kernel: Callable[[Tiles, int, int, *Arguments], Outcome],
    tiles: Tiles,
    work: int,
    *arguments: *Arguments,
    sums_size: int = 1,
) -> list[Outcome]:
    """Call `kernel(tiles, first, last, *arguments)` on ranges of tiles, in parallel.

    The ranges never depend on the number of threads, so neither does the rounding of their sums.
    """
    n = len(tiles.cells)
    most = min(work // _CHUNK_WORK, _MOST_CHUNKS, _MOST_PARTIAL_SUMS // sums_size, n)
    count = 1 << (max(most, 1).bit_length() - 1)
    chunks = list(itertools.pairwise(n * i // count for i in range(count + 1)))
    return parallel_map(lambda chunk: kernel(tiles, *chunk, *arguments), chunks)


def map_batches[Outcome](
    function: Callable[[range], Outcome], count: int, cells: int, done: Callable[[float], None]
) -> list[Outcome]:
    """Call `function` on parts of `range(count)`, in parallel, where each item takes some `cells`.

    The parts never depend on the number of threads. `done` is told the share that is finished.
    """
    size = max(min(_BATCH_CELLS // cells, max(-(-count // _LEAST_BATCHES), _LEAST_BATCH)), 1)
    batches = [range(first, min(first + size, count)) for first in range(0, count, size)]
    finished = itertools.count(1)

    def call(batch: range) -> Outcome:
        outcome = function(batch)
        done(next(finished) / len(batches))
        return outcome

    at_once = max(_MOST_CELLS_AT_ONCE // (size * cells), 1)
    groups = itertools.batched(batches, at_once, strict=False)
    return [outcome for group in groups for outcome in parallel_map(call, group)]


def passes_between_checks(work: int) -> int:
    """How many passes a kernel may make before it returns, so that it can be cancelled."""
    return max(_WORK_PER_CALL // work, 1)


def passes_per_call(work: int) -> int:
    """How many passes a kernel may make on its own: none where threads would be quicker."""
    return _WORK_PER_CALL // work if work < 2 * _CHUNK_WORK else 0
