"""What each cell of the table of rows says, worked out only when it is in view."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QTableView

from gmmstudio.analysis.summaries.listing import Field, Listing
from gmmstudio.arrays import Flags, Integers
from gmmstudio.drawing.charts.shaded_tables import Header
from gmmstudio.drawing.render.overlay import colour
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.gui.widgets.builders import ALIGN_LEFT, ALIGN_RIGHT, plain_tip
from gmmstudio.words import shortened

_Role = Qt.ItemDataRole
_DISPLAY, _DECORATION = int(_Role.DisplayRole), int(_Role.DecorationRole)
_ALIGNMENT, _BACKGROUND = int(_Role.TextAlignmentRole), int(_Role.BackgroundRole)
_FORMATS = {Field.ROW: ",", Field.PROBABILITY: ".1%", Field.TYPICALITY: ".3f"}
_MEANINGS: dict[str, str] = {
    Field.PROBABILITY: "The probability that the row belongs to its cluster",
    Field.TYPICALITY: "The share of its cluster that lies farther out than the row",
}


class RowModel(QAbstractTableModel):
    """A Qt table model over a `Listing`."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None
        self.order: Integers = np.zeros(0, int)  # the dataset's rows, as listed
        self.selection: Flags | None = None
        self._names: list[str] = []
        self._dots: dict[Field, list[QPixmap]] = {}
        self._numeric: list[bool] = []
        self.theme, self._tint = LIGHT, colour(LIGHT.accent)

    def list_rows(self, listing: Listing, order: Integers) -> None:
        """List the dataset's rows with the indices `order` (n,)."""
        self.beginResetModel()
        self.listing, self.order = listing, order
        numeric = {c.name for c in listing.result.dataset.table.columns if c.numbers is not None}
        self._numeric = [
            not isinstance(name, Field) and name in numeric for name in listing.columns
        ]
        self.endResetModel()

    def set_styles(
        self, clusters: Sequence[Header], kmeans: Sequence[Header], theme: Theme
    ) -> None:
        """Set names and colours. Noise must come last: it is cluster 0, so its index is -1."""
        self._names, self._tint = [head.text for head in clusters], colour(theme.accent, 0.16)
        self.theme = theme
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
            return ALIGN_RIGHT if self._numeric[section] else ALIGN_LEFT
        name = self.listing.columns[section]
        if role == _Role.ToolTipRole:
            return plain_tip(_MEANINGS.get(name, name) if isinstance(name, Field) else name)
        return shortened(name, 24) if role == _DISPLAY else None

    def data(self, index: Any, role: int = 0) -> Any:
        if role == _DISPLAY:
            return self.text(self.order[index.row()], index.column())
        if role == _ALIGNMENT:
            return ALIGN_RIGHT if self._numeric[index.column()] else ALIGN_LEFT
        if role == _BACKGROUND and self.selection is not None:
            return self._tint if self.selection[self.order[index.row()]] else None
        if role == _DECORATION and self.listing:
            name = self.listing.columns[index.column()]
            if isinstance(name, Field) and name in self._dots:
                return self._dots[name][self.listing.fields[name][self.order[index.row()]] - 1]
        return None

    def text(self, row: int, column: int) -> str:
        """Format a cell. `row` indexes the dataset, not the listed order."""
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
