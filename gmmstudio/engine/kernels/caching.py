"""Keeps a kernel's machine code for the next launch."""

import contextlib
import zlib
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, which takes longer than most fits.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, code: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk must not stop a fit
            super().save_overload(signature, code)


def keep_code(dispatcher: Any) -> None:
    # Numba's cache misses edits to a callee in another file, so key it by all the sources.
    dispatcher.py_func.__qualname__ += f"_{_SOURCES:08x}"
    with contextlib.suppress(RuntimeError):  # no writable folder: compile at each launch
        dispatcher._cache = _Cache(dispatcher.py_func)


def keeps_code(dispatcher: Any) -> bool:
    return dispatcher.stats.cache_path is not None
