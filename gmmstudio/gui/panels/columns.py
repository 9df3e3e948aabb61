"""Which of a table's columns are fitted, and which holds the known classes."""

from html import escape
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gmmstudio.analysis.dataset import with_defaults
from gmmstudio.analysis.document import Document
from gmmstudio.data.table import Table
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.session import Session
from gmmstudio.gui.widgets import Chooser, column, form

_MOST_ROWS_SHOWN = 8
_State = Qt.CheckState


def column_options(table: Table, numeric: bool = False) -> dict[str, str]:
    names = (each.name for each in table.columns if each.numbers is not None or not numeric)
    return {"": "None", **{name: name for name in names}}


def with_role(document: Document, role: str, name: str) -> Document:
    """Give a column one of the single roles (label, weights, identifier), and free it of others."""
    data = with_defaults(document.table, document.settings.data)
    changes: dict[str, Any] = {
        other: ""
        for other in ("label", "weights", "identifier")
        if getattr(data, other) == name != ""
    }
    if name in (data.columns or ()):
        changes["columns"] = tuple(each for each in data.columns or () if each != name)
    return document.with_data(**{**changes, role: name})


class ColumnsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: Table | None = None
        self.columns = QListWidget()
        self.columns.setAccessibleName("Columns to fit")
        self.columns.setUniformItemSizes(True)
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.columns.itemChanged.connect(self._choose_columns)
        self.label = Chooser(
            "Known classes, to score the clusters against. They are never fitted.",
            lambda name: session.change(with_role(self.document, "label", name)),
        )
        self.setLayout(column(self.columns, form({"Classes": self.label})))
        self.hide()

    def display(self, document: Document) -> None:
        table = document.table
        data = with_defaults(table, document.settings.data)
        self.setVisible(document.recipe is None)
        fitted = set(data.columns or ())
        with QSignalBlocker(self.columns):
            if table is not self._table:
                self._list(table)
            for item in self._items():
                item.setCheckState(_State.Checked if item.text() in fitted else _State.Unchecked)
        self.label.offer(column_options(table), data.label)

    def _list(self, table: Table) -> None:
        self._table = table
        self.columns.clear()
        for each in table.columns:
            if each.numbers is not None:
                item = QListWidgetItem(each.name, self.columns)
                item.setCheckState(_State.Unchecked)
                why = f": not fitted by default ({each.reason})" if each.reason else ""
                item.setToolTip(f"<p>{escape(each.name + why)}</p>")
        shown = min(self.columns.count(), _MOST_ROWS_SHOWN)
        self.columns.setFixedHeight(shown * self.columns.sizeHintForRow(0) + 8)

    def _items(self) -> list[QListWidgetItem]:
        return [self.columns.item(i) for i in range(self.columns.count())]

    def _choose_columns(self) -> None:
        chosen = tuple(item.text() for item in self._items() if item.checkState() == _State.Checked)
        data = self.document.settings.data
        freed = {role: "" for role in ("label", "weights") if getattr(data, role) in chosen}
        self.set_data(columns=chosen, **freed)
