"""Gives every table and chart its commands to copy and to save."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPicture
from PySide6.QtWidgets import QGraphicsView, QMenu, QToolButton, QWidget

from gmmstudio.drawing.charts.shaded_tables import ShadedTable
from gmmstudio.drawing.export.charts import curve_figure
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.export.tables import cells_of
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.gui.commands.exporter import Exporter
from gmmstudio.gui.widgets.builders import styled
from gmmstudio.gui.widgets.icons import icon
from gmmstudio.gui.workbench.chart_view import ChartView
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView

_SIDE = 22  # pixels, of the button


class ShareButton(QToolButton):
    """Opens a widget's own actions. It shows in a corner while the pointer is on the widget."""

    def __init__(self, owner: QWidget, at_left: bool) -> None:
        super().__init__(owner, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        styled(self, "corner", "Copy or save; a right click does the same")
        self._owner, self._at_left = owner, at_left
        self.setAccessibleName("Copy or save")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setIcon(icon("share", LIGHT.unfitted))
        self.setFixedSize(_SIDE, _SIDE)
        self.setMenu(menu := QMenu(self))
        menu.addActions(owner.actions())
        self.hide()
        owner.installEventFilter(self)

    def eventFilter(self, _owner: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self.move(0 if self._at_left else self._owner.width() - _SIDE, 0)
            self.setVisible(event.type() == QEvent.Type.Enter or self.isDown())
        return False


def _offer(widget: QWidget, commands: Mapping[str, Callable[[], None]]) -> None:
    """The first command also takes the key that copies."""
    for text, command in commands.items():
        action = QAction(text, widget, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(command)
        widget.addAction(action)
    widget.actions()[0].setShortcuts(QKeySequence.StandardKey.Copy)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def offer_table(exporter: Exporter, widget: QWidget, table: Callable[[], ShadedTable]) -> None:
    """Let the user copy and export what a widget shows."""
    commands = {
        "Copy table": lambda: exporter.copy_cells(cells_of(table())),
        "Export table…": lambda: exporter.export_table(widget.accessibleName(), table()),
    }
    _offer(widget, commands)


def offer_chart(exporter: Exporter, widget: QWidget, figure: Callable[[], Drawing]) -> None:
    """Let the user copy and save what a widget shows."""

    def copy() -> None:
        drawing = figure()
        exporter.copy_drawing(lambda: drawing)

    commands = {"Copy figure": copy, "Save figure…": lambda: exporter.save_drawing(figure())}
    _offer(widget, commands)
    ShareButton(widget, at_left=False)


def offer_all_in(exporter: Exporter, parent: QWidget) -> None:
    """For each shaded table, and each chart against K, inside a widget."""

    def for_table(view: ShadedTableView) -> None:
        offer_table(exporter, view, lambda: view.content)
        ShareButton(view, at_left=True)

    def for_chart(view: ChartView) -> None:
        offer_chart(exporter, view, lambda: curve_figure(view.shown, view.accessibleName()))

    for table in parent.findChildren(ShadedTableView):
        for_table(table)
    for chart in parent.findChildren(ChartView):
        for_chart(chart)


def as_drawn(widget: QWidget, theme: Theme) -> Drawing:
    """A widget's present picture, recorded so that another thread can paint it at any scale."""
    picture = QPicture()
    with QPainter(picture) as painter:
        if isinstance(widget, QGraphicsView):
            QGraphicsView.render(widget, painter, widget.rect().toRectF(), widget.rect())
        else:
            widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag(0))
    return Drawing(
        widget.accessibleName(), widget.size(), lambda p, _: p.drawPicture(0, 0, picture), theme
    )
