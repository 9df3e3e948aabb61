"""Times our code and a peer's, side by side."""

import math
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass

Job = Callable[[], object]

_BUDGET, _MOST_REPEATS = 0.5, 50  # seconds for each side
_LEAST_PATIENCE, _PATIENCE = 10.0, 2.0  # seconds, and times ours


def in_seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{1000 * value:.3g} ms"


@dataclass(frozen=True)
class Timing:
    what: str
    ours: float
    peer: float
    peer_name: str
    target: float | None = None  # for the ratio
    cut_short: bool = False  # the peer was stopped, so the ratio is at least this
    note: str = ""
    unit: Callable[[float], str] = in_seconds

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


class _OutOfPatience(BaseException):
    pass


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best_times(*jobs: Job, budget: float = _BUDGET) -> list[float]:
    """The jobs take turns, so that a busy machine slows them alike."""
    times = [[] for _ in jobs]
    for _ in range(_MOST_REPEATS):
        for job, taken in zip(jobs, times, strict=True):
            if sum(taken) < budget:
                taken.append(seconds(job))
    return [min(taken) for taken in times]


def against(what: str, ours: float, peer: Callable[[], float], peer_name: str, **more) -> Timing:
    """`peer` gives its own time. It is stopped once it is clear that it is far behind."""

    def give_up(*_):
        raise _OutOfPatience

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, patience := max(_LEAST_PATIENCE, _PATIENCE * ours))
    try:
        return Timing(what, ours, peer(), peer_name, **more)
    except _OutOfPatience:
        return Timing(what, ours, patience, peer_name, cut_short=True, **more)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def race(what: str, ours: Job, peer: Job, peer_name: str, **more) -> Timing:
    first = against(what, seconds(ours), lambda: seconds(peer), peer_name, **more)
    if max(first.ours, first.peer) > _LEAST_PATIENCE / 4:
        return first
    again = best_times(ours, peer)
    return Timing(what, *map(min, (first.ours, first.peer), again, strict=False), peer_name, **more)


def each_iteration(
    fit: Callable[[int], object], least: int = 3, most: int = 200, budget: float = _BUDGET
) -> float:
    """A long run less a short one, so that checking and copying the data count for nobody."""
    more = min(max(math.ceil(budget / 2 / seconds(lambda: fit(1))), least), most)
    short, long = best_times(lambda: fit(1), lambda: fit(1 + more), budget=budget)
    return (long - short) / more
