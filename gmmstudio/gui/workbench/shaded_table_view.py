"""Shows a `ShadedTable`. Only the cells in view are ever formatted or painted."""

import textwrap

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from gmmstudio.drawing.charts.shaded_tables import Header, ShadedTable
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.gui.widgets.builders import ARROWS, CHOOSING, paint_focus, plain_tip

_HEAD, _LINE, _TWO_LINES, _DOT, _BAR = 22, 23, 34, 13, 10  # pixels
_MEASURED = 30  # only so many rows and columns decide the widths, so that large tables are quick
_Align = Qt.AlignmentFlag


class ShadedTableView(QAbstractScrollArea):
    """A table of shaded cells that scroll under fixed row and column headers."""

    clicked = Signal(int, int)  # the column is -1 on a row's head

    def __init__(
        self,
        name: str,
        does: str = "",
        most_rows: int = 12,
        by_row: bool = False,
        brief: bool = False,
    ) -> None:
        """`does` completes "Click to …", for a table that can be clicked.

        With `brief`, rows have their short headers, as columns do.
        """
        super().__init__()
        self.content = ShadedTable((), (), lambda *_: "")
        self._theme, self._most_rows, self._by_row = LIGHT, most_rows, by_row
        self._brief = brief
        self._hint = does and f"Click to {does}"
        self.current = 0, 0  # the keyboard's cell
        self._left = self._width = self._height = self._least_left = self._least_width = 1
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleDescription(f"Move with the arrows{does and f'; Enter to {does}'}.")
        self.viewport().setAutoFillBackground(False)
        if does:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def display(self, content: ShadedTable, theme: Theme) -> None:
        """Show a table, and size the cells to its text."""
        self.content, self._theme = content, theme
        advance = QFontMetrics(sized(self.font(), 12)).horizontalAdvance
        rows, columns = content.rows[:_MEASURED], content.columns[:_MEASURED]
        texts = [content.text(i, j) for i in range(min(len(rows), 8)) for j in range(len(columns))]
        small = QFontMetrics(sized(self.font(), 10)).horizontalAdvance
        lines = [text.partition("\n") for text in texts]
        widths = [max(advance(first), small(second) - 2) for first, _, second in lines]
        widths += [advance(h.brief or h.text) + _DOT * bool(h.colour) for h in content.columns[-9:]]
        self._least_width = max(widths, default=0) + 8
        head_widths = [advance(self._row_text(head)) + _DOT * bool(head.colour) for head in rows]
        self._least_left = max(head_widths, default=0) + 6
        self._height = _TWO_LINES if any("\n" in text for text in texts) else _LINE
        self.current = self._within(*self.current)
        self._lay_out()

    def _row_text(self, head: Header) -> str:
        return (self._brief and head.brief) or head.text

    def cell_rect(self, row: int, column: int) -> QRect:
        """Return a cell's rectangle in the viewport."""
        x = self._left + column * self._width - self.horizontalScrollBar().value()
        y = _HEAD + row * self._height - self.verticalScrollBar().value()
        return QRect(x, y, self._width, self._height)

    def _lay_out(self) -> None:
        n_rows, n_columns = len(self.content.rows), max(len(self.content.columns), 1)
        in_view = min(n_rows, self._most_rows)
        room = self.width() - _BAR * (in_view < n_rows)
        spare = room - n_columns * self._least_width
        self._left = min(self._least_left, spare if spare >= room // 4 else room // 3)
        self._width = max((room - self._left) // n_columns, self._least_width)
        hidden = max(self._left + n_columns * self._width - room, 0)
        for bar, most, page in (
            (self.horizontalScrollBar(), hidden, room - self._left),
            (self.verticalScrollBar(), (n_rows - in_view) * self._height, in_view * self._height),
        ):
            bar.setRange(0, most)
            bar.setPageStep(page)
            bar.setSingleStep(_LINE)
        self.setFixedHeight(_HEAD + in_view * self._height + _BAR * bool(hidden))
        self.viewport().update()

    def _cell_at(self, point: QPoint) -> tuple[int, int] | None:
        """Return (row, column), with -1 for a header, or None outside the table."""
        offset = point - self.cell_rect(0, 0).topLeft()
        row = offset.y() // self._height if point.y() >= _HEAD else -1
        column = offset.x() // self._width if point.x() >= self._left else -1
        inside = row < len(self.content.rows) and column < len(self.content.columns)
        return (row, column) if inside else None

    def _within(self, row: int, column: int) -> tuple[int, int]:
        rows, columns = len(self.content.rows), 1 if self._by_row else len(self.content.columns)
        return max(min(row, rows - 1), 0), max(min(column, columns - 1), 0)

    def _go_to(self, row: int, column: int) -> None:
        self.current = self._within(row, column)
        cell, frame = self.cell_rect(*self.current), self.viewport().rect()
        for bar, before, beyond in (
            (self.horizontalScrollBar(), cell.left() - self._left, cell.right() - frame.right()),
            (self.verticalScrollBar(), cell.top() - _HEAD, cell.bottom() - frame.bottom()),
        ):
            bar.setValue(bar.value() + min(before, max(beyond, 0)))
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, column = self.current
        jumps: dict[int, tuple[int, int]] = {
            Qt.Key.Key_PageUp: (0, -self._most_rows),
            Qt.Key.Key_PageDown: (0, self._most_rows),
            Qt.Key.Key_Home: (0, -row),
            Qt.Key.Key_End: (0, len(self.content.rows)),
        }
        if move := (ARROWS | jumps).get(event.key()):
            self._go_to(row + move[1], column + move[0])
        elif event.key() in CHOOSING and self.content.rows:
            self.clicked.emit(row, column)
        else:
            event.ignore()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._lay_out()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position().toPoint())
        if cell and cell[0] >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*cell)

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().viewportEvent(event)
        row, column = self._cell_at(event.pos()) or (-1, -1)
        places = (self.content.rows, row), (self.content.columns, column)
        heads = [each[i].text for each, i in places if i >= 0]
        text = ", ".join(heads)
        if len(heads) == 2:
            text += ": " + self.content.text(row, column).replace("\n", " ") + f"\n{self._hint}"
        elif meaning := "".join(each[i].meaning for each, i in places if i >= 0):
            text += f": {meaning}"
        QToolTip.showText(event.globalPos(), text and plain_tip(text.strip()), self)
        return True

    def paintEvent(self, _event: QPaintEvent) -> None:
        content, frame, first = self.content, self.viewport().rect(), self.cell_rect(0, 0)
        rows = range(len(content.rows))[(_HEAD - first.y()) // self._height :]
        rows = rows[: self._most_rows + 1]
        columns = range(len(content.columns))[(self._left - first.x()) // self._width :]
        columns = columns[: frame.width() // self._width + 2]
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            painter.setFont(sized(self.font(), 12))
            painter.setClipRect(frame.adjusted(self._left, 0, 0, 0))
            for j in columns:
                head = content.columns[j]
                box = QRect(self.cell_rect(0, j).x(), 0, self._width, _HEAD)
                self._paint_head(painter, Header(head.brief or head.text, head.colour), box, True)
            painter.setClipRect(frame.adjusted(0, _HEAD, 0, 0))
            for i in rows:
                box = QRect(0, self.cell_rect(i, 0).y(), self._left - 4, self._height)
                self._paint_row_head(painter, i, box)
            painter.setClipRect(frame.adjusted(self._left, _HEAD, 0, 0))
            for i in rows:
                for j in columns:
                    self._paint_cell(painter, i, j)
            if self.hasFocus():
                cell = self.cell_rect(*self.current)
                cell.setWidth(self._width * (len(content.columns) if self._by_row else 1))
                paint_focus(painter, cell, self._theme)

    def _paint_head(self, painter: QPainter, head: Header, box: QRect, centred: bool) -> None:
        metrics, dot = painter.fontMetrics(), _DOT * bool(head.colour)
        text = " ".join(head.text.split())
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, box.width() - dot)
        indent = (box.width() - dot - metrics.horizontalAdvance(text)) // 2 * centred
        if dot:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(head.colour))
            painter.drawEllipse(QPointF(box.x() + indent + 4.5, QRectF(box).center().y()), 4, 4)
        painter.setPen(colour(self._theme.muted if centred else self._theme.foreground))
        painter.drawText(box.adjusted(indent + dot, 0, 0, 0), _Align.AlignVCenter, text)

    def _paint_row_head(self, painter: QPainter, row: int, box: QRect) -> None:
        """A long name takes both lines, where rows have two."""
        head, bars = self.content.rows[row], self.content.bars
        text, metrics = self._row_text(head), painter.fontMetrics()
        letters = max(box.width() // metrics.averageCharWidth(), 1)
        wraps = self._height == _TWO_LINES and metrics.horizontalAdvance(text) > box.width()
        wrapped = textwrap.fill(text.replace("_", "_ "), letters, break_long_words=False)
        first, _, rest = wrapped.replace("_ ", "_").partition("\n")
        lines = {-8: first, 4: rest} if wraps and rest else {-2 * bool(bars): text}
        for shift, line in lines.items():
            self._paint_head(painter, Header(line, head.colour), box.translated(0, shift), False)
        if bars:
            whole = QRectF(0, box.center().y() + max(lines) + 10, min(box.width(), 64), 2)
            painter.fillRect(whole, colour(self._theme.line))
            whole.setWidth(bars[1][row] * whole.width())
            painter.fillRect(whole, colour(self._theme.unfitted))

    def _paint_cell(self, painter: QPainter, row: int, column: int) -> None:
        box = QRectF(self.cell_rect(row, column)).adjusted(1, 1, -1, -1)
        text, _, second_line = self.content.text(row, column).partition("\n")
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(self.content.fill(row, column, self._theme)))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(colour(self._theme.foreground))
        painter.setFont(sized(self.font(), 12))
        painter.drawText(box.adjusted(0, 0, 0, -13 * bool(second_line)), _Align.AlignCenter, text)
        if second_line:
            painter.setPen(colour(self._theme.foreground, 0.72))
            painter.setFont(sized(self.font(), 10))
            painter.drawText(box.adjusted(0, 15, 0, 0), _Align.AlignCenter, second_line)
