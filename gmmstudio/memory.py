"""Refuses a job beforehand if there is too little memory for it.

Running out of memory cannot be caught: polars aborts, and Linux kills the process.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

lazy import psutil

from gmmstudio.errors import TooLarge

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For versions 1 and 2: the controller, the limit's file, and the label of the usage in memory.stat.
_CGROUP_VERSIONS = (("memory", "memory.limit_in_bytes", "total_rss "), ("", "memory.max", "anon "))
# Bytes that the libraries and their threads will take once loaded, so counted as used already.
_BASE_ADDRESS_SPACE, _BASE_DATA = 1.7e9, 0.3e9
_UNCHECKED_SIZE = 20 * 10**6  # bytes; a job this small fits in the reserve, so it is not checked
_RESERVE = 100 * 10**6  # bytes left free, so that the window keeps working
_ADDRESSES_PER_BYTE = 2  # allocators claim about twice the address space that they fill


def require_memory(needed: float, purpose: str) -> None:
    """Raise TooLarge unless `needed` bytes are free. `purpose` is like "read big.csv"."""
    if needed > _UNCHECKED_SIZE and needed > (free := max(free_memory() - _RESERVE, 0)):
        raise TooLarge(
            f"There is not enough memory to {purpose} (about {needed / 1e6:,.0f} MB is needed and "
            f"{free / 1e6:,.0f} MB is free); free some, or use fewer rows or columns."
        )


def free_memory() -> float:
    """The bytes that this process can still allocate, given the machine, ulimits and cgroups."""
    return min([_room_in_machine(), *_room_under_ulimits(), *_room_in_cgroups()])


def _room_in_machine() -> float:
    memory = psutil.virtual_memory()
    if sys.platform == "darwin":  # it compresses memory and adds swap on demand, so little is free
        return max(memory.available, memory.total / 2)
    with suppress(OSError, RuntimeError):  # on Windows, if performance counters are turned off
        return memory.available + psutil.swap_memory().free
    return memory.available


def _room_under_ulimits() -> Iterator[float]:
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in (
            (psutil.RLIMIT_AS, max(used.vms, _BASE_ADDRESS_SPACE)),
            (psutil.RLIMIT_DATA, max(used.data, _BASE_DATA)),
        ):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield (limit - taken) / _ADDRESSES_PER_BYTE


def _room_in_cgroups() -> Iterator[float]:
    """The bytes left in the process's cgroup and in each parent, which psutil does not read."""
    groups = _read_or_empty(_OWN_CGROUPS)
    for controller, limit_file, used in _CGROUP_VERSIONS:
        for own in re.findall(rf"^\d+:{controller}:/(.*)", groups, re.MULTILINE):
            for group in (Path(own), *Path(own).parents):
                folder = _CGROUPS / controller / group
                if limit := _number_after(_read_or_empty(folder / limit_file), ""):
                    yield limit - _number_after(_read_or_empty(folder / "memory.stat"), used)


def _read_or_empty(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _number_after(text: str, label: str) -> int:
    """The number after `label` at the start of a line, or 0, as for "unlimited"."""
    found = re.search(rf"^{label}\s*(\d+)", text, re.MULTILINE)
    return int(found[1]) if found else 0
