"""The controls of generated data."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QSpinBox

from gmmstudio.analysis.document.document import Document
from gmmstudio.data.generators import MOST_CLUSTERS, MOST_ROWS, generate, kind_named
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, form, push_button
from gmmstudio.gui.widgets.fields import Counter

_OVERLAP_STEPS = 20  # the slider's steps from 0 to 1


class RecipePanel(Panel):
    """Sets the size, groups and overlap of generated data. Hidden for other data."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.rows = Counter("How many points", 10, MOST_ROWS, lambda n: self._remake(n=n))
        self.rows.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        tip = "How many groups the data really has"
        self.groups = Counter(tip, 1, MOST_CLUSTERS, lambda k: self._remake(k=k))
        self.overlap = QSlider(Qt.Orientation.Horizontal)
        self.overlap.setMaximum(_OVERLAP_STEPS)
        self.overlap.setTracking(False)
        self.overlap.setPageStep(2)
        self.overlap.setToolTip("From well apart to run together")
        self.overlap.valueChanged.connect(lambda at: self._remake(overlap=at / _OVERLAP_STEPS))
        actions.resample.triggered.connect(self._resample)
        fields = form({"Points": self.rows, "Groups": self.groups, "Overlap": self.overlap})
        self.setLayout(column(fields, push_button(actions.resample, "New sample")))
        self.hide()

    def display(self, document: Document) -> None:
        recipe = document.recipe
        self.setVisible(recipe is not None)
        if recipe:
            kind = kind_named(recipe.kind)
            self.rows.display(recipe.n or kind.n)
            self.groups.display(recipe.k or kind.k)
            for control in (self.groups, self.overlap):
                control.setEnabled(not kind.weights)
            with QSignalBlocker(self.overlap):
                self.overlap.setValue(round(recipe.overlap * _OVERLAP_STEPS))

    def _resample(self) -> None:
        if recipe := self.document.recipe:
            self._remake(seed=recipe.seed + 1)

    def _remake(self, **changes: Any) -> None:
        document = self.document
        if document.recipe is None:  # a field reports its edit as it is hidden
            return
        recipe = replace(document.recipe, **changes)
        if "k" in changes and document.settings.fixed_k:
            document = document.with_settings(k=(recipe.k, recipe.k))
        self.session.derive(
            "Generating",
            replace(document, recipe=recipe),
            lambda old: old.with_table(generate(recipe)),
        )
