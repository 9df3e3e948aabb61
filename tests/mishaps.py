"""Stand-ins for a machine that is short of something."""

import sys
from contextlib import contextmanager

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits or files")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, links or modes")


@contextmanager
def full_disk():
    """No file can grow past 200 bytes."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def leave_no_memory(monkeypatch):
    monkeypatch.setattr("gmmstudio.memory.free_memory", lambda: 0)
    monkeypatch.setattr("gmmstudio.memory._UNCHECKED_SIZE", 0)
