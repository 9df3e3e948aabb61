"""How a long job reports to whoever started it."""

from typing import Any


class Monitor:
    """Ignores everything. A subclass may raise `Cancelled` from any method, on any thread."""

    def check(self) -> None:
        """Called every few milliseconds."""

    def advance(self, fraction: float, best: Any = None) -> None:
        """Called with the share of the job that is done, and the best fit so far if it is new."""


SILENT = Monitor()
