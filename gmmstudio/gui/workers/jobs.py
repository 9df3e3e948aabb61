"""Work that runs off the window's thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.monitor import Monitor
from gmmstudio.errors import Cancelled

# The default on macOS is 512 kB, which a kernel on 100 columns or more can overflow.
STACK_BYTES = 16 * 2**20


class Job(QThread, Monitor):
    """Each signal carries the job first: signals still arrive from one that was cancelled."""

    progressed = Signal(object)
    tabulated = Signal(object, object)  # the models compared so far
    succeeded = Signal(object, object)
    failed = Signal(object, object)

    def __init__(
        self, activity: str, work: Callable[[Job], Any] | None = None, cancellable: bool = True
    ) -> None:
        """A job with no `activity` to announce runs unseen."""
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self.activity = activity
        self.fraction: float | None = None
        self.cancellable, self.cancelled = cancellable, False
        self._work = work

    def work(self) -> Any:
        assert self._work
        return self._work(self)

    def run(self) -> None:
        try:
            outcome = self.work()
        except Cancelled:
            pass
        except BaseException as error:  # a panic in polars is no Exception
            self.failed.emit(self, error)
        else:
            self.succeeded.emit(self, outcome)

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def advance(self, fraction: float) -> None:
        self.announce(self.activity, fraction)

    def report_candidates(self, cells: tuple[Candidate, ...]) -> None:
        self.tabulated.emit(self, cells)

    def announce(self, activity: str, fraction: float | None = None) -> None:
        self.check()
        self.activity, self.fraction = activity, fraction
        self.progressed.emit(self)


class Jobs(QObject):
    """Owns every job until its thread has ended, since Qt aborts if one is dropped sooner."""

    changed = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[Job, Callable[[Any], None] | None] = {}
        self._closed = False

    @property
    def idle(self) -> bool:
        return not self._running

    @property
    def foremost(self) -> Job | None:
        """The job whose progress is on show."""
        seen = (job for job in reversed(self._running) if job.activity and not job.cancelled)
        return next(seen, None)

    def start(self, job: Job, then: Callable[[Any], None] | None = None) -> Job:
        """`then` gets the outcome on the window's thread, unless the job was cancelled."""
        if not self._closed:
            self._running[job] = then
            job.progressed.connect(self.changed)
            job.succeeded.connect(self._deliver)
            job.failed.connect(self._report)
            job.finished.connect(self._reap)
            job.start()
            self.changed.emit()
        return job

    def close(self) -> None:
        self._closed = True
        for job in self._running:
            job.cancel()
        for job in self._running:
            job.wait()
        self._running.clear()

    def _deliver(self, job: Job, outcome: Any) -> None:
        if not job.cancelled and (then := self._running.get(job)):
            then(outcome)

    def _report(self, job: Job, error: BaseException) -> None:
        if not job.cancelled:
            self.failed.emit(error)

    def _reap(self) -> None:
        job = self.sender()
        if isinstance(job, Job) and job in self._running:
            job.wait()
            del self._running[job]
            self.changed.emit()


class LatestJob:
    """Unseen work for a widget, of which only the newest matters, and none once it is gone."""

    def __init__(self, jobs: Jobs, owner: QObject) -> None:
        self._jobs = jobs
        self._job: Job | None = None
        owner.destroyed.connect(lambda: self.cancel())

    def start(self, work: Callable[[Job], Any], then: Callable[[Any], None]) -> None:
        self.cancel()
        self._job = self._jobs.start(Job("", work), then)

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
