"""Shows how a file was understood, and lets the user say otherwise."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTableWidget, QTableWidgetItem, QWidget

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables import AmbiguousTable, preview_table, sheet_names
from gmmstudio.gui.widgets.builders import (
    ALIGN_RIGHT,
    DIALOG_MARGINS,
    boxed,
    column,
    label,
    plain_tip,
    row,
)
from gmmstudio.gui.widgets.fields import Chooser, Counter
from gmmstudio.gui.widgets.screen import resize_within_screen
from gmmstudio.gui.workers.jobs import Job, Jobs, LatestJob
from gmmstudio.options.table_options import Dialect, Role
from gmmstudio.words import shortened

type _Then = Callable[[Dialect], None]

_ROWS, _COLUMNS = 50, 60  # enough to judge the reading by, and quick to fill
_OPTIONS = {
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "cp1252": "Western (Windows)",
        "mac-roman": "Western (Mac)",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "gb18030": "Chinese, simplified",
        "big5": "Chinese, traditional",
        "cp932": "Japanese",
        "cp949": "Korean",
    },
    "separator": {
        ",": "Comma",
        ";": "Semicolon",
        "\t": "Tab",
        "|": "Bar",
        " ": "Spaces",
        "  ": "Two or more spaces",
    },
    "decimal": {".": "Point: 1.5", ",": "Comma: 1,5"},
    "sheet": {},
}
_TITLES = {
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "sheet": "Sheet",
    "header_row": "Names on line",
}


class PreviewDialog(QDialog):
    """Shows a file's first rows, with controls for its encoding, separator, sheet and header."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, path: Path, overrides: Dialect, why: str, then: _Then
    ) -> None:
        """`overrides` holds only what the user has set, and `why` says why the dialog opened.

        `then` gets the new overrides if the user accepts. The dialog deletes itself when closed.
        """
        super().__init__(parent)
        self.setWindowTitle(f"Import {path.name}")
        self.overrides = overrides
        self.accepted.connect(lambda: then(self.overrides))
        self.finished.connect(self.deleteLater)
        self._latest, self._path = LatestJob(jobs, self), path
        self.choosers = {
            name: Chooser("", partial(self._override, name), _TITLES[name]) for name in _OPTIONS
        }
        self.header = Counter("", 0, 10**6, partial(self._override, "header_row"))
        self.header.setAccessibleName(_TITLES["header_row"])
        self.header.setSpecialValueText("None")
        self._fields = {
            name: boxed(column(label(_TITLES[name], "muted"), control, spacing=2))
            for name, control in {**self.choosers, "header_row": self.header}.items()
        }
        self.cells = QTableWidget()
        self.cells.setTabKeyNavigation(False)
        self.cells.setAccessibleName("The first rows")
        self.cells.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.cells.verticalHeader().setDefaultSectionSize(22)
        self.status = label(style="muted", wrap=True)
        buttons = QDialogButtonBox.StandardButton
        self._buttons = QDialogButtonBox(buttons.Open | buttons.Cancel)
        self.open_button = self._buttons.button(buttons.Open)
        self.open_button.setObjectName("primary")
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        reason, fields = label(why, wrap=True), row(*self._fields.values(), spacing=10)
        parts = reason, fields, self.cells, self.status, self._buttons
        self.setLayout(column(*parts, spacing=10, margins=DIALOG_MARGINS))
        reason.setVisible(bool(why))
        resize_within_screen(self, 820, 520)
        self._read()

    def _override(self, name: str, value: Any) -> None:
        self.overrides = replace(self.overrides, **{name: value})
        self._read()

    def _read(self) -> None:
        path, overrides = self._path, self.overrides

        def read(_: Job) -> tuple[Table | InputError, tuple[str, ...]]:
            sheets: tuple[str, ...] = ()
            try:
                sheets = sheet_names(path)
                return preview_table(path, overrides), sheets
            except InputError as error:
                return error, sheets

        self.open_button.setEnabled(False)
        self._latest.start(read, lambda outcome: self._show(*outcome))

    def _show(self, table: Table | InputError, sheets: tuple[str, ...]) -> None:
        dialect = table.dialect if isinstance(table, Table) else self.overrides
        for name, chooser in self.choosers.items():
            value = getattr(dialect, name)
            options: dict[Any, str] = {**_OPTIONS[name]} or {sheet: sheet for sheet in sheets}
            chooser.offer(
                options if value in options else {value: value or "Auto", **options}, value
            )
            for_sheets, for_text = name in ("sheet", "decimal"), name != "sheet"
            self._fields[name].setVisible(for_sheets if sheets else for_text)
        self.header.display(dialect.header_row or 0)
        self.open_button.setEnabled(isinstance(table, Table))
        self.cells.setColumnCount(0)
        if isinstance(table, Table):
            self.status.setText(" ".join(table.notices))
            self._fill(table)
        else:
            self.status.setText(str(table))

    def _fill(self, table: Table) -> None:
        """Numbers appear as they were understood, not as they were written."""
        columns, rows = table.columns[:_COLUMNS], min(table.n_rows, _ROWS)
        self.cells.setColumnCount(len(columns))
        self.cells.setRowCount(rows)
        for j, each in enumerate(columns):
            head = QTableWidgetItem(f"{shortened(each.name, 24)}\n{each.role}")
            head.setToolTip(plain_tip(f"{each.name}\n{each.reason}".strip()))
            self.cells.setHorizontalHeaderItem(j, head)
            numbers = each.numbers if each.role is Role.MEASUREMENT else None
            measured = numbers is not None
            values = table.cells[each.name] if numbers is None else numbers
            for i, value in enumerate(values[:rows]):
                missing = value is None or value != value
                text = "" if missing else f"{value:.12g}" if measured else shortened(str(value))
                item = QTableWidgetItem(text)
                if measured:
                    item.setTextAlignment(ALIGN_RIGHT)
                else:
                    item.setForeground(self.palette().placeholderText())
                self.cells.setItem(i, j, item)
        self.cells.resizeColumnsToContents()


def best_guess(ambiguity: AmbiguousTable, overrides: Dialect) -> Dialect:
    """Return the overrides with the ambiguous field set to its likelier value."""
    return replace(overrides, **{ambiguity.field: getattr(ambiguity.guess, ambiguity.field)})
