"""Keeps a kernel's machine code for the next launch."""

import contextlib
import zlib
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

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
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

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
