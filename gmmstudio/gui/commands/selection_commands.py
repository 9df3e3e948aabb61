"""What can be done with the selected rows."""

from PySide6.QtCore import QObject

from gmmstudio.analysis.prepare.exclusion import as_ranges, excluded_rows
from gmmstudio.arrays import Integers
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.commands.exporter import Exporter
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.words import counted


class SelectionCommands(QObject):
    """Connects and enables the actions that export, exclude and restore rows."""

    def __init__(self, session: Session, actions: Actions, exporter: Exporter) -> None:
        super().__init__(session)
        self._session, self._actions, self._exporter = session, actions, exporter
        actions.export_selection.triggered.connect(lambda: exporter.export_rows(self._table_rows()))
        actions.deselect.triggered.connect(lambda: session.select(None))
        actions.exclude.triggered.connect(self._exclude)
        actions.restore.triggered.connect(lambda: self._set_excluded(""))
        for signal in (session.edited, session.scene_changed, session.jobs.changed):
            signal.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        session, actions, document = self._session, self._actions, self._session.document
        selected = session.selection is not None
        actions.export_selection.setEnabled(selected and bool(session.result) and not session.busy)
        actions.deselect.setEnabled(selected)
        actions.exclude.setEnabled(selected and document is session.history.present)
        actions.restore.setEnabled(bool(document and document.settings.data.exclude_rows))

    def _table_rows(self) -> Integers:
        fit, selection = self._session.fit, self._session.selection
        assert fit
        assert selection is not None
        return fit.dataset.usable.table_rows(selection.nonzero()[0])

    def _exclude(self) -> None:
        session, rows = self._session, self._table_rows()
        assert session.document
        table, before = session.document.table, session.document.settings.data.exclude_rows

        def joined(_: Job) -> str:
            flags = excluded_rows(before, table.n_rows)
            flags[rows] = True
            return as_ranges(flags)

        def exclude(ranges: str) -> None:
            if session.document and session.document.table is table:
                self._set_excluded(ranges)
                self._exporter.remarked.emit(f"Excluded {counted(len(rows), 'row')}.")

        session.jobs.start(Job("", joined), exclude)

    def _set_excluded(self, ranges: str) -> None:
        assert self._session.document
        self._session.change(self._session.document.with_data(exclude_rows=ranges))
