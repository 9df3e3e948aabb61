"""The one place to see and change each column's role, missing codes and transform."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtWidgets import QInputDialog, QListWidgetItem, QMenu, QSizePolicy

from gmmstudio.analysis.document.column_choices import (
    ColumnSummary,
    summarise,
    with_codes,
    with_role,
)
from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.prepare.categories import default_categories
from gmmstudio.analysis.prepare.dataset import Dataset, with_defaults
from gmmstudio.analysis.prepare.functions import transform_asked
from gmmstudio.analysis.prepare.weights import weight_type_of
from gmmstudio.data.roles import has_few_codes
from gmmstudio.data.table import Column, Table
from gmmstudio.engine.model.functions import Function
from gmmstudio.errors import InputError
from gmmstudio.gui.panels.column_list import (
    HAS_CODES,
    ROLE_NAMES,
    ROW_HEIGHT,
    ColumnList,
    written_code,
)
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import boxed, column, label, link, plain_tip, row
from gmmstudio.options.parsing import AUTO, NO_TRANSFORM, parse_codes
from gmmstudio.options.table_options import DataSettings, Role, WeightType

_LEAST_ROWS_SHOWN, _FEW_COLUMNS = 3, 6  # few columns are quick to tick without All and None
_State = Qt.CheckState
_USES = {
    Role.MEASUREMENT: "fitted",
    Role.CATEGORICAL: "helps to make the clusters",
    Role.CATEGORY: "describes the clusters",
    Role.KNOWN: "the classes of some rows; infer the rest",
    Role.LABEL: "to score the clusters against",
    Role.IDENTIFIER: "names rows; kept out of reports",
    Role.IGNORED: "only exported",
}
_MAY_BE_FITTED = (Role.CATEGORY, Role.LABEL)  # of the columns that hold words
_TRANSFORMS = {
    AUTO: "Auto",
    NO_TRANSFORM: "None",
    "log": "Log: for amounts above 0",
    "sqrt": "Square root: for counts",
    "arcsinh": "Arcsinh: a log that allows 0 and below…",
    "logit": "Logit: for shares between 0 and 1",
}
_WEIGHTS = {WeightType.SAMPLING: "survey weights", WeightType.COUNTS: "counts of rows"}


class ColumnsPanel(Panel):
    """Lists every column of a table that came from a file or the clipboard."""

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(session)
        self._table: Table | None = None
        self._data = DataSettings()  # as on show, with the defaults filled in
        self._set_aside: set[str] = set()
        self._transforms: dict[str, str] = {}
        self._summaries: dict[int, ColumnSummary] = {}  # of the rows that have been drawn
        self._states: dict[int, tuple[bool, bool, bool]] = {}  # what each item was last given
        self._cleared: DataSettings | None = None  # still fitted, until a column is ticked
        self.menu = QMenu(self)
        self.columns = ColumnList(self._summary, appearance)
        self.columns.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.columns.itemChanged.connect(
            lambda item: self._states.pop(self.columns.row(item), None)
        )
        self.columns.itemChanged.connect(self._tick)
        self.columns.menu_wanted.connect(self._show_menu)
        self.columns.code_clicked.connect(self._switch_code)
        self.tally = label(style="muted")
        self.all = link("All", "Fit every column that has no other role", self._tick_all)
        self.none = link("None", "Untick them all, to choose afresh", self._clear)
        self._bulk = boxed(row(self.tally, None, self.all, self.none, spacing=2))
        self._bulk.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout = column(self.columns, self._bulk, spacing=4)
        layout.setSizeConstraint(layout.SizeConstraint.SetMaximumSize)
        self.setLayout(layout)
        self.hide()

    def display(self, document: Document) -> None:
        self.setVisible(document.recipe is None)
        table, fit = document.table, self.session.fit
        if document.recipe:
            return
        if table is not self._table or document.settings.data != self._cleared:
            self._cleared = None
        data = with_defaults(table, document.settings.preparation)
        data = replace(data, columns=(), categorical=()) if self._cleared else data
        current = fit if fit and fit.dataset.settings == replace(data, transforms=()) else None
        set_aside = _set_aside(current.dataset) if current else set()
        transforms = current.dataset.transforms if current else {}
        shown = self._table, self._data, self._set_aside, self._transforms
        if (table, data, set_aside, transforms) != shown:
            self._transforms = transforms
            self._data, self._set_aside, self._summaries = data, set_aside, {}
            with QSignalBlocker(self.columns):
                self._list(table)

    def _list(self, table: Table) -> None:
        if table is not self._table:
            self._table = table
            self.columns.clear()
            self.columns.addItems([each.name for each in table.columns])
            self._states = {}
        fitted = {*(self._data.columns or ()), *(self._data.categorical or ())}
        for index, each in enumerate(table.columns):
            ticked = each.name in fitted
            tickable = ticked or each.numbers is not None or each.role in _MAY_BE_FITTED
            may_have = each.codes or each.doubtful_codes or each.codes_under(self._data)
            has_codes = bool(tickable and may_have and self._summary(index).codes)
            # Each call into Qt may wait for a worker, which adds up over hundreds of columns.
            if (state := (tickable, ticked, has_codes)) != self._states.get(index):
                self._states[index] = state
                _set_item(self.columns.item(index), each, *state)
        height = sum(
            map(self.columns.sizeHintForRow, range(len(table.columns))[:50])
        )  # a screenful
        self.columns.setMinimumHeight(min(height, _LEAST_ROWS_SHOWN * ROW_HEIGHT) + 8)
        self.columns.setMaximumHeight(height + 8)
        self.columns.doItemsLayout()
        tally = f"{len(fitted - self._set_aside):,} of {len(table.columns):,} fitted"
        self.tally.setText("Tick those to fit" if self._cleared else tally)
        self._bulk.setVisible(len(table.columns) > _FEW_COLUMNS)

    def _column(self, index: int) -> Column:
        assert self._table
        return self._table.columns[index]

    def _summary(self, index: int) -> ColumnSummary:
        assert self._table
        if index not in self._summaries:
            summary = summarise(self._table, self._data, self._column(index))
            if self._column(index).name in self._set_aside:
                summary = replace(summary, role=Role.IGNORED, reason="adds nothing to the others")
            elif function := self._transforms.get(self._column(index).name):
                summary = replace(summary, reason=f"{function} · {summary.reason}")
            self._summaries[index] = summary
        return self._summaries[index]

    def _show_menu(self, index: int, place: QPoint) -> None:
        each, summary = self._column(index), self._summary(index)
        is_numeric = each.numbers is not None
        self.menu.clear()

        def add(text: str, checked: bool, choose: Callable[[], None]) -> None:
            action = self.menu.addAction(text, choose)
            action.setCheckable(True)
            action.setChecked(checked)

        for role, use in _USES.items():
            if is_numeric or role is not Role.MEASUREMENT:
                text = f"{ROLE_NAMES[role]}: {use}"
                add(text, role is summary.role, partial(self._set_role, each.name, role))
        if is_numeric:
            weighs = summary.role is Role.WEIGHT and weight_type_of(self.document.table, self._data)
            for kind, words in _WEIGHTS.items():
                add(f"Weight: {words}", kind is weighs, partial(self._weigh_by, each.name, kind))
            self.menu.addSeparator()
            for code, missing in summary.codes.items():
                text = f"Read {written_code(code)} as missing"
                add(text, missing, partial(self._switch_code, index, code))
            self.menu.addAction("Missing codes…", partial(self._ask_for_codes, each))
        if summary.role is Role.MEASUREMENT:
            self.menu.addSeparator()
            self._add_transforms(self.menu.addMenu("Transform"), each.name)
        self.menu.popup(place)

    def _add_transforms(self, menu: QMenu, name: str) -> None:
        asked = transform_asked(name, self.document.settings.preparation.transforms)
        for transform, text in _TRANSFORMS.items():
            choose = partial(self._set_transform, name, transform)
            action = menu.addAction(text, choose)
            action.setCheckable(True)
            action.setChecked(asked.partition(":")[0] == transform)
        menu.addSeparator()
        every = dict.fromkeys(self._data.columns or (), asked)
        text = "The same for every measurement"
        menu.addAction(text, lambda: self.session.change(self.document.with_transforms(every)))

    def _set_transform(self, name: str, transform: str) -> None:
        if transform == "arcsinh":
            prompt = (
                "Cofactor: values below it stay almost as they are, and those above are logged."
            )
            now = self._transforms.get(name, "").partition(":")[2] or "5"
            cofactor, accepted = QInputDialog.getDouble(
                self, "Arcsinh", prompt, float(now), 1e-4, 1e12, 4
            )
            if not accepted:
                return
            transform = str(Function(transform, cofactor))
        self.session.change(self.document.with_transforms({name: transform}))

    def _set_role(self, name: str, role: Role) -> None:
        document = (
            self.document.with_data(columns=(), categorical=()) if self._cleared else self.document
        )
        self._cleared = None
        self.session.change(with_role(document, name, role))

    def _weigh_by(self, name: str, kind: WeightType) -> None:
        self.session.change(with_role(self.document, name, Role.WEIGHT).with_data(weight_type=kind))

    def _switch_code(self, index: int, code: float) -> None:
        each = self._column(index)
        codes = set(each.codes_under(self._data)) ^ {code}
        self.session.change(with_codes(self.document, each.name, sorted(codes)))

    def _ask_for_codes(self, each: Column) -> None:
        now = ", ".join(map(written_code, each.codes_under(self._data)))
        prompt = "Numbers that mean “no value” in this column, with commas between:"
        text, accepted = QInputDialog.getText(self, "Missing codes", prompt, text=now)
        if not accepted:
            return
        try:
            codes = [code for _, code in parse_codes(text.strip() or ())]
        except InputError as error:
            self.session.jobs.failed.emit(error)
        else:
            self.session.change(with_codes(self.document, each.name, codes))

    def _tick(self, item: QListWidgetItem) -> None:
        each = self._column(self.columns.row(item))
        # An unticked column goes back to the role that it came with, if that is not to be fitted.
        unfitted = Role.CATEGORY if each.role is Role.MEASUREMENT else each.role
        ticked = item.checkState() == _State.Checked
        # Words, and a few codes that were never taken for a measurement, are fitted as levels.
        levels = each.numbers is None or (has_few_codes(each) and self._codes_are_levels(each))
        fitted = Role.CATEGORICAL if levels else Role.MEASUREMENT
        self._set_role(each.name, fitted if ticked else unfitted)

    def _codes_are_levels(self, each: Column) -> bool:
        return each.role is not Role.MEASUREMENT or bool(
            default_categories(self.document.table, DataSettings())
        )

    def _clear(self) -> None:
        self._cleared = self.document.settings.data
        self.display(self.document)

    def _tick_all(self) -> None:
        table = self.document.table
        data, self._cleared = with_defaults(table, self.document.settings.preparation), None
        if categories := default_categories(table, replace(data, columns=None, roles=())):
            self.session.change(self.document.with_data(columns=(), categorical=categories))
            self.display(self.document)
            return
        free = (Role.MEASUREMENT, Role.CATEGORY)
        numeric = (each for each in table.columns if each.numbers is not None)
        names = tuple(each.name for each in numeric if each.role_under(data) in free)
        self.session.change(self.document.with_data(columns=names))
        self.display(self.document)


def _set_item(
    item: QListWidgetItem, each: Column, tickable: bool, ticked: bool, has_codes: bool
) -> None:
    why = f"Not fitted by default: {each.reason}" * bool(each.reason)
    item.setToolTip(plain_tip("\n".join(filter(None, (each.name, each.description, why)))))
    if tickable:
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsUserCheckable)
        item.setCheckState(_State.Checked if ticked else _State.Unchecked)
    else:
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
        item.setData(Qt.ItemDataRole.CheckStateRole, None)
    item.setData(HAS_CODES, has_codes)


def _set_aside(dataset: Dataset) -> set[str]:
    """The chosen columns that are constant, or that others determine."""
    settings = dataset.settings
    return {*(settings.columns or ()), *(settings.categorical or ())} - set(dataset.fitted)
