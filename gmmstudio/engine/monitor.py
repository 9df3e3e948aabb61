"""How a long job reports to whoever started it."""

from gmmstudio.engine.model.results import Candidate, Step


class Monitor:
    """Ignores everything. A subclass may raise `Cancelled` from any method, on any thread."""

    def check(self) -> None:
        """Called every few milliseconds."""

    def advance(self, fraction: float) -> None:
        """Called with the share of the job that is done."""

    def report_best(self, step: Step) -> None:
        """Called with each fit that is the best so far."""

    def report_candidates(self, candidates: tuple[Candidate, ...]) -> None:
        """Called with all the models compared so far, whenever they change."""


class CancelOnly(Monitor):
    """For a part of a job: it can be cancelled, but its progress is not the job's."""

    def __init__(self, job: Monitor) -> None:
        self._job = job

    def check(self) -> None:
        """Let the whole job raise `Cancelled`."""
        self._job.check()


class Part(CancelOnly):
    """For a part of a job, which takes its progress from one share to another."""

    def __init__(self, job: Monitor, first: float, last: float) -> None:
        super().__init__(job)
        self._first, self._last = first, last

    def advance(self, fraction: float) -> None:
        """Report the share of the whole job."""
        self._job.advance(self._first + fraction * (self._last - self._first))


SILENT = Monitor()
