"""A lesson's words, and the buttons for its scenes."""

import math
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QPushButton, QSlider

from gmmstudio.analysis.document import Document
from gmmstudio.analysis.lessons import Lesson, lessons
from gmmstudio.analysis.result import Result
from gmmstudio.gui.classroom.commentary import number
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.player import Player
from gmmstudio.gui.session import Session
from gmmstudio.gui.widgets import boxed, column, label, row, styled

_MOST_SCENES = 5
_NOTCHES_A_DECADE = 10


class LessonCard(Panel):
    def __init__(self, session: Session, player: Player) -> None:
        super().__init__(session)
        self._player = player
        self._lesson: Lesson | None = None
        self._scene = 0
        self._outcomes: dict[int, str] = {}  # of the scenes that have been seen
        self._staged: Document | None = None
        self.title, self.text = label(style="title", wrap=True), label(wrap=True)
        self.scenes = [styled(QPushButton(), "scene") for _ in range(_MOST_SCENES)]
        for index, button in enumerate(self.scenes):
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _, index=index: self._go_to(index))
        self.variance = styled(QSlider(Qt.Orientation.Horizontal), tip="The shared variance")
        self.variance.setRange(-2 * _NOTCHES_A_DECADE, 13)
        self.variance.valueChanged.connect(self._set_variance)
        self._reading = label(style="muted")
        self._reading.setMinimumWidth(96)
        self._slider = boxed(row(self._reading, self.variance))
        self.outcomes = label(style="muted")
        scenes = row(*self.scenes, spacing=4)
        self.setLayout(
            column(self.title, self.text, scenes, self._slider, self.outcomes, spacing=8)
        )

    def display(self, document: Document) -> None:
        lesson = lessons().get(document.view.lesson)
        self.setVisible(lesson is not None)
        if lesson is not self._lesson:
            self._lesson, self._scene, self._outcomes, self._staged = lesson, 0, {}, document
        if lesson is None:
            return
        self.title.setText(lesson.title)
        self.text.setText(lesson.text)
        as_staged = bool(self._staged and document.fits_like(self._staged))
        labels = [scene.label for scene in lesson.scenes if scene.label]
        for index, button in enumerate(self.scenes):
            button.setVisible(index < len(labels))
            button.setText(labels[index] if index < len(labels) else "")
            button.setChecked(as_staged and index == self._scene)

        variance, result = document.settings.variance, self.session.result
        self._slider.setVisible(bool(variance))
        self._reading.setText(f"Variance {variance:.2g}")
        with QSignalBlocker(self.variance):
            self.variance.setValue(round(_NOTCHES_A_DECADE * math.log10(variance or 1)))
        if labels and as_staged and result and not self.session.busy:
            self._outcomes[self._scene] = _outcome(lesson, self._scene, result)
        self.outcomes.setText("\n".join(text for _, text in sorted(self._outcomes.items())))
        self.outcomes.setVisible(bool(self._outcomes))

    def _go_to(self, scene: int) -> None:
        assert self._lesson
        self._scene = scene
        self._staged = replace(self._lesson.document(scene), view=self.document.view)
        self.session.change(self._staged)

    def _set_variance(self, notch: int) -> None:
        self._player.open_at(math.inf)
        self.set_model(variance=10 ** (notch / _NOTCHES_A_DECADE))


def _outcome(lesson: Lesson, scene: int, result: Result) -> str:
    accuracies = [f"{each.accuracy:.0%}" for each in result.agreements or ()]
    return f"{lesson.scenes[scene].label}: " + lesson.outcome.format(
        likelihood=number(result.criteria.log_likelihood, ",.1f"),
        bic=number(result.criteria.bic, ",.0f"),
        iterations=result.end.em.iteration,
        accuracies=" against ".join(accuracies),
    )
