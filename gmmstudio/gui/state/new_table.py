"""Another table, whose rows are scored by whatever fit is on show."""

from PySide6.QtCore import QObject, Signal

from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.result import Result
from gmmstudio.data.table import Table
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job


class NewTable(QObject):
    """Holds the other table, and scores it again after each fit."""

    changed = Signal()
    scored = Signal(object)  # the notices about it

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._table: Table | None = None
        self._found: tuple[Result, NewRows] | None = None
        self._job: Job | None = None
        session.ended.connect(self._score)
        session.opened.connect(lambda: self.show(None))

    @property
    def rows(self) -> NewRows | None:
        """The table's rows under the result on show, once they have been scored."""
        return self._found[1] if self._found and self._found[0] is self._session.result else None

    def show(self, table: Table | None) -> None:
        """Score a table or, with None, put the last one away."""
        self._table, self._found = table, None
        self._score()
        self.changed.emit()

    def _score(self) -> None:
        result, table = self._session.result, self._table
        if self._job:
            self._job.cancel()
        if not (result and table):
            return

        def keep(rows: NewRows) -> None:
            self._found = result, rows
            self.scored.emit(rows.notices)
            self.changed.emit()

        self._job = Job(f"Scoring {table.name}", lambda _: NewRows.of(result.model, table))
        self._job.failed.connect(self._drop)
        self._session.jobs.start(self._job, keep)

    def _drop(self, job: Job) -> None:
        """A table that the model cannot score is refused once, and not after every fit."""
        if job is self._job:
            self._table = None
