"""The table of rows. Qt's own selection would visit every row, so the session's is used."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from gmmstudio.analysis.summaries.listing import Field, Listing
from gmmstudio.arrays import Integers
from gmmstudio.gui.widgets.builders import ENTER, paint_focus
from gmmstudio.gui.workbench.row_model import RowModel
from gmmstudio.words import shortened

_Modifier = Qt.KeyboardModifier
_MEASURED_COLUMNS = 40  # the rest keep the default width, so that a wide table opens quickly


class RowTable(QTableView):
    """A view of a `RowModel` that emits `picked` with a mask (N,) of the rows selected."""

    picked = Signal(object)  # flags for the dataset's rows, or None

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.rows = RowModel(self)
        self._anchor = 0
        self.setModel(self.rows)
        self.setObjectName("rows")
        self.setAccessibleName("Rows")
        self.setAccessibleDescription("Shift extends the selection; Enter sorts by this column.")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(23)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)

    def fit_columns(self) -> None:
        """Size the columns from their headers and four sample rows."""
        model, advance = self.rows, self.fontMetrics().horizontalAdvance
        assert model.listing
        n = model.listing.result.dataset.rows.n
        for j, name in enumerate(model.listing.columns[:_MEASURED_COLUMNS]):
            cells = max(advance(model.text(row, j)) for row in (0, n // 3, n // 2, n - 1))
            cells += 16 * (name is Field.CLUSTER)
            self.setColumnWidth(j, min(max(cells + 12, advance(shortened(name, 24)) + 24), 180))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._pick(self.rowAt(round(event.position().y())), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.currentIndex().row()
        super().mouseMoveEvent(event)
        if (row := self.currentIndex().row()) != before:
            self._pick(row, event.modifiers() | _Modifier.ShiftModifier)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self._anchor = 0
            self._pick(len(self.rows.order) - 1, _Modifier.ShiftModifier)
        elif event.key() == Qt.Key.Key_Escape and self.rows.selection is not None:
            self.picked.emit(None)
        elif event.key() in ENTER:
            self._sort_by(max(self.currentIndex().column(), 0))
        elif event.key() == Qt.Key.Key_Space:
            self._pick(before, _Modifier.ControlModifier)
        else:
            super().keyPressEvent(event)
            held = event.modifiers() & ~_Modifier.KeypadModifier  # which macOS sets for the arrows
            passing = held == _Modifier.ControlModifier  # on the way to another row
            if (row := self.currentIndex().row()) != before and not passing:
                self._pick(row, held)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and self.currentIndex().isValid():
            with QPainter(self.viewport()) as painter:
                paint_focus(painter, self.visualRect(self.currentIndex()), self.rows.theme)

    def list_rows(self, listing: Listing, order: Integers) -> None:
        """List rows in this order, keeping the current column so that Enter sorts by it again."""
        column, across = max(self.currentIndex().column(), 0), self.horizontalScrollBar().value()
        self.rows.list_rows(listing, order)
        self.setCurrentIndex(self.rows.index(0, column))
        self.scrollToTop()
        self.horizontalScrollBar().setValue(across)

    def _sort_by(self, column: int) -> None:
        header, order = self.horizontalHeader(), Qt.SortOrder
        now = header.sortIndicatorSection(), header.sortIndicatorOrder()
        again = now == (column, order.AscendingOrder)
        header.setSortIndicator(column, order.DescendingOrder if again else order.AscendingOrder)

    def keyboardSearch(self, _search: str) -> None:
        """Do nothing: Qt's search would read every row on the window's thread."""

    def _pick(self, row: int, modifiers: Qt.KeyboardModifier) -> None:
        model = self.rows
        if row < 0 or not model.listing:
            return
        flags = np.zeros(model.listing.result.dataset.rows.n, bool)
        if modifiers & _Modifier.ControlModifier and model.selection is not None:
            flags |= model.selection
        if modifiers & _Modifier.ShiftModifier:
            flags[model.order[min(row, self._anchor) : max(row, self._anchor) + 1]] = True
        else:
            flags[model.order[row]] ^= True
            self._anchor = row
        self.picked.emit(flags)
