"""A lesson's words, and the buttons for its scenes."""

import math
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QPushButton, QSlider

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.teaching.lessons import Lesson, lessons
from gmmstudio.gui.classroom.commentary import number
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import boxed, column, label, row, styled, tab_only, tool_button

_MOST_SCENES = 5  # buttons, made once and shared by all lessons
_NOTCHES_A_DECADE = 10  # the variance slider is logarithmic


class LessonCard(Panel):
    """Shows the document's lesson, and the outcome of each scene seen so far."""

    wanted = Signal(object)  # another lesson

    def __init__(self, session: Session, player: Player, actions: Actions) -> None:
        super().__init__(session)
        self._player = player
        self._turns = {-1: actions.previous_scene, 1: actions.next_scene}
        for by, action in self._turns.items():
            action.setEnabled(False)
            action.triggered.connect(lambda _=False, by=by: self._turn(by))
        self._lesson: Lesson | None = None
        self._scene = 0
        self._outcomes: dict[int, str] = {}  # of the scenes that have been seen
        self.title, self.text = label(style="title", wrap=True), label(wrap=True)
        self.scenes = [tab_only(styled(QPushButton(), "scene")) for _ in range(_MOST_SCENES)]
        for index, button in enumerate(self.scenes):
            button.setCheckable(True)
            button.clicked.connect(lambda _, index=index: self._go_to(index))
        self.variance = styled(QSlider(Qt.Orientation.Horizontal), tip="The shared variance")
        self.variance.setAccessibleName("Variance")
        self.variance.setRange(-2 * _NOTCHES_A_DECADE, 13)
        self.variance.valueChanged.connect(self._set_variance)
        self._reading = label(style="muted")
        self._reading.setMinimumWidth(96)
        self._slider = boxed(row(self._reading, self.variance))
        self.outcomes = label(style="muted")
        scenes = row(*self.scenes, spacing=4)
        buttons = (tool_button(a, "slight") for a in (*self._turns.values(), actions.end_lesson))
        top = row((self.title, 1), *buttons, spacing=0)
        self.setLayout(column(top, self.text, scenes, self._slider, self.outcomes, spacing=8))

    def display(self, document: Document) -> None:
        lesson = lessons().get(document.view.lesson)
        self.setVisible(lesson is not None)
        if lesson is not self._lesson:
            self._lesson, self._outcomes = lesson, {}
        self._scene = min(document.view.scene, len(lesson.scenes) - 1) if lesson else 0
        for by, action in self._turns.items():
            action.setEnabled(self._beside(by) is not None)
        if lesson is None:
            return
        self.title.setText(lesson.title)
        self.text.setText(lesson.text)
        scene = lesson.scenes[self._scene].recipe, lesson.settings(self._scene)
        unchanged = (document.recipe, document.settings) == scene
        labels = [scene.label for scene in lesson.scenes if scene.label]
        for index, button in enumerate(self.scenes):
            button.setVisible(index < len(labels))
            button.setText(labels[index] if index < len(labels) else "")
            button.setChecked(unchanged and index == self._scene)

        variance, result = document.settings.variance, self.session.result
        self._slider.setVisible(bool(variance))
        self._reading.setText(f"Variance {variance:.2g}")
        with QSignalBlocker(self.variance):
            self.variance.setValue(round(_NOTCHES_A_DECADE * math.log10(variance or 1)))
        if labels and unchanged and result and not self.session.busy:
            self._outcomes[self._scene] = _outcome(lesson, self._scene, result)
        self.outcomes.setText("\n".join(text for _, text in sorted(self._outcomes.items())))
        self.outcomes.setVisible(bool(self._outcomes) and not document.view.half_steps)

    def _beside(self, by: int) -> int | Lesson | None:
        """Return the scene `by` steps away or, past either end, the neighbouring lesson."""
        if not self._lesson:
            return None
        if 0 <= self._scene + by < len(self._lesson.scenes):
            return self._scene + by
        index = list(lessons()).index(self._lesson.name) + by
        return dict(enumerate(lessons().values())).get(index)

    def _turn(self, by: int) -> None:
        beside = self._beside(by)
        if isinstance(beside, int):
            self._go_to(beside)
        elif beside:
            self.wanted.emit(beside)

    def _go_to(self, scene: int) -> None:
        assert self._lesson
        view = replace(self.document.view, scene=scene)
        self.session.change(replace(self._lesson.document(scene), view=view))

    def _set_variance(self, notch: int) -> None:
        self._player.open_at(math.inf)
        self.set_model(variance=10 ** (notch / _NOTCHES_A_DECADE))


def _outcome(lesson: Lesson, scene: int, result: Result) -> str:
    marked = zip(("mixture", "K-means"), result.agreements or (), strict=False)
    return f"{lesson.scenes[scene].label}: " + lesson.outcome.format(
        likelihood=number(result.criteria.log_likelihood, ",.1f"),
        bic=number(result.criteria.bic, ",.0f"),
        iterations=result.end.em.iteration,
        accuracies=", ".join(f"{name} {each.accuracy:.0%}" for name, each in marked),
    )
