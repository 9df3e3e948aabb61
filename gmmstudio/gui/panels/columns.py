"""Which of a table's columns are fitted, and which holds the known classes."""

from html import escape
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from gmmstudio.analysis.dataset import with_defaults
from gmmstudio.analysis.document import Document
from gmmstudio.analysis.settings import DataSettings
from gmmstudio.data.table import Table
from gmmstudio.gui.fields import Chooser
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.session import Session
from gmmstudio.gui.widgets import boxed, column, form, label, link, row

_LEAST_ROWS_SHOWN, _FEW_COLUMNS = 4, 6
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
        self._cleared: DataSettings | None = None  # still fitted, until a column is ticked
        self.columns = QListWidget()
        self.columns.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.columns.setAccessibleDescription("Space ticks a column, or unticks it.")
        self.columns.setAccessibleName("Columns to fit")
        self.columns.setUniformItemSizes(True)
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.columns.itemChanged.connect(self._choose_columns)
        self.label = Chooser(
            "Known classes, to score the clusters against. They are never fitted.",
            lambda name: session.change(with_role(self.document, "label", name)),
        )
        self.tally = label(style="muted")
        self.all = link("All", "Fit every column that has no other role", self._tick_all)
        self.none = link("None", "Untick them all, to choose afresh", self._clear)
        self._bulk = boxed(row(self.tally, None, self.all, self.none, spacing=2))
        classes = boxed(form({"Classes": self.label}))
        for part in (self._bulk, classes):  # so that the list takes what room there is
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout = column(self.columns, self._bulk, classes, spacing=4)
        layout.setSizeConstraint(layout.SizeConstraint.SetMaximumSize)
        self.setLayout(layout)
        self.hide()

    def display(self, document: Document) -> None:
        table = document.table
        data = with_defaults(table, document.settings.data)
        self.setVisible(document.recipe is None)
        if table is not self._table or document.settings.data != self._cleared:
            self._cleared = None
        fitted = set(() if self._cleared else data.columns or ())
        with QSignalBlocker(self.columns):
            if table is not self._table:
                self._list(table)
            for item in self._items():
                item.setCheckState(_State.Checked if item.text() in fitted else _State.Unchecked)
        tally = f"{len(fitted):,} of {self.columns.count():,} fitted"
        self.tally.setText("Tick those to fit" if self._cleared else tally)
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
        count, line = self.columns.count(), self.columns.sizeHintForRow(0)
        self.columns.setMinimumHeight(min(count, _LEAST_ROWS_SHOWN) * line + 8)
        self.columns.setMaximumHeight(count * line + 8)
        self._bulk.setVisible(count > _FEW_COLUMNS)

    def _items(self) -> list[QListWidgetItem]:
        return [self.columns.item(i) for i in range(self.columns.count())]

    def _clear(self) -> None:
        self._cleared = self.document.settings.data
        self.display(self.document)

    def _tick_all(self) -> None:
        data = with_defaults(self.document.table, self.document.settings.data)
        taken = {data.label, data.weights, data.identifier}
        self._fit(tuple(item.text() for item in self._items() if item.text() not in taken))

    def _choose_columns(self) -> None:
        self._fit(tuple(i.text() for i in self._items() if i.checkState() == _State.Checked))

    def _fit(self, chosen: tuple[str, ...]) -> None:
        self._cleared = None
        data = self.document.settings.data
        freed = {role: "" for role in ("label", "weights") if getattr(data, role) in chosen}
        self.set_data(columns=chosen, **freed)
