"""The Clusters tab: what each cluster is like, what it goes with, and what else was found."""

from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from gmmstudio.analysis.crosstab import Link, links_of
from gmmstudio.analysis.profiles import Profiles, profiles_of, rivals_of
from gmmstudio.analysis.result import Result
from gmmstudio.drawing.colours import palette
from gmmstudio.drawing.grids import cluster_heads, count_grid, profile_grid, rival_grid
from gmmstudio.drawing.looks import retagged
from gmmstudio.gui.appearance import Appearance
from gmmstudio.gui.fields import Chooser
from gmmstudio.gui.session import Session
from gmmstudio.gui.widgets import column, label, link, styled
from gmmstudio.gui.workbench.grid_view import GridView
from gmmstudio.gui.workbench.roster import Entry, Roster
from gmmstudio.gui.workbench.tab import Derived, Tab, heading, section
from gmmstudio.words import counted, shortened


class ClustersTab(Tab):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(session, appearance)
        self._profiles: Derived[Profiles] = self.derived()
        self._links: Derived[tuple[Link, ...]] = self.derived()
        self._link: Link | None = None
        self._wanted_column = ""

        self.roster = Roster()
        self.roster.renamed.connect(lambda row, name: self._retag(row, name=name))
        self.roster.dot_clicked.connect(self._recolour)
        self.roster.chosen.connect(self._select_cluster)
        self.rename = link("Rename", "Name the cluster; or double-click it", self._rename)
        self.recolour = link(
            "Colour", "Recolour the cluster; or click its dot", lambda: self._recolour(self._row)
        )
        self.profile = GridView("Profile", most_rows=8)
        self.against = Chooser(
            "Columns that were not fitted, strongest link first", self._relate, "Against"
        )
        self.crosstab = GridView("Cross-tabulation", "select these rows")
        self.crosstab.clicked.connect(self._select_cell)
        self.rivals = GridView("Rival solutions", "show this solution", most_rows=6, by_row=True)
        self.rivals.clicked.connect(self._show_rival)
        self.rivals_note = label(style="muted", wrap=True)

        key = styled(label("mean ± SD"), "muted", "Red is above the overall mean, blue below")
        self._linked = section(heading("AGAINST OTHER COLUMNS"), self.against, self.crosstab)
        self._rivalry = section(heading("RIVAL SOLUTIONS"), self.rivals_note, self.rivals)
        self.set_body(
            column(
                section(heading("SIZE AND WEIGHT", self.rename, self.recolour), self.roster),
                section(heading("PROFILE", key), self.profile),
                *(self._linked, self._rivalry, None),
                spacing=16,
            )
        )
        session.selected.connect(self._follow_selection)

    def display(self) -> bool:
        result, looks = self.session.result, self.session.looks
        if not result:
            return False
        profiles = self._profiles.get(result, lambda _: profiles_of(result))
        links = self._links.get(result, partial(links_of, result))
        if profiles and self.differs(profiles, links, self._wanted_column):
            self.roster.display(self._entries(profiles), self.theme)
            self.profile.display(profile_grid(profiles, looks), self.theme)
            self._display_rivals(result)
            self._linked.setEnabled(links is not None)
            if links is not None:
                self._display_links(links)
        return profiles is not None

    def _entries(self, profiles: Profiles) -> list[Entry]:
        heads = cluster_heads(self.session.looks)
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
        grid = count_grid(self._link.table, cluster_heads(self.session.looks))
        self.crosstab.display(grid, self.theme)

    def _display_rivals(self, result: Result) -> None:
        rivals = rivals_of(result)
        self._rivalry.setVisible(bool(rivals))
        self.rivals_note.setText(
            "Where other starts ended. Lower BIC is better; choose one to see it."
            if len(rivals) > 1
            else "The search found no other solution."
        )
        self.rivals.display(rival_grid(rivals, result.run.settings.solution), self.theme)

    @property
    def _row(self) -> int:
        return min(max(self.roster.currentRow(), 0), len(self.session.looks) - 1)

    def _rename(self) -> None:
        self.roster.setCurrentRow(self._row)
        self.roster.editItem(self.roster.currentItem())

    def _recolour(self, row: int) -> None:
        look = self.session.looks[row]
        for i, name in enumerate(palette(QColorDialog.customCount())):
            QColorDialog.setCustomColor(i, QColor(name))
        chosen = QColorDialog.getColor(QColor(look.colour), self, f"Colour of {look.name}")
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
            self.select(
                lambda: result.scores.labels == (row if row < result.run.fit.start.k else -1)
            )

    def _select_cell(self, group: int, cluster: int) -> None:
        if self._link and cluster >= 0:
            self.select(partial(self._link.table.rows_in, group, cluster))

    def _follow_selection(self) -> None:
        if self.session.selection is None:
            self.roster.clearSelection()

    def _show_rival(self, row: int) -> None:
        if document := self.session.document:
            self.session.change(document.with_settings(solution=row + 1))
