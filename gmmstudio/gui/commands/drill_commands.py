"""Drilling down into the selected rows, and moving between the fits that it makes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.drilling import drilled, left, moved_to, without_level
from gmmstudio.analysis.fit.gates import ALL_ROWS, SEPARATOR, lineage, path_of
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.words import shortened


class DrillCommands(QObject):
    """Connects the actions that go down and back up. `menu` lists every level."""

    def __init__(self, session: Session, actions: Actions, menu: QMenu) -> None:
        super().__init__(session)
        self._session, self._actions, self._menu = session, actions, menu
        actions.drill.triggered.connect(self._drill)
        actions.drill_back.triggered.connect(lambda: self._go_to(self._parent))
        menu.aboutToShow.connect(self._fill_menu)
        for signal in (session.edited, session.scene_changed, session.jobs.changed):
            signal.connect(self._enable)
        self._enable()

    @property
    def _parent(self) -> str | None:
        """The rows of the level that the one on show came from."""
        document = self._session.document
        steps = lineage(document.gates, document.settings.data.rows) if document else []
        return steps[-1].parent if steps else None

    def _enable(self) -> None:
        session = self._session
        finished = bool(session.result) and not session.busy
        self._actions.drill.setEnabled(finished and session.selection is not None)
        self._actions.drill_back.setEnabled(self._parent is not None)

    def _fill_menu(self) -> None:
        self._menu.clear()
        if not (document := self._session.document):
            return
        paths = {gate.rows: path_of(document.gates, gate.rows) for gate in document.gates}
        for rows, path in sorted(paths.items(), key=lambda pair: pair[1]):
            text = shortened(SEPARATOR.join(path) or ALL_ROWS, 90).replace("&", "&&")
            action = self._menu.addAction(text, partial(self._go_to, rows))
            action.setCheckable(True)
            action.setChecked(rows == document.settings.data.rows)
        self._menu.addSeparator()
        discard = self._menu.addAction("Discard this fit", partial(self._change, without_level))
        discard.setEnabled(self._parent is not None)

    def _drill(self) -> None:
        result, chosen = self._session.result, self._session.selection
        assert result
        assert chosen is not None
        self._change(partial(drilled, result=result, names=self._names, chosen=chosen))

    def _go_to(self, rows: str | None) -> None:
        result, names = None if self._session.busy else self._session.result, self._names
        if rows is not None:
            self._change(lambda document: moved_to(left(document, result, names), rows))

    @property
    def _names(self) -> list[str]:
        return [style.name for style in self._session.styles]

    def _change(self, change: Callable[[Document], Document]) -> None:
        """On a worker, since listing a million rows takes a moment."""
        session, document = self._session, self._session.document
        assert document
        session.jobs.start(
            Job("", lambda _: change(document)),
            lambda changed: session.change(changed) if session.document is document else None,
        )
