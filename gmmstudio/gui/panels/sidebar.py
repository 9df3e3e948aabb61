"""The column of controls at the left."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QToolButton, QWidget

from gmmstudio.drawing.theme import LIGHT
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.advanced import AdvancedPanel
from gmmstudio.gui.panels.columns import ColumnsPanel
from gmmstudio.gui.panels.model import ModelPanel
from gmmstudio.gui.panels.recipe import RecipePanel
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import (
    Line,
    boxed,
    column,
    label,
    push_button,
    row,
    scrolling,
    styled,
    tab_only,
    tool_button,
)
from gmmstudio.gui.widgets.icons import icon
from gmmstudio.words import counted

_ROOM_FOR_ALL = 480  # pixels; a shorter sidebar keeps its room for the model's controls


class Sidebar(QWidget):
    """Stacks the data and model panels above the editing tools."""

    def __init__(
        self, session: Session, actions: Actions, examples: QMenu, appearance: Appearance
    ) -> None:
        super().__init__()
        self._session = session
        self.name, self.extent = Line("title"), Line("muted")
        self.reread = tool_button(actions.reread, "link")
        actions.reread.setIconText("Preview")
        self.examples = styled(QPushButton("Examples"), tip="Generated and real data to try")
        tab_only(self.examples).setMenu(examples)
        self.recipe, self.columns = RecipePanel(session, actions), ColumnsPanel(session, appearance)
        self.model, self.advanced = ModelPanel(session, actions), AdvancedPanel(session)
        self.fold = styled(QToolButton(), "fold")
        self.fold.setCheckable(True)
        self.fold.setText("Advanced")
        self.fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.fold.toggled.connect(self._unfold)
        self._unfold(False)

        settings = column(
            heading := label("DATA", "heading"),
            row(push_button(actions.open, "Open…"), self.examples),
            column(2, self.name, row(self.extent, None, self.reread), spacing=0),
            self.recipe,
            (self.columns, 100),
            10,
            label("MODEL", "heading"),
            self.model,
            self.fold,
            self.advanced,
            None,
            spacing=8,
            margins=(14, 14, 10, 0),
        )
        self._scroller = scrolling(boxed(settings))
        rule = styled(QFrame(self), "rule")
        rule.hide()
        bar = self._scroller.verticalScrollBar()
        bar.rangeChanged.connect(lambda _least, most: rule.setVisible(most > 0))
        buttons = map(tool_button, actions.tools[:-1])
        tools = row(label("HANDS ON", "heading"), None, *buttons, spacing=1)
        lessons = push_button(actions.lessons, "Lessons…")
        teaching = boxed(row(lessons, push_button(actions.half_steps, "Half steps")))
        self._dispensable = heading, teaching  # the Learn menu has both buttons
        footing = column(tools, teaching, spacing=8, margins=(14, 6, 10, 10))
        self.setLayout(column(self._scroller, rule, footing, spacing=0))
        self.setFixedWidth(246)
        self.reread.hide()
        session.edited.connect(self._describe)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        for part in self._dispensable:
            part.setVisible(self.height() >= _ROOM_FOR_ALL)

    def _unfold(self, wanted: bool) -> None:
        self.advanced.setVisible(wanted)
        self.fold.setIcon(icon("down" if wanted else "forward", LIGHT.unfitted))
        if wanted:  # once the layout has made room for it
            bar = self._scroller.verticalScrollBar()
            QTimer.singleShot(0, self, lambda: bar.setValue(self.fold.y()))

    def _describe(self) -> None:
        if document := self._session.document:
            table = document.table
            self.name.setText(table.name)
            size = f"{counted(table.n_rows, 'row')} × {counted(len(table.columns), 'column')}"
            if document.recipe:
                self.extent.setText("Generated data")
            else:
                self.extent.setText(size, brief=f"{table.n_rows:,} × {len(table.columns):,}")
            self.reread.setVisible(table.path is not None)
