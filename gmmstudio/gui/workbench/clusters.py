"""The Clusters tab: what each cluster is like, what it goes with, and what else was found."""

from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.crosstab import Link, links_of
from gmmstudio.analysis.summaries.profiles import Profiles, profiles_of, rivals_of
from gmmstudio.drawing.charts.shaded_tables import (
    cluster_heads,
    count_table,
    profile_table,
    rival_table,
)
from gmmstudio.drawing.scene.cluster_styles import retagged
from gmmstudio.drawing.theme import palette
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, label, link, styled
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.gui.workbench.cluster_list import ClusterList, Entry
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.gui.workbench.tab import BackgroundValue, Tab, heading, section
from gmmstudio.words import counted, shortened


class ClustersTab(Tab):
    """Shows sizes, profiles, cross-tabulations with other columns, and rival solutions."""

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(session, appearance)
        self._profiles: BackgroundValue[Profiles] = self.derived()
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

        key = styled(label("mean ± SD"), "muted", "Red is above the overall mean, blue below")
        self._linked = section(heading("AGAINST OTHER COLUMNS"), self.against, self.crosstab)
        self._rivalry = section(heading("RIVAL SOLUTIONS"), self.rivals_note, self.rivals)
        sizes = section(heading("SIZE AND WEIGHT", self.rename, self.recolour), self.cluster_list)
        profile = section(heading("PROFILE", key), self.profile)
        self.set_body(column(sizes, profile, self._linked, self._rivalry, None, spacing=16))
        session.selected.connect(self._follow_selection)

    def display(self) -> bool:
        result, styles = self.session.result, self.session.styles
        if not result:
            return False
        profiles = self._profiles.get(result, lambda _: profiles_of(result))
        links = self._links.get(result, partial(links_of, result))
        if profiles and self.differs(profiles, links, self._wanted_column):
            self.cluster_list.display(self._entries(profiles), self.theme)
            self.profile.display(profile_table(profiles, styles), self.theme)
            self._display_rivals(result)
            self._linked.setEnabled(links is not None)
            if links is not None:
                self._display_links(links)
        return profiles is not None

    def _entries(self, profiles: Profiles) -> list[Entry]:
        heads = cluster_heads(self.session.styles)
        return [
            Entry(head, f"{counted(size, 'row')} · {weight:.1%}", traits, head is not heads[-1])
            for head, (size, weight, traits) in zip(heads, profiles.outline, strict=False)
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
            cluster = row if row < result.run.fit.start.k else -1  # the last entry is noise
            self.select(lambda: result.scores.labels == cluster)

    def _select_cell(self, group: int, cluster: int) -> None:
        if self._link and cluster >= 0:
            self.select(partial(self._link.table.rows_in, group, cluster))

    def _follow_selection(self) -> None:
        if self.session.selection is None:
            self.cluster_list.clearSelection()

    def _show_rival(self, row: int) -> None:
        if document := self.session.document:
            self.session.change(document.with_settings(solution=row + 1))
