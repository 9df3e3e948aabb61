"""The list of clusters, in which each is named and coloured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, qGray
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate

from gmmstudio.analysis.summaries.profiles import STEADINESS
from gmmstudio.drawing.charts.shaded_tables import Header
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.drawing.theme import DARK, LIGHT, Theme
from gmmstudio.engine.clusters.steadiness import STEADY
from gmmstudio.gui.widgets.builders import ALIGN_RIGHT, CHOOSING, paint_focus, paint_text, plain_tip

_HEIGHT, _INDENT, _MOST_IN_VIEW = 42, 30, 7  # pixels, pixels and entries
_LONGEST_NAME = 80  # characters


@dataclass(frozen=True)
class Entry:
    """The text and colour of one cluster in the list."""

    head: Header
    size: str
    traits: str
    steadiness: float = math.nan
    editable: bool = True


class ClusterList(QListWidget):
    """Lists the clusters. Each signal carries the row of the one acted on."""

    renamed = Signal(int, str)
    dot_clicked = Signal(int)
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.theme = LIGHT
        self.setObjectName("cluster_list")
        self.setAccessibleName("Clusters")
        self.setAccessibleDescription("Enter selects the cluster's rows, and F2 renames it.")
        self.clicked.connect(lambda index: self.chosen.emit(index.row()))
        self.setMouseTracking(True)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Delegate(self))

    def display(self, entries: Sequence[Entry], theme: Theme) -> None:
        """Show the entries, keeping the current row."""
        self.entries, self.theme = entries, theme
        while self.count() > len(entries):
            self.takeItem(self.count() - 1)
        for i, entry in enumerate(entries):
            item = self.item(i) or QListWidgetItem(self)
            item.setText(entry.head.text)
            steady = f"\n{_steady(entry)}: {STEADINESS}" * bool(_steady(entry))
            item.setToolTip(plain_tip(f"{entry.head.text}: {entry.size}\n{entry.traits}{steady}"))
            editable = Qt.ItemFlag.ItemIsEditable
            item.setFlags(item.flags() | editable if entry.editable else item.flags() & ~editable)
        self.setFixedHeight(_HEIGHT * min(len(entries), _MOST_IN_VIEW))
        self.viewport().update()

    @property
    def selected_rows(self) -> list[int]:
        """The entries that are selected, in order."""
        return sorted(index.row() for index in self.selectedIndexes())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in CHOOSING and self.state() != self.State.EditingState:
            self.chosen.emit(self.currentRow())
        elif event.key() == Qt.Key.Key_F2:  # on macOS, Qt would edit only with Enter
            self.edit(self.currentIndex(), self.EditTrigger.EditKeyPressed, event)
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        if row >= 0 and event.position().x() < _INDENT and self.entries[row].editable:
            self.dot_clicked.emit(row)
        else:
            super().mouseReleaseEvent(event)


def _steady(entry: Entry) -> str:
    return "" if math.isnan(entry.steadiness) else f"{entry.steadiness:.0%} steady"


def _legible_on(fill: str) -> str:
    pale = qGray(QColor(fill).rgb()) > 150  # of 255; on anything lighter, white is hard to read
    return DARK.window if pale else LIGHT.background


class _Delegate(QStyledItemDelegate):
    def __init__(self, cluster_list: ClusterList) -> None:
        super().__init__(cluster_list)
        self._cluster_list = cluster_list

    def sizeHint(self, _option: Any, _index: Any) -> QSize:
        return QSize(100, _HEIGHT)

    def createEditor(self, parent: Any, _option: Any, _index: Any) -> QLineEdit:
        return QLineEdit(parent, maxLength=_LONGEST_NAME)

    def updateEditorGeometry(self, editor: Any, option: Any, _index: Any) -> None:
        editor.setGeometry(option.rect.adjusted(_INDENT - 3, 3, -2, -3))

    def setModelData(self, editor: Any, _model: Any, index: Any) -> None:
        if (name := editor.text().strip()) != index.data():
            self._cluster_list.renamed.emit(index.row(), name)

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        cluster_list, box = self._cluster_list, option.rect
        entry, theme = cluster_list.entries[index.row()], cluster_list.theme
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(1 if cluster_list.isEnabled() else 0.45)
        painter.setPen(Qt.PenStyle.NoPen)
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.setBrush(colour(theme.hover, 0.7))
            painter.drawRoundedRect(box, 6, 6)
        if option.state & QStyle.StateFlag.State_HasFocus:
            paint_focus(painter, box, theme)
        painter.setBrush(colour(entry.head.colour))
        painter.drawEllipse(QPointF(box.x() + 14, box.y() + _HEIGHT / 2), 10, 10)

        dot, head = QRect(box.x(), box.y(), 28, _HEIGHT), entry.head
        painter.setFont(sized(option.font, 11, True))
        paint_text(painter, dot, head.brief, _legible_on(head.colour), Qt.AlignmentFlag.AlignCenter)
        line = QRect(box.x() + _INDENT, box.y() + 3, box.width() - _INDENT - 4, 19)
        painter.setFont(sized(option.font, 11, False))
        below, shade = (
            line.translated(0, 17),
            theme.danger if entry.steadiness < STEADY else theme.muted,
        )
        taken = paint_text(painter, below, _steady(entry), shade, ALIGN_RIGHT)
        paint_text(painter, below.adjusted(0, 0, -taken - 6, 0), entry.traits, theme.muted)
        painter.setFont(sized(option.font, 12, False))
        taken = paint_text(painter, line, entry.size, theme.muted, ALIGN_RIGHT)
        painter.setFont(sized(option.font, 13, True))
        paint_text(painter, line.adjusted(0, 0, -taken - 6, 0), head.text, theme.foreground)
        painter.restore()
