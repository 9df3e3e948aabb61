"""The Compare tab: the mixture against K-means."""

from functools import partial

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.comparison import Comparison, compare, iteration_seconds
from gmmstudio.drawing.charts.shaded_tables import (
    cluster_heads,
    count_table,
    kmeans_heads,
    score_table,
)
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, label, tab_only, text_button
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.gui.workbench.tab import BackgroundValue, Tab, heading, section
from gmmstudio.words import counted

_HINT = "select these rows"


class CompareTab(Tab):
    """Shows both methods' scores, their agreement, and each against any known classes."""

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(session, appearance)
        self._found: BackgroundValue[tuple[Comparison, tuple[float, float]]] = self.derived()
        self._comparison: Comparison | None = None

        self.verdict, self.agreement = label(style="verdict", wrap=True), label(wrap=True)
        self.scores = ShadedTableView("Scores")
        tip = "Pick them out in both panes and in Rows"
        self.disputed = tab_only(text_button("", self._highlight, tip=tip))
        self.disputed.setCheckable(True)
        self.table = ShadedTableView("K-means against the mixture", _HINT)
        self.table.clicked.connect(self._select_pair)
        self.confusions = [
            ShadedTableView(f"Classes against {of}", _HINT) for of in ("mixture", "K-means")
        ]
        for side, view in enumerate(self.confusions):
            view.clicked.connect(partial(self._select_class, side))
        self._confused = [
            section(heading(f"TRUE CLASSES AND {title}"), view)
            for title, view in zip(("THE MIXTURE", "K-MEANS"), self.confusions, strict=True)
        ]
        key = label("the mixture's clusters across", "muted")
        scores = section(self.verdict, self.scores)
        agreement = section(heading("AGREEMENT", key), self.agreement, self.table, self.disputed)
        self.set_body(column(scores, agreement, *self._confused, None, spacing=16))

    def display(self) -> bool:
        result = self.session.result
        found = result and self._found.get(
            result, lambda job: (compare(result, job), iteration_seconds(result))
        )
        if not (result and found):
            return False
        self._comparison, seconds = found
        if self.differs(found):
            self._fill(result, self._comparison, seconds)
        highlighted = self.session.selection is self._comparison.disputed
        rows = counted(self._comparison.n_disputed, "disputed row")
        self.disputed.setChecked(highlighted)
        self.disputed.setText(f"{'Highlighting' if highlighted else 'Highlight'} {rows}")
        return True

    def _fill(self, result: Result, comparison: Comparison, seconds: tuple[float, float]) -> None:
        styles, theme = self.session.styles, self.theme
        heads = cluster_heads(styles), kmeans_heads(result, styles)
        self.verdict.setText(comparison.verdict)
        self.scores.display(score_table(comparison, result, seconds), theme)
        self.agreement.setText(comparison.agreement_sentence)
        counts = count_table(comparison.table, heads[0], comparison.partners, heads[1])
        self.table.display(counts, theme)
        self.disputed.setVisible(comparison.n_disputed > 0)
        for i, marks in enumerate((comparison.mixture.marks, comparison.kmeans.marks)):
            self._confused[i].setVisible(marks is not None)
            if marks:
                counts = count_table(marks.confusion, heads[i], marks.order)
                self.confusions[i].display(counts, theme)

    def _highlight(self, wanted: bool) -> None:
        assert self._comparison
        self.session.select(self._comparison.disputed if wanted else None)

    def _select_pair(self, row: int, cluster: int) -> None:
        if (found := self._comparison) and cluster >= 0:
            self.select(partial(found.table.rows_in, int(found.partners[row]), cluster))

    def _select_class(self, side: int, row: int, cluster: int) -> None:
        assert self._comparison
        marks = (self._comparison.mixture, self._comparison.kmeans)[side].marks
        if marks and cluster >= 0:
            self.select(partial(marks.confusion.rows_in, int(marks.order[row]), cluster))
