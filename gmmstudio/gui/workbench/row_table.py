"""The table of rows. Qt's own selection would visit every row, so the session's is used."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QTableView

from gmmstudio.analysis.listing import Field, Listing
from gmmstudio.arrays import Flags, Integers
from gmmstudio.drawing.grids import Head
from gmmstudio.drawing.overlay import colour
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.words import shortened

_Index = QModelIndex | QPersistentModelIndex
_Role, _Modifier = Qt.ItemDataRole, Qt.KeyboardModifier
_DISPLAY, _DECORATION = int(_Role.DisplayRole), int(_Role.DecorationRole)
_ALIGNMENT, _BACKGROUND = int(_Role.TextAlignmentRole), int(_Role.BackgroundRole)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FORMATS = {Field.ROW: ",", Field.PROBABILITY: ".1%", Field.TYPICALITY: ".3f"}
_MEASURED_COLUMNS = 40


class RowModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None
        self.order: Integers = np.zeros(0, int)  # the dataset's rows, as listed
        self.selection: Flags | None = None
        self._names: list[str] = []
        self._dots: dict[Field, list[QPixmap]] = {}
        self._numeric: list[bool] = []
        self._tint = colour(LIGHT.accent)

    def list_rows(self, listing: Listing, order: Integers) -> None:
        self.beginResetModel()
        self.listing, self.order = listing, order
        numeric = {c.name for c in listing.result.dataset.table.columns if c.numbers is not None}
        self._numeric = [
            not isinstance(name, Field) and name in numeric for name in listing.columns
        ]
        self.endResetModel()

    def dress(self, clusters: Sequence[Head], kmeans: Sequence[Head], theme: Theme) -> None:
        """Noise comes last among the clusters, where its number, less one, finds it."""
        self._names, self._tint = [head.text for head in clusters], colour(theme.accent, 0.16)
        dots = {head.colour: _dot(head.colour) for head in clusters}
        self._dots = {
            Field.CLUSTER: [dots[head.colour] for head in clusters],
            Field.KMEANS: [dots[head.colour] for head in kmeans],
        }

    def rowCount(self, _parent: Any = None) -> int:
        return len(self.order)

    def columnCount(self, _parent: Any = None) -> int:
        return len(self._numeric)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if not self.listing or orientation != Qt.Orientation.Horizontal:
            return None
        if role == _ALIGNMENT:
            return _RIGHT if self._numeric[section] else _LEFT
        return shortened(self.listing.columns[section], 24) if role == _DISPLAY else None

    def data(self, index: _Index, role: int = 0) -> Any:
        if role == _DISPLAY:
            return self.text(self.order[index.row()], index.column())
        if role == _ALIGNMENT:
            return _RIGHT if self._numeric[index.column()] else _LEFT
        if role == _BACKGROUND and self.selection is not None:
            return self._tint if self.selection[self.order[index.row()]] else None
        if role == _DECORATION and self.listing:
            name = self.listing.columns[index.column()]
            if isinstance(name, Field) and name in self._dots:
                return self._dots[name][self.listing.fields[name][self.order[index.row()]] - 1]
        return None

    def text(self, row: int, column: int) -> str:
        assert self.listing
        name = self.listing.columns[column]
        value: Any = self.listing.value(row, column)
        if name is Field.CLUSTER:
            return self._names[int(value) - 1]
        if isinstance(name, Field):
            return format(value, _FORMATS.get(name, ""))
        if isinstance(value, float):
            return f"{value:.6g}"
        return "" if value is None else shortened(str(value), 80)


def _dot(name: str) -> QPixmap:
    pixmap = QPixmap(24, 24)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(name))
        painter.drawEllipse(pixmap.rect())
    pixmap.setDevicePixelRatio(3)
    return pixmap


class RowTable(QTableView):
    picked = Signal(object)  # flags for the dataset's rows, or None

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.rows = RowModel(self)
        self._anchor = 0
        self.setModel(self.rows)
        self.setObjectName("rows")
        self.setAccessibleName("Rows")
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
        model, advance = self.rows, self.fontMetrics().horizontalAdvance
        assert model.listing
        n = model.listing.result.dataset.rows.n
        for j, name in enumerate(model.listing.columns[:_MEASURED_COLUMNS]):
            cells = max(advance(model.text(row, j)) for row in (0, n // 3, n // 2, n - 1))
            cells += 16 * (name is Field.CLUSTER)
            self.setColumnWidth(j, min(max(cells + 12, advance(shortened(name, 24)) + 20), 180))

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
        elif event.key() == Qt.Key.Key_Escape:
            self.picked.emit(None)
        else:
            super().keyPressEvent(event)
            if (row := self.currentIndex().row()) != before:
                self._pick(row, event.modifiers())

    def keyboardSearch(self, _search: str) -> None:
        """Qt's would read every row on the window's thread."""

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
