"""The Rows tab: every fitted row with its result, to sort, filter and select."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt

from gmmstudio.analysis.fit.new_rows import ATYPICAL_BELOW
from gmmstudio.analysis.summaries.listing import UNCERTAIN_BELOW, Listing, Subset
from gmmstudio.arrays import Flags, Integers
from gmmstudio.drawing.charts.shaded_tables import Header, ShadedTable, cluster_heads, kmeans_heads
from gmmstudio.engine.model.grouping import NOISE_NAME
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import ALIGN_RIGHT, Line, column, push_button, row, tool_button
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.gui.workbench.row_table import RowTable
from gmmstudio.gui.workbench.tab import BackgroundValue, Tab
from gmmstudio.words import counted

_MOST_COPIED = 20_000  # cells; more would hold up the window, and Export has them all
_FILTER_TIP = (
    f"Uncertain: no cluster has a probability of {UNCERTAIN_BELOW:.0%}.\n"
    f"Atypical: farther out than {1 - ATYPICAL_BELOW:.0%} of its cluster.\n"
    "Disputed: K-means puts it elsewhere."
)


@dataclass(frozen=True, eq=False)
class _OutsideSelection:
    """A selection made elsewhere. It stays listed while rows are picked from it."""

    rows: Flags


class RowsTab(Tab):
    """The table of rows, with its filter and the buttons that act on the selection."""

    def __init__(self, session: Session, appearance: Appearance, actions: Actions) -> None:
        super().__init__(session, appearance)
        self._listing: BackgroundValue[Listing] = self.derived()
        self._order: BackgroundValue[tuple[Flags | None, Integers]] = self.derived()
        self._subset: Subset | int = Subset.ALL
        self._outside: _OutsideSelection | None = None
        self._own: Flags | None = None  # the last selection that was made here
        self._select_when_listed = False

        self.filter = Chooser(_FILTER_TIP, self._filter, "Filter")
        self.count_line, self.selected_line = Line("muted", ALIGN_RIGHT), Line("muted")
        self.table = RowTable()
        self.table.picked.connect(self._pick)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self.refresh)
        self.export = push_button(actions.export_selection, "Export…")
        self.exclude = push_button(actions.exclude, "Exclude")
        self.restore = tool_button(actions.restore, "link")

        top = row((self.filter, 3), (self.count_line, 2))
        bottom = row((self.selected_line, 1), self.export, self.exclude)
        self.set_body(column(top, self.table, bottom, self.restore, spacing=8), scrolls=False)
        session.selected.connect(self._follow_selection)
        session.ended.connect(self._follow_result)

    def display(self) -> bool:
        result, model = self.session.result, self.table.rows
        listing = result and self._listing.get(result, lambda _: Listing.of(result))
        if not (result and listing):
            return False
        header, subset, outside = self.table.horizontalHeader(), self._subset, self._outside
        same_columns = model.listing and model.listing.columns == listing.columns
        by = header.sortIndicatorSection() if same_columns else 0
        ascending = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        descending = bool(same_columns) and not ascending

        def arrange(_job: object) -> tuple[Flags | None, Integers]:
            rows = outside.rows if outside else listing.rows_of(subset)
            return rows, listing.ordered(rows, by, descending)

        arranged = self._order.get((listing, subset, outside, by, descending), arrange)
        if arranged is None and model.listing is not listing:
            return False
        model.selection = self.session.selection
        if restyled := self.differs(listing):
            styles = self.session.styles
            model.set_styles(cluster_heads(styles), kmeans_heads(result, styles), self.theme)
        if arranged and arranged[1] is not model.order:
            self.table.list_rows(listing, arranged[1])
            if not same_columns:
                header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
            if self._select_when_listed:
                self._select_when_listed = False
                self._pick(arranged[0])
        if restyled:
            self.table.fit_columns()
        self.table.viewport().update()
        self._describe(listing)
        return True

    def as_table(self) -> ShadedTable:
        """The selected rows that are listed or, with none, the first of all that are listed."""
        model = self.table.rows
        assert model.listing
        rows = model.order if model.selection is None else model.order[model.selection[model.order]]
        rows, columns = (
            rows[: _MOST_COPIED // len(model.listing.columns) + 1],
            model.listing.columns,
        )
        return ShadedTable(
            [Header(model.text(row, 0)) for row in rows],
            [*map(Header, columns[1:])],
            lambda i, j: model.text(rows[i], j + 1),
        )

    def _describe(self, listing: Listing) -> None:
        result, selection = listing.result, self.session.selection
        subsets = [each for each in Subset if each is not Subset.SELECTED or self._outside]
        options: dict[Subset | int, str] = {each: each.value for each in subsets}
        options |= {style.number: style.name for style in self.session.styles}
        options |= {0: NOISE_NAME} if result.run.fit.problem.noise else {}
        self.filter.offer(options, self._subset)
        self.count_line.setText(counted(len(self.table.rows.order), "row"))
        chosen = 0 if selection is None else np.count_nonzero(selection)
        self.selected_line.setText(f"{chosen:,} selected" if chosen else "None selected")
        self.restore.setVisible(bool(result.dataset.settings.exclude_rows))

    def _filter(self, subset: Subset | int) -> None:
        """The rows that a filter lists are also selected, so the panes show where they lie."""
        self._subset, self._outside, self._select_when_listed = subset, None, True
        self.refresh()

    def _pick(self, rows: Flags | None) -> None:
        self._own = rows if rows is not None and rows.any() else None
        if self._own is not None or self.session.selection is not None:
            self.session.select(self._own)

    def _follow_selection(self) -> None:
        selection = self.session.selection
        self.table.rows.selection = None  # it may be of other data than the table still lists
        if selection is None and self._outside:
            self._subset, self._outside = Subset.ALL, None
        elif selection is not None and selection is not self._own:
            self._subset, self._outside = Subset.SELECTED, _OutsideSelection(selection)

    def _follow_result(self) -> None:
        """Reset the filter, since a cluster's number means something else in another fit."""
        if not self._outside:
            selection = self.session.selection
            self._outside = None if selection is None else _OutsideSelection(selection)
            self._subset = Subset.SELECTED if self._outside else Subset.ALL
