"""Refuses a job beforehand if memory is too short for it.

Running out is no error to catch: polars aborts, and Linux kills the process.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

lazy import psutil

from gmmstudio.errors import TooLarge

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_CGROUP_VERSIONS = (("memory", "memory.limit_in_bytes", "total_rss "), ("", "memory.max", "anon "))
# With what the libraries and their threads will have taken once all of them have loaded.
_LEAST_ADDRESSES, _LEAST_DATA = 1.7e9, 0.3e9
_TRIFLE = 20 * 10**6
_RESERVE = 100 * 10**6  # for the window to go on working
_ADDRESSES_PER_BYTE = 2  # allocators claim about twice the address space that they fill


def require_memory(needed: float, purpose: str) -> None:
    """`purpose` is a phrase such as "read big.csv"."""
    if needed > _TRIFLE and needed > (free := max(free_memory() - _RESERVE, 0)):
        raise TooLarge(
            f"There is not enough memory to {purpose} (about {needed / 1e6:,.0f} MB is needed and "
            f"{free / 1e6:,.0f} MB is free); free some, or use fewer rows or columns."
        )


def free_memory() -> float:
    """The bytes that this process can still fill."""
    machine = psutil.virtual_memory().available + psutil.swap_memory().free
    return min([machine, *_room_under_ulimits(), *_room_in_cgroups()])


def _room_under_ulimits() -> Iterator[float]:
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in (
            (psutil.RLIMIT_AS, max(used.vms, _LEAST_ADDRESSES)),
            (psutil.RLIMIT_DATA, max(used.data, _LEAST_DATA)),
        ):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield (limit - taken) / _ADDRESSES_PER_BYTE


def _room_in_cgroups() -> Iterator[float]:
    """A container's or a batch job's limit may be set on any group above the process's own.

    psutil does not read these.
    """
    groups = _text(_OWN_CGROUPS)
    for controller, limit_file, used in _CGROUP_VERSIONS:
        for own in re.findall(rf"^\d+:{controller}:/(.*)", groups, re.MULTILINE):
            for group in (Path(own), *Path(own).parents):
                folder = _CGROUPS / controller / group
                if limit := _figure(_text(folder / limit_file), ""):
                    yield limit - _figure(_text(folder / "memory.stat"), used)


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _figure(text: str, label: str) -> int:
    """The number after `label` at the start of a line, or 0, as for "unlimited"."""
    found = re.search(rf"^{label}\s*(\d+)", text, re.MULTILINE)
    return int(found[1]) if found else 0
