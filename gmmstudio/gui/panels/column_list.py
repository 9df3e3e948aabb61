"""The list of a table's columns, each drawn with its role, missing codes and histogram."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gmmstudio.analysis.document.column_choices import ColumnSummary
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.widgets.builders import ENTER, paint_text
from gmmstudio.options.table_options import Role

ROLE_NAMES = {
    Role.MEASUREMENT: "Measurement",
    Role.CATEGORY: "Category",
    Role.CATEGORICAL: "Fitted category",
    Role.KNOWN: "Partly known",
    Role.LABEL: "True classes",
    Role.IDENTIFIER: "Identifier",
    Role.WEIGHT: "Weight",
    Role.IGNORED: "Ignored",
}
HAS_CODES = Qt.ItemDataRole.UserRole  # whether an item needs a third line
ROW_HEIGHT = 40  # pixels

_INDENT, _LINE, _SMALL_TEXT = 24, 18, 11  # pixels
_HISTOGRAM = QSize(44, 14)  # pixels
_CODES_CAPTION = "Missing"


def written_code(code: float) -> str:
    """Format a missing-value code, with a true minus sign."""
    return f"{code:.12g}".replace("-", "−")


class ColumnList(QListWidget):
    """A tick fits a column, a click on a code switches it, and any other click opens its menu."""

    menu_wanted = Signal(int, QPoint)
    code_clicked = Signal(int, float)

    def __init__(self, summary: Callable[[int], ColumnSummary], appearance: Appearance) -> None:
        super().__init__()
        self.summary, self.appearance = summary, appearance
        self.setAccessibleName("Columns")
        self.setAccessibleDescription("Space fits a column or not; Enter sets its role and codes.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setItemDelegate(_Delegate(self))

    def code_boxes(self, row: int) -> dict[float, QRect]:
        """Return the rectangle in which each of a row's missing-value codes is drawn."""
        metrics = QFontMetrics(sized(self.font(), _SMALL_TEXT))
        box = self.visualItemRect(self.item(row))
        left, boxes = box.left() + _INDENT + metrics.horizontalAdvance(_CODES_CAPTION) + 6, {}
        for code in self.summary(row).codes:
            width = metrics.horizontalAdvance(written_code(code)) + 12
            boxes[code] = QRect(left, box.top() + 2 * _LINE + 3, width, _LINE - 2)
            left += width + 3
        return boxes

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        super().mouseReleaseEvent(event)
        if not (item := self.itemAt(point)) or event.button() != Qt.MouseButton.LeftButton:
            return
        row, offset = self.row(item), point - self.visualItemRect(item).topLeft()
        hit = [code for code, box in self.code_boxes(row).items() if box.contains(point)]
        if hit:
            self.code_clicked.emit(row, hit[0])
        elif offset.x() >= _INDENT:
            self._open_menu(row)
        elif item.flags() & Qt.ItemFlag.ItemIsUserCheckable:
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)

    def contextMenuEvent(self, _event: QContextMenuEvent) -> None:
        self._open_menu(self.currentRow())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._open_menu(self.currentRow())
        else:
            super().keyPressEvent(event)

    def _open_menu(self, row: int) -> None:
        if row >= 0:
            corner = self.visualItemRect(self.item(row)).topLeft() + QPoint(_INDENT, ROW_HEIGHT)
            self.menu_wanted.emit(row, self.viewport().mapToGlobal(corner))


class _Delegate(QStyledItemDelegate):
    def __init__(self, columns: ColumnList) -> None:
        super().__init__(columns)
        self._columns = columns

    def sizeHint(self, _option: Any, index: Any) -> QSize:
        return QSize(100, ROW_HEIGHT + _LINE * bool(index.data(HAS_CODES)))

    def editorEvent(self, event: QEvent, model: Any, option: Any, index: Any) -> bool:
        """The list takes the clicks, since the tick is not where Qt would draw it."""
        is_key = event.type() == QEvent.Type.KeyPress
        return is_key and super().editorEvent(event, model, option, index)

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        columns, theme = self._columns, self._columns.appearance.theme
        summary, box = columns.summary(index.row()), option.rect
        fitted = summary.role in (Role.MEASUREMENT, Role.CATEGORICAL)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(theme.hover))
            painter.drawRoundedRect(box, 4, 4)
        self._paint_tick(painter, option, index)

        line = QRect(box.left() + _INDENT, box.top() + 2, box.width() - _INDENT - 4, _LINE)
        self._paint_histogram(painter, summary, line, theme.accent if fitted else theme.unfitted)
        name_box = line.adjusted(0, 0, -_HISTOGRAM.width() - 6, 0)
        elide = Qt.TextElideMode.ElideMiddle
        name = painter.fontMetrics().elidedText(index.data(), elide, name_box.width())
        paint_text(painter, name_box, name, theme.foreground)

        painter.setFont(sized(painter.font(), _SMALL_TEXT))
        line.translate(0, _LINE - 1)
        role = f"{ROLE_NAMES[summary.role]} ▾ "
        paint_text(painter, line, role, theme.accent)
        rest = line.adjusted(painter.fontMetrics().horizontalAdvance(role), 0, 0, 0)
        paint_text(painter, rest, summary.reason, theme.muted)
        if index.data(HAS_CODES):
            paint_text(painter, line.translated(0, _LINE + 1), _CODES_CAPTION, theme.muted)
            self._paint_codes(painter, summary, index.row())
        painter.restore()

    def _paint_tick(self, painter: QPainter, option: Any, index: Any) -> None:
        if (state := index.data(Qt.ItemDataRole.CheckStateRole)) is None:
            return
        tick: Any = QStyleOptionViewItem(option)
        tick.rect = QRect(option.rect.left() + 3, option.rect.top() + 4, 15, 15)
        ticked = Qt.CheckState(state) == Qt.CheckState.Checked
        tick.state |= QStyle.StateFlag.State_On if ticked else QStyle.StateFlag.State_Off
        element = QStyle.PrimitiveElement.PE_IndicatorItemViewItemCheck
        self._columns.style().drawPrimitive(element, tick, painter, self._columns)

    def _paint_histogram(
        self, painter: QPainter, summary: ColumnSummary, line: QRect, hex_colour: str
    ) -> None:
        left, bottom = line.right() - _HISTOGRAM.width(), line.bottom() - 1
        step = _HISTOGRAM.width() / max(len(summary.histogram), 1)
        for bar, share in enumerate(summary.histogram.tolist()):
            height = max(share * _HISTOGRAM.height(), 1.0 * (share > 0))
            area = QRectF(left + bar * step, bottom - height, step - 0.8, height)
            painter.fillRect(area, colour(hex_colour, 0.7))

    def _paint_codes(self, painter: QPainter, summary: ColumnSummary, row: int) -> None:
        """A filled code is read as missing. A dashed one is a number until it is clicked."""
        theme = self._columns.appearance.theme
        for code, box in self._columns.code_boxes(row).items():
            missing = summary.codes[code]
            style = Qt.PenStyle.NoPen if missing else Qt.PenStyle.DashLine
            painter.setPen(QPen(colour(theme.muted), 1, style))
            painter.setBrush(colour(theme.accent) if missing else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
            painter.setPen(colour(theme.on_accent if missing else theme.foreground))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, written_code(code))
