"""The settings that most people never need."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox

from gmmstudio.analysis.document import Document
from gmmstudio.analysis.settings import Noise
from gmmstudio.engine.criteria import Criterion
from gmmstudio.engine.starts import Seeding
from gmmstudio.engine.stopping import Ending
from gmmstudio.gui.fields import Chooser, Counter
from gmmstudio.gui.panels.model import as_one_run
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.session import Session
from gmmstudio.gui.widgets import column, form

_STARTS = {
    None: "Best of many",
    Seeding.RANDOM_ROWS: "Random rows",
    Seeding.PLUS_PLUS: "k-means++",
    Seeding.KMEANS: "K-means",
}
_RULES = {
    Ending.LIKELIHOOD: "Likelihood",
    Ending.MEANS: "Means",
    Ending.PARAMETERS: "All parameters",
}
_TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10, 0.0)


class AdvancedPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.start = Chooser("Where EM and K-means begin", self._set_start)
        self.rule = Chooser("EM stops once this stops changing", lambda x: self._set_stop(rule=x))
        self.tolerance = Chooser(
            "The change that counts as none", lambda x: self._set_stop(tolerance=x)
        )
        self.limit = Counter(
            "The most iterations", 1, 10**6, lambda n: self._set_stop(max_iterations=n)
        )
        self.criterion = Chooser(
            "What chooses an automatic K or shape", lambda x: self.set_model(criterion=x)
        )
        self.noise = Chooser(
            "A uniform component that takes outliers", lambda x: self.set_model(noise=x)
        )
        self.seed = Counter(
            "The same seed gives the same fit", 0, 2**31 - 1, lambda n: self.set_model(seed=n)
        )
        self.standardize = QCheckBox("Standardise the columns")
        self.standardize.setToolTip("Scale each column to a standard deviation of 1 before fitting")
        self.standardize.clicked.connect(lambda on: self.set_data(standardize=on))
        fields = {
            "Start": self.start,
            "Stop on": self.rule,
            "Tolerance": self.tolerance,
            "Limit": self.limit,
            "Criterion": self.criterion,
            "Noise": self.noise,
            "Seed": self.seed,
        }
        self.setLayout(column(form(fields), self.standardize, spacing=8))

    def display(self, document: Document) -> None:
        settings, stopping = document.settings, document.settings.stopping
        self.start.offer(_STARTS, settings.start)
        self.rule.offer(_RULES, stopping.rule)
        tolerances = sorted({*_TOLERANCES, stopping.tolerance}, reverse=True)
        self.tolerance.offer({value: f"{value:g}" for value in tolerances}, stopping.tolerance)
        self.limit.display(stopping.max_iterations)
        self.criterion.offer({each: each.upper() for each in Criterion}, settings.criterion)
        self.noise.offer({each: each.title() for each in Noise}, settings.noise)
        self.seed.display(settings.seed)
        self.standardize.setChecked(settings.data.standardize)

    def _set_start(self, seeding: Seeding | None) -> None:
        if seeding:
            self.session.change(as_one_run(self.session, seeding))
        else:
            self.set_model(start=None)

    def _set_stop(self, **changes: Any) -> None:
        self.set_model(stopping=replace(self.document.settings.stopping, **changes))
