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
    """A cancellable thread. Each signal carries the job first, so stale ones can be ignored."""

    progressed = Signal(object)
    tabulated = Signal(object, object)  # the models compared so far
    succeeded = Signal(object, object)
    failed = Signal(object, object)

    def __init__(
        self, activity: str, work: Callable[[Job], Any] | None = None, cancellable: bool = True
    ) -> None:
        """`activity` is the text for the progress bar. With none, no progress is shown."""
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self.activity = activity
        self.fraction: float | None = None  # the share done, if known
        self.cancellable, self.cancelled = cancellable, False
        self._work = work

    def work(self) -> Any:
        """Do the work on the job's thread, and return its outcome."""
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
        """Ask the job to stop at its next `check`. Its outcome is then discarded."""
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def advance(self, fraction: float) -> None:
        self.announce(self.activity, fraction)

    def report_candidates(self, candidates: tuple[Candidate, ...]) -> None:
        self.tabulated.emit(self, candidates)

    def announce(self, activity: str, fraction: float | None = None) -> None:
        """Report what the job is doing, and the share done if that is known."""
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
        """Whether every job's thread has ended."""
        return not self._running

    @property
    def newest_shown(self) -> Job | None:
        """The newest job that has an activity to show and is not cancelled."""
        seen = (job for job in reversed(self._running) if job.activity and not job.cancelled)
        return next(seen, None)

    def start(self, job: Job, then: Callable[[Any], None] | None = None) -> Job:
        """Start a job. `then` gets the outcome on the window's thread, unless it is cancelled."""
        if not self._closed:
            self._running[job] = then
            job.progressed.connect(self.changed)
            job.succeeded.connect(self._deliver)
            job.failed.connect(self._report)
            job.finished.connect(self._remove_finished)
            job.start()
            self.changed.emit()
        return job

    def close(self) -> None:
        """Cancel every job, wait for them, and start no more."""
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

    def _remove_finished(self) -> None:
        job = self.sender()
        if isinstance(job, Job) and job in self._running:
            job.wait()
            del self._running[job]
            self.changed.emit()


class LatestJob:
    """Runs a widget's background work. A new job cancels the last, as does deleting `owner`."""

    def __init__(self, jobs: Jobs, owner: QObject) -> None:
        self._jobs = jobs
        self._job: Job | None = None
        owner.destroyed.connect(lambda: self.cancel())

    def start(self, work: Callable[[Job], Any], then: Callable[[Any], None]) -> None:
        """Cancel the last job and run `work`. `then` gets its outcome on the window's thread."""
        self.cancel()
        self._job = self._jobs.start(Job("", work), then)

    def cancel(self) -> None:
        """Cancel the job, if there is one."""
        if self._job:
            self._job.cancel()
        self._job = None
