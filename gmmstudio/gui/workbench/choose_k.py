"""The Choose K tab: every model that was compared, any of which a click loads."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QHideEvent

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.summaries.choice_of_k import (
    Elbow,
    RankedModel,
    compare_models,
    converge_leaders,
    elbow_of,
    fewer_not_tried,
    ranked_models,
    shown_among,
    spans_ks,
    with_result,
)
from gmmstudio.drawing.charts.curves import CRITERION_KEY, Dot, criterion_chart, elbow_charts
from gmmstudio.drawing.charts.shaded_tables import candidate_table
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.results import Candidate
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import (
    column,
    label,
    push_button,
    row,
    tab_only,
    text_button,
)
from gmmstudio.gui.workbench.chart_view import ChartView
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.gui.workbench.tab import BackgroundValue, Tab, heading, section
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.options.fit_options import Settings


class ChooseKTab(Tab):
    """Charts the criterion of every candidate model, and K-means' elbow and silhouette."""

    def __init__(self, session: Session, appearance: Appearance, actions: Actions) -> None:
        super().__init__(session, appearance)
        self._elbow: BackgroundValue[Elbow] = self.derived()
        self._candidates: tuple[Candidate, ...] = ()  # of the last finished comparison
        self._candidates_for: object = None  # their `_basis`
        self._components: object = None  # the tails and floors of the last run
        self._live: Sequence[Candidate] = ()  # of one that is under way
        self._sweep: Job | None = None
        self._converging: Job | None = None
        self._converged: tuple[Candidate, ...] = ()  # as that job left them
        self._ranked: list[RankedModel] = []

        tip = "Your fit stays as it is until you click another"
        self.start = text_button("Compare other values of K", self._start_sweep, "primary", tip)
        why = label("K was given, so no other value has been tried.", "muted", wrap=True)
        self._offer = section(why, tab_only(self.start))

        self.title, self.best = label(style="heading"), label(wrap=True)
        self.criterion = ChartView("Criterion against K", 184)
        self.leaders = ShadedTableView("Leading models", "load this model", by_row=True)
        self.leaders.clicked.connect(lambda i, _: self._load(self._ranked[i]))
        self.untried = label(style="muted", wrap=True)
        self.elbows = [ChartView(f"K-means' {name}", 124) for name in ("inertia", "silhouette")]
        for view in (self.criterion, *self.elbows):
            view.clicked.connect(self._load)
        key = label("choose a dot to load it", "muted")
        self._kmeans = section(heading("K-MEANS"), row(*self.elbows, spacing=10))
        legend = label(CRITERION_KEY, "key_line", wrap=True)
        header = row(self.title, None, key)
        self._charts = section(
            header, self.best, self.criterion, legend, self.leaders, self.untried
        )
        self.table = push_button(actions.compare_models, "Table for a paper, with tests…")
        self.set_body(column(self._offer, self._charts, self.table, self._kmeans, None, spacing=10))

        session.tabulated.connect(self._follow_fit)
        session.ended.connect(self._keep_table)
        session.requested.connect(self._drop_live)
        session.jobs.changed.connect(self._notice_stop)

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        """The last models compared, or none if their scores are not comparable with this fit."""
        return self._candidates if self._candidates_for == self._basis() else ()

    def display(self) -> bool:
        session = self.session
        if not (session.fit and session.history.present):
            return False
        dataset, settings = session.fit.dataset, session.history.present.settings
        candidates = self._live or self.candidates
        ranked = ranked_models(candidates, dataset, settings.criterion)
        self._offer.setVisible(not ranked)
        self.start.setEnabled(not self._sweep)
        self._charts.setVisible(bool(ranked))
        self._kmeans.setVisible(bool(ranked))
        if ranked:
            self._display_charts(ranked, dataset, settings)
            self.untried.setText(fewer_not_tried(candidates))
            self.untried.setVisible(bool(self.untried.text()))
            self._converge()
        return bool(ranked or (session.result and not session.busy))

    def _display_charts(
        self, ranked: list[RankedModel], dataset: Dataset, settings: Settings
    ) -> None:
        result, name = self.session.result, settings.criterion.upper()
        self._ranked, shown = ranked, shown_among(ranked, result)
        self.title.setText(f"{name}: LOWER IS BETTER")
        lead = "So far" if self._live else "★ Best"
        self.best.setText(f"{lead}: K = {ranked[0].k}. {ranked[0].family.description}")
        self.criterion.display(criterion_chart(ranked, name, shown, self.theme), self.theme)
        self.leaders.display(candidate_table(ranked, name, shown), self.theme)

        ks, elbow = sorted({one.k for one in ranked}), None
        if not self._live:
            work = partial(elbow_of, dataset, ks, settings.seed)
            elbow = self._elbow.get((dataset, ks), work)
        self._kmeans.setVisible(elbow is not None)
        if elbow:
            charts = elbow_charts(elbow, result.model.mixture.k if result else None, self.theme)
            for view, chart in zip(self.elbows, charts, strict=True):
                view.display(chart, self.theme)

    def hideEvent(self, _event: QHideEvent) -> None:
        self._stop_converging()

    def _converge(self) -> None:
        """While the tab is on show, search the models that have had only a short run."""
        result, candidates = self.session.result, self.candidates
        idle = not (self._live or self._converging or self.session.busy)
        if result and idle and candidates and candidates is not self._converged:
            self._converging = Job("", partial(converge_leaders, candidates, result))
            self._converging.tabulated.connect(self._follow_converging)
            self.session.jobs.start(self._converging, self._end_converging)

    def _follow_converging(self, job: Job, candidates: tuple[Candidate, ...]) -> None:
        if job is self._converging:
            self._candidates = candidates
            self.refresh()

    def _end_converging(self, candidates: tuple[Candidate, ...]) -> None:
        self._candidates = self._converged = candidates
        self._converging = None
        self.refresh()

    def _stop_converging(self) -> None:
        if self._converging:
            self._converging.cancel()
        self._converging = None

    def _basis(self) -> object:
        """What a table must share with a fit for their scores to be comparable."""
        fit, document = self.session.fit, self.session.history.present
        if fit and fit.run:  # while a search runs, those of the last run stand
            options = fit.run.fit.component_options
            self._components = options["distribution"], options["regularize"]
        return fit and document and (fit.dataset, document.settings.noise, self._components)

    def _follow_fit(self, candidates: Sequence[Candidate]) -> None:
        if spans_ks(candidates):
            self._live = candidates
            self.refresh()

    def _keep_table(self) -> None:
        """Keep the candidates across refits, so that they can be loaded one after another."""
        if not (result := self.session.result):
            return
        if spans_ks(result.run.fit.candidates):
            self._candidates, self._candidates_for = result.run.fit.candidates, self._basis()
        if self._candidates_for == self._basis():
            self._candidates = with_result(self._candidates, result)
        else:
            self._candidates, self._candidates_for = (), None
            self._elbow.forget()
        self._drop_live()

    def _start_sweep(self) -> None:
        if result := self.session.result:
            self._sweep = Job("Comparing values of K", partial(compare_models, result))
            self._sweep.tabulated.connect(self._follow_sweep)
            self._sweep.finished.connect(self._end_sweep)
            self.session.jobs.start(self._sweep, self._keep_sweep)
            self.refresh()

    def _follow_sweep(self, job: Job, candidates: Sequence[Candidate]) -> None:
        if job is self._sweep:
            self._follow_fit(candidates)

    def _keep_sweep(self, candidates: tuple[Candidate, ...]) -> None:
        self._candidates, self._candidates_for = candidates, self._basis()
        self._keep_table()

    def _end_sweep(self) -> None:
        if self.sender() is self._sweep:
            self._drop_live()

    def _notice_stop(self) -> None:
        if self._live and not (self._sweep or self.session.busy):
            self._drop_live()

    def _drop_live(self) -> None:
        self._stop_converging()
        if self._sweep:
            self._sweep.cancel()
        self._live, self._sweep = (), None
        self.refresh()

    def _load(self, choice: Dot | RankedModel) -> None:
        load_model(self.session, choice.k, choice.family)


def load_model(session: Session, k: int, family: Family | None) -> None:
    """Fit this K and family, with the transforms, tails and floors of the fit on show."""
    if document := session.document:
        name = family.name if family else document.settings.covariance
        document = document.pinned_to(session.run, floors=True)
        session.change(document.with_settings(k=(k, k), covariance=name, start=None))
