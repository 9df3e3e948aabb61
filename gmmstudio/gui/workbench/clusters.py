"""The Clusters tab: what each cluster is like, what it goes with, and what else was found."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.document.regrouping import with_joined, with_split
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.crosstab import Link, links_of
from gmmstudio.analysis.summaries.profiles import (
    Profiles,
    mean_probabilities,
    profiles_of,
    rivals_of,
)
from gmmstudio.arrays import Floats
from gmmstudio.drawing.charts.cluster_tables import (
    cut_off_table,
    profile_key,
    profile_table,
    size_table,
)
from gmmstudio.drawing.charts.shaded_tables import (
    ShadedTable,
    cluster_heads,
    count_table,
    rival_table,
)
from gmmstudio.drawing.scene.cluster_styles import retagged
from gmmstudio.drawing.theme import palette
from gmmstudio.engine.model.mixture import NOISE
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.new_table import NewTable
from gmmstudio.gui.state.resampling import Resampling
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import ALIGN_RIGHT, Line, column, label, link
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.gui.widgets.keys import click_name
from gmmstudio.gui.workbench.cluster_list import ClusterList, Entry
from gmmstudio.gui.workbench.new_rows_section import NewRowsSection
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.gui.workbench.sureness_section import SurenessSection
from gmmstudio.gui.workbench.tab import BackgroundValue, Tab, heading, section
from gmmstudio.words import counted, shortened


def _describe(result: Result, _job: object) -> tuple[Profiles, Floats]:
    _ = result.entropy, result.cut_offs  # computed here, off the window's thread
    return profiles_of(result), mean_probabilities(result)


class ClustersTab(Tab):
    """Shows sizes, profiles, cross-tabulations, uncertainty and rival solutions."""

    new_rows_wanted = Signal()  # to export them

    def __init__(
        self,
        session: Session,
        appearance: Appearance,
        actions: Actions,
        resampling: Resampling,
        new_table: NewTable,
    ) -> None:
        super().__init__(session, appearance)
        self._resampling, self._new_table = resampling, new_table
        self._described: BackgroundValue[tuple[Profiles, Floats]] = self.derived()
        self.sizes = ShadedTable.of((), (), ())  # what the list of clusters shows, to be copied
        self._links: BackgroundValue[tuple[Link, ...]] = self.derived()
        self._link: Link | None = None
        self._wanted_column = ""

        self.cluster_list = ClusterList()
        self.cluster_list.renamed.connect(lambda row, name: self._retag(row, name=name))
        self.cluster_list.dot_clicked.connect(self._recolour)
        self.cluster_list.chosen.connect(self._select_cluster)
        self.rename = link("Rename", "Name the cluster; or double-click it", self._rename)
        tip = "Recolour the cluster; or click its dot"
        self.recolour = link("Colour", tip, lambda: self._recolour(self._row))
        tip = f"Make the selected clusters one; {click_name('Ctrl')} selects several"
        self.join, self.join_menu = link("Join", tip, self._join), QMenu(self)
        self.split = link("Split", "Cut a cluster of several components in two", self._split)
        self.cluster_list.currentRowChanged.connect(lambda _: self._enable_links())
        self.profile = ShadedTableView("Profile", most_rows=8)
        tip = "Columns that were not fitted, strongest link first"
        self.against = Chooser(tip, self._relate, "Against")
        self.crosstab = ShadedTableView("Cross-tabulation", "select these rows")
        self.crosstab.clicked.connect(self._select_cell)
        self.rivals = ShadedTableView(
            "Rival solutions", "show this solution", most_rows=6, by_row=True
        )
        self.rivals.clicked.connect(self._show_rival)
        self.rivals_note = label(style="muted", wrap=True)

        self.key = Line("muted", ALIGN_RIGHT)
        self.plot = link("Plot", actions.profile.toolTip(), actions.profile.trigger)
        self.cut_offs = ShadedTableView("Cut-offs")
        self._cuts = section(heading("CUT-OFFS"), self.cut_offs)
        self.sureness = SurenessSection(resampling)
        self.new_rows = NewRowsSection(self.new_rows_wanted.emit, lambda: new_table.show(None))
        self._linked = section(heading("AGAINST OTHER COLUMNS"), self.against, self.crosstab)
        self._rivalry = section(heading("RIVAL SOLUTIONS"), self.rivals_note, self.rivals)
        links = self.rename, self.recolour, self.join, self.split
        sizes = section(heading("CLUSTERS", *links), self.cluster_list)
        profile = section(heading("PROFILE", self.key, self.plot), self.profile)
        parts = (
            self.new_rows,
            sizes,
            self._cuts,
            profile,
            self._linked,
            self.sureness,
            self._rivalry,
        )
        self.set_body(column(*parts, None, spacing=16))
        for signal in (resampling.changed, new_table.changed):
            signal.connect(self.refresh)
        session.selected.connect(self._follow_selection)

    def display(self) -> bool:
        result, styles = self.session.result, self.session.styles
        if not result:
            return False
        described = self._described.get(result, partial(_describe, result))
        links = self._links.get(result, partial(links_of, result))
        uncertainty, new = self._resampling.uncertainty, self._new_table.rows
        shown = links, self._wanted_column, uncertainty, self._resampling.running, new
        if described and self.differs(described[0], *shown):
            profiles, self.sizes = described[0], size_table(described[0], styles)
            self.new_rows.display(new, cluster_heads(styles), self.theme)
            self.cluster_list.display(self._entries(profiles), self.theme)
            self.profile.display(profile_table(profiles, styles), self.theme)
            self.key.setText(profile_key(profiles))
            self._cuts.setVisible(bool(result.cut_offs))
            self.cut_offs.display(cut_off_table(result, uncertainty, styles), self.theme)
            self.sureness.display(result, *described, styles, self.theme)
            self._display_rivals(result)
            self._enable_links()
            self._linked.setEnabled(links is not None)
            if links is not None:
                self._display_links(links)
        return described is not None

    def _entries(self, profiles: Profiles) -> list[Entry]:
        heads = cluster_heads(self.session.styles)
        return [
            Entry(
                head, f"{counted(n, 'row')} · {weight:.1%}", traits, steady, head is not heads[-1]
            )
            for head, (n, weight, traits, steady) in zip(heads, profiles.outline, strict=False)
        ]

    def _display_links(self, links: tuple[Link, ...]) -> None:
        self._linked.setVisible(bool(links))
        if not links:
            return
        self._link = next((one for one in links if one.column == self._wanted_column), links[0])
        options = {
            one.column: f"{shortened(one.column, 22)} · {one.verdict} link ({one.strength:.2f})"
            for one in links
        }
        self.against.offer(options, self._link.column)
        counts = count_table(self._link.table, cluster_heads(self.session.styles))
        self.crosstab.display(counts, self.theme)

    def _display_rivals(self, result: Result) -> None:
        rivals = rivals_of(result)
        self._rivalry.setVisible(bool(rivals))
        self.rivals_note.setText(
            "Where other starts ended. Lower BIC is better; choose one to see it."
            if len(rivals) > 1
            else "The search found no other solution."
        )
        self.rivals.display(rival_table(rivals, result.run.settings.solution), self.theme)

    @property
    def _row(self) -> int:
        return min(max(self.cluster_list.currentRow(), 0), len(self.session.styles) - 1)

    def _enable_links(self) -> None:
        styles = self.session.styles
        self.join.setEnabled(len(styles) > 1)
        self.split.setEnabled(bool(styles) and len(styles[self._row].components) > 1)

    def _join(self) -> None:
        """Join the selected clusters or, if there is only one, ask which to join it with."""
        styles, own = self.session.styles, self._row
        rows = [row for row in self.cluster_list.selected_rows if row < len(styles)]
        if len(rows) > 1:
            self._regroup(with_joined, rows)
            return
        self.join_menu.clear()
        for row, other in enumerate(styles):
            if row != own:
                text = f"{styles[own].name} with {other.name}".replace("&", "&&")
                self.join_menu.addAction(text, partial(self._regroup, with_joined, [own, row]))
        self.join_menu.popup(self.join.mapToGlobal(self.join.rect().bottomLeft()))

    def _split(self) -> None:
        self._regroup(with_split, self._row)

    def _regroup[Rows](
        self, change: Callable[[Document, Result, Rows], Document], rows: Rows
    ) -> None:
        if (document := self.session.document) and (result := self.session.result):
            self.session.select(None)
            self.session.change(change(document, result, rows))

    def _rename(self) -> None:
        self.cluster_list.setCurrentRow(self._row)
        self.cluster_list.editItem(self.cluster_list.currentItem())

    def _recolour(self, row: int) -> None:
        style = self.session.styles[row]
        for i, name in enumerate(palette(QColorDialog.customCount())):
            QColorDialog.setCustomColor(i, QColor(name))
        chosen = QColorDialog.getColor(QColor(style.colour), self, f"Colour of {style.name}")
        if chosen.isValid():
            self._retag(row, colour=chosen.name())

    def _retag(self, row: int, **changes: str) -> None:
        if (document := self.session.document) and (result := self.session.result):
            self.session.change(retagged(document, result, row + 1, **changes))

    def _relate(self, name: str) -> None:
        self._wanted_column = name
        self.refresh()

    def _select_cluster(self, row: int) -> None:
        if result := self.session.result:
            rows, count = self.cluster_list.selected_rows, result.model.mixture.k
            rows = rows if len(rows) > 1 else [row]
            clusters = [each if each < count else NOISE for each in rows]
            self.select(lambda: np.isin(result.scores.labels, clusters))

    def _select_cell(self, group: int, cluster: int) -> None:
        if self._link and cluster >= 0:
            self.select(partial(self._link.table.rows_in, group, cluster))

    def _follow_selection(self) -> None:
        if self.session.selection is None:
            self.cluster_list.clearSelection()

    def _show_rival(self, row: int) -> None:
        if document := self.session.document:
            self.session.change(document.with_settings(solution=row + 1))
