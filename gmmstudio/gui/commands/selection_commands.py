"""What can be done with the selected rows."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QWidget

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.labelling import with_class
from gmmstudio.analysis.prepare.row_ranges import as_ranges, excluded_rows
from gmmstudio.arrays import Integers
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.commands.exporter import Exporter
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.words import counted


class SelectionCommands(QObject):
    """Connects and enables the actions that export, label, exclude and restore rows."""

    def __init__(self, session: Session, actions: Actions, exporter: Exporter) -> None:
        super().__init__(session)
        self._session, self._actions, self._exporter = session, actions, exporter
        actions.export_selection.triggered.connect(lambda: exporter.export_rows(self._table_rows()))
        actions.deselect.triggered.connect(lambda: session.select(None))
        actions.label_rows.triggered.connect(self._ask_for_class)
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
        for action in (actions.exclude, actions.label_rows):
            action.setEnabled(selected and document is session.history.present)
        actions.restore.setEnabled(bool(document and document.settings.data.exclude_rows))

    def _table_rows(self) -> Integers:
        fit, selection = self._session.fit, self._session.selection
        assert fit
        assert selection is not None
        return fit.dataset.usable.table_rows(selection.nonzero()[0])

    def _ask_for_class(self) -> None:
        session, rows, window = self._session, self._table_rows(), self._actions.label_rows.parent()
        assert isinstance(window, QWidget)
        assert session.fit
        dataset = session.fit.dataset
        prompt = f"The class of {counted(len(rows), 'row')}. EM infers that of the other rows."
        prompt += "\nLeave it blank to take a label back." * bool(dataset.settings.known_rows)
        names = [f"Class {len(dataset.known_names) + 1}", *dataset.known_names]
        name, accepted = QInputDialog.getItem(window, "Label rows", prompt, names)
        if not (accepted and (document := session.document)) or document.table is not dataset.table:
            return

        def change(labelled: Document) -> None:
            if session.document is document:
                session.change(labelled)

        work = partial(with_class, document, dataset, rows, " ".join(name.split()))
        session.jobs.start(Job("", lambda _: work()), change)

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
