"""The list of clusters, in which each is named and coloured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, qGray
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QWidget,
)

from gmmstudio.drawing.charts.shaded_tables import Head
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.drawing.theme import DARK, LIGHT, Theme
from gmmstudio.gui.widgets.builders import CHOOSING, paint_focus, plain_tip

_Index = QModelIndex | QPersistentModelIndex
_Align = Qt.AlignmentFlag
_HEIGHT, _INDENT, _MOST_IN_VIEW = 42, 30, 7
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Entry:
    head: Head
    size: str
    traits: str
    editable: bool = True


class ClusterList(QListWidget):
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
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Delegate(self))

    def display(self, entries: Sequence[Entry], theme: Theme) -> None:
        self.entries, self.theme = entries, theme
        while self.count() > len(entries):
            self.takeItem(self.count() - 1)
        for i, entry in enumerate(entries):
            item = self.item(i) or QListWidgetItem(self)
            item.setText(entry.head.text)
            item.setToolTip(plain_tip(f"{entry.head.text}: {entry.size}\n{entry.traits}"))
            editable = Qt.ItemFlag.ItemIsEditable
            item.setFlags(item.flags() | editable if entry.editable else item.flags() & ~editable)
        self.setFixedHeight(_HEIGHT * min(len(entries), _MOST_IN_VIEW))
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in CHOOSING and self.state() != self.State.EditingState:
            self.chosen.emit(self.currentRow())
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        if row >= 0 and event.position().x() < _INDENT and self.entries[row].editable:
            self.dot_clicked.emit(row)
        else:
            super().mouseReleaseEvent(event)


def _legible_on(fill: str) -> str:
    pale = qGray(QColor(fill).rgb()) > 150
    return DARK.window if pale else LIGHT.paper


class _Delegate(QStyledItemDelegate):
    def __init__(self, cluster_list: ClusterList) -> None:
        super().__init__(cluster_list)
        self._cluster_list = cluster_list

    def sizeHint(self, _option: Any, _index: _Index) -> QSize:
        return QSize(100, _HEIGHT)

    def createEditor(self, parent: QWidget, _option: Any, _index: _Index) -> QWidget:
        return QLineEdit(parent, maxLength=_LONGEST_NAME)

    def updateEditorGeometry(self, editor: QWidget, option: Any, _index: _Index) -> None:
        editor.setGeometry(option.rect.adjusted(_INDENT - 3, 3, -2, -3))

    def setModelData(self, editor: QWidget, _model: Any, index: _Index) -> None:
        assert isinstance(editor, QLineEdit)
        if (name := editor.text().strip()) != index.data():
            self._cluster_list.renamed.emit(index.row(), name)

    def paint(self, painter: QPainter, option: Any, index: _Index) -> None:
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

        def write(text: str, where: QRect, ink: str, size: int, bold: bool, align: _Align) -> int:
            painter.setPen(colour(ink))
            painter.setFont(sized(option.font, size, bold))
            text = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, where.width()
            )
            painter.drawText(where, align | _Align.AlignVCenter, text)
            return painter.fontMetrics().horizontalAdvance(text)

        dot = QRect(box.x(), box.y(), 28, _HEIGHT)
        write(entry.head.brief, dot, _legible_on(entry.head.colour), 11, True, _Align.AlignHCenter)
        line = QRect(box.x() + _INDENT, box.y() + 3, box.width() - _INDENT - 4, 19)
        write(entry.traits, line.translated(0, 17), theme.muted, 11, False, _Align.AlignLeft)
        taken = write(entry.size, line, theme.muted, 12, False, _Align.AlignRight)
        write(
            entry.head.text,
            line.adjusted(0, 0, -taken - 6, 0),
            theme.ink,
            13,
            True,
            _Align.AlignLeft,
        )
        painter.restore()
