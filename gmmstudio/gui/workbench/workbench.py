"""The workbench's frame: its tabs, and when it is open."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QSplitter, QStackedWidget, QTabBar

from gmmstudio.data.table import Table
from gmmstudio.files.saved.workspaces import Workspace
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.sidebar_switch import is_narrow
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.new_table import NewTable
from gmmstudio.gui.state.resampling import Resampling
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import boxed, column
from gmmstudio.gui.workbench.choose_k import ChooseKTab
from gmmstudio.gui.workbench.clusters import ClustersTab
from gmmstudio.gui.workbench.compare import CompareTab
from gmmstudio.gui.workbench.rows import RowsTab
from gmmstudio.options.view import View

_WIDTH, _LEAST_WIDTH = 324, 300  # pixels


class Workbench(QFrame):
    """Holds the four tabs. It opens for a file if there is room, and closes for a lesson."""

    def __init__(
        self,
        session: Session,
        appearance: Appearance,
        actions: Actions,
        resampling: Resampling,
        new_table: NewTable,
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setMinimumWidth(_LEAST_WIDTH)
        self._session, self._toggle = session, actions.workbench
        self._taught: tuple[str, bool] | None = None
        self.clusters = ClustersTab(session, appearance, actions, resampling, new_table)
        self.compare = CompareTab(session, appearance)
        self.choose_k = ChooseKTab(session, appearance, actions)
        self.rows = RowsTab(session, appearance, actions)
        self.tabs = QTabBar(drawBase=False, usesScrollButtons=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setAccessibleName("Workbench")
        self.pages = QStackedWidget()
        pages = self.clusters, self.compare, self.choose_k, self.rows
        for action, page in zip(actions.tabs, pages, strict=True):
            index = self.tabs.addTab(action.iconText())
            self.tabs.setTabToolTip(index, action.toolTip())
            self.pages.addWidget(page)
            action.triggered.connect(lambda _=False, index=index: self._go_to(index))
        self.tabs.currentChanged.connect(self.pages.setCurrentIndex)
        self.setLayout(column(self.tabs, self.pages, spacing=0))
        self.hide()
        self._toggle.toggled.connect(self.setVisible)
        new_table.changed.connect(lambda: self._show_new_rows(new_table))
        self._new_table: Table | None = None
        session.opened.connect(self._open_for_files)
        session.edited.connect(self._close_for_teaching)

    def beside(self, middle: QLayout) -> QSplitter:
        """Return a splitter with `middle` at the left and this panel at the right."""
        splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        splitter.setContentsMargins(4, 8, 12, 8)
        splitter.addWidget(boxed(middle))
        splitter.addWidget(self)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([2 * _WIDTH, _WIDTH])
        return splitter

    def _go_to(self, index: int) -> None:
        self._toggle.setChecked(True)
        self.tabs.setCurrentIndex(index)
        self.tabs.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _show_new_rows(self, new_table: NewTable) -> None:
        """Once for each table, so that a refit leaves the tabs as they are."""
        if new_table.rows and new_table.rows.table is not self._new_table:
            self._new_table = new_table.rows.table
            self._toggle.setChecked(True)
            self.tabs.setCurrentIndex(0)
            self.clusters.scroller.verticalScrollBar().setValue(0)

    def _open_for_files(self, workspace: Workspace) -> None:
        table = workspace.document.table
        is_file = bool(table.path or table.dialect.separator)
        self._toggle.setChecked(is_file and not (self._teaching or is_narrow(self.window())))

    @property
    def _teaching(self) -> tuple[str, bool] | None:
        view = self._session.document.view if self._session.document else View()
        return (view.lesson, view.half_steps) if view.lesson or view.half_steps else None

    def _close_for_teaching(self) -> None:
        """Lessons and half steps use the same side of the window, and there is room for one."""
        if self._teaching not in (None, self._taught):
            self._toggle.setChecked(False)
        self._taught = self._teaching
