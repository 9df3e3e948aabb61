"""The table of models for a paper. It stays open beside the window, and a click loads a model."""

from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.model_comparison import (
    ComparedModel,
    ModelComparison,
    comparison_around,
    families_to_compare,
)
from gmmstudio.drawing.charts.shaded_tables import comparison_key, comparison_table
from gmmstudio.drawing.export.tables import cells_of
from gmmstudio.engine.model.factor_analysis import MANY_COLUMNS
from gmmstudio.engine.model.families import Family, lpa_families
from gmmstudio.gui.commands.exporter import Exporter
from gmmstudio.gui.commands.sharing import offer_all_in
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import DIALOG_MARGINS, column, label, row, text_button
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.gui.widgets.progress import ProgressIndicator
from gmmstudio.gui.widgets.screen import resize_within_screen, room_for
from gmmstudio.gui.workbench.choose_k import load_model
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.options.fit_options import RESAMPLES

_OWN, _LPA, _ALL = "This fit's shape", "Latent profile models 1, 2, 3 and 6", "Every shape"
_ONLY_SOME = "With so many columns, shapes that would need far more rows are left out."
_WIDTH, _MOST_ROWS = 1000, 14  # pixels, and lines in view
_ROOM_FOR_MOST_ROWS, _FEWER_ROWS = 560, 9  # pixels, and lines on a shorter screen


class ModelTableDialog(QDialog):
    """Searches every model of some families in full, and tests each K on request."""

    def __init__(
        self, parent: QWidget, session: Session, appearance: Appearance, exporter: Exporter
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Table of models")
        self._session, self._appearance = session, appearance
        self.comparison: ModelComparison | None = None
        self._basis: object = None  # of that comparison, or of the job that is making one
        self._job: Job | None = None
        self.families = Chooser(
            "Which covariance families to compare", lambda _: self._follow(), "Shapes"
        )
        self.families.offer({each: each for each in (_OWN, _LPA, _ALL)}, _OWN)
        self.families.setMinimumWidth(280)
        tip = f"The bootstrap likelihood-ratio test against K − 1, from {RESAMPLES} samples"
        self.test = text_button("Test each K", self._ask_for_tests, tip=tip)
        rows = _MOST_ROWS if room_for(self).height() >= _ROOM_FOR_MOST_ROWS else _FEWER_ROWS
        self.table = ShadedTableView("Models", "load this model", rows, by_row=True)
        self.table.clicked.connect(self._load)
        self.key = label(style="muted", wrap=True)
        self.copy = text_button("Copy", lambda: exporter.copy_cells(cells_of(self.table.content)))
        self.export = text_button(
            "Export…", lambda: exporter.export_table("Models", self.table.content)
        )
        self.progress = ProgressIndicator(session)
        close = text_button("Close", self.reject)
        close.setDefault(True)
        top, bottom = (
            row(self.families, self.test, None),
            row(self.progress, None, self.copy, self.export, close),
        )
        self.setLayout(
            column(top, self.table, self.key, None, bottom, spacing=10, margins=DIALOG_MARGINS)
        )
        resize_within_screen(self, _WIDTH, 360)
        offer_all_in(exporter, self)
        for signal in (session.ended, appearance.changed):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def hideEvent(self, _event: QHideEvent) -> None:
        if self._job:
            self._job.cancel()
            self._job = self._basis = None

    def _families_of(self, result: Result) -> tuple[Family, ...]:
        own = result.model.family
        # The factors stay in the table when a model without them is loaded from it.
        factors = own.factors or max((one.family.factors for one in self._models), default=0)
        every = families_to_compare(result.dataset.rows, factors)
        lpa = tuple(each for each in lpa_families(len(result.dataset.columns)) if each in every)
        return {_OWN: (own,), _LPA: lpa, _ALL: every}[self.families.value]

    def _follow(self) -> None:
        """Search again only if the table cannot stand beside the fit on show."""
        if self.isVisible() and (result := self._session.result):
            fit, settings = result.run.fit, result.run.settings
            families, ks = self._families_of(result), {one.k for one in self._models}
            basis = result.dataset, fit.component_options, fit.problem.noise, families, settings.lrt
            if basis != self._basis or (ks and fit.start.k > max(ks) and not self._job):
                if self._job:
                    self._job.cancel()
                self._basis, self.comparison = basis, None
                work = partial(comparison_around, result, families, settings.lrt)
                self._job = Job("Testing" if settings.lrt else "Searching every model", work)
                self._job.finished.connect(self._end)
                self._session.jobs.start(self._job, self._keep)
        self._display()

    @property
    def _models(self) -> tuple[ComparedModel, ...]:
        return self.comparison.models if self.comparison else ()

    def _keep(self, comparison: ModelComparison) -> None:
        self.comparison = comparison

    def _end(self) -> None:
        """After a cancel or a failure, the settings stop asking for tests."""
        session = self._session
        if self.sender() is self._job:
            self._job = None
            if not (self.comparison or session.busy) and session.document:
                session.change(session.document.with_settings(lrt=0))
            self._display()

    def _display(self) -> None:
        comparison, result = self.comparison, self._session.result
        for widget in (self.table, self.copy, self.export):
            widget.setEnabled(bool(comparison and result))
        self.test.setEnabled(bool(comparison and result and not result.run.settings.lrt))
        self.families.setEnabled(bool(result and result.dataset.columns))
        if comparison:
            self.table.display(comparison_table(comparison, result), self._appearance.theme)
            notices = (notice.text for notice in comparison.notices)
            wide = result and len(result.dataset.columns) >= MANY_COLUMNS
            some = [_ONLY_SOME] * bool(wide and self.families.value != _OWN)
            self.key.setText(" ".join([comparison_key(comparison), *some, *notices]))
            height = max(self.height(), self.heightForWidth(self.width()))
            resize_within_screen(self, self.width(), height)
        elif not self._job:
            self.key.setText("There is no table for this fit.")

    def _ask_for_tests(self) -> None:
        if document := self._session.document:
            self._session.change(document.with_settings(lrt=RESAMPLES))

    def _load(self, line: int) -> None:
        load_model(self._session, self._models[line].k, self._models[line].family)
