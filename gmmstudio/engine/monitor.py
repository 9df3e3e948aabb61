"""How a long job reports to whoever started it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gmmstudio.engine.model_table import Cell
    from gmmstudio.engine.step import Step


class Monitor:
    """Ignores everything. A subclass may raise `Cancelled` from any method, on any thread."""

    def check(self) -> None:
        """Called every few milliseconds."""

    def advance(self, fraction: float) -> None:
        """Called with the share of the job that is done."""

    def lead(self, step: Step) -> None:
        """Called with each fit that is the best so far."""

    def tabulate(self, cells: tuple[Cell, ...]) -> None:
        """Called with all the models compared so far, whenever they change."""


class Unheard(Monitor):
    """For a part of a job: it can be cancelled, but its progress is not the job's."""

    def __init__(self, job: Monitor) -> None:
        self._job = job

    def check(self) -> None:
        self._job.check()


SILENT = Monitor()
