"""Holds BLAS to one thread during a fit, since its threads would fight ours for the cores."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module

lazy from threadpoolctl import ThreadpoolController

_FEWEST_COLUMNS = 12  # BLAS does not share smaller matrices among its threads

_lock, _limit, _blocks = threading.Lock(), ExitStack(), list[int]()


@cache
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # the kernels use its BLAS, which can be limited only once loaded
    return ThreadpoolController()


@contextmanager
def one_blas_thread(d: int) -> Iterator[None]:
    """For work on d columns. The limit is on the process, and lasts until every block has ended."""
    if d < _FEWEST_COLUMNS or os.environ.get("OPENBLAS_NUM_THREADS") == "1":  # as the app sets it
        yield
        return
    with _lock:
        if not _blocks:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _blocks.append(d)
    try:
        yield
    finally:
        with _lock:
            _blocks.remove(d)
            if not _blocks:
                _limit.close()
