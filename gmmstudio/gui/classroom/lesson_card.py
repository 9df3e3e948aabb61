"""A lesson's words, and the buttons for its scenes."""

import math
from dataclasses import replace
from functools import partial
from string import Template

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.teaching.lessons import OWN, Lesson
from gmmstudio.drawing.charts.curves import Chart, Dot
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.files.saved.lessons import MOST_SCENES, lesson_of, lessons
from gmmstudio.gui.classroom.commentary import number
from gmmstudio.gui.classroom.overview import criteria_charts, thumbnail
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, label, row, styled, tab_only, tool_button
from gmmstudio.gui.widgets.log_slider import LogSlider
from gmmstudio.gui.workbench.chart_view import ChartView
from gmmstudio.gui.workers.jobs import LatestJob

_LETTERS_ACROSS = 44  # that a row of buttons has room for
_PADDING = 3  # of a button, in letters
_PICTURE = QSize(120, 92)  # pixels, on a scene's button
_CHART_HEIGHT = 112  # pixels


class LessonCard(Panel):
    """Shows the document's lesson, and the outcome of each scene seen so far."""

    wanted = Signal(object)  # another lesson

    def __init__(
        self,
        session: Session,
        player: Player,
        appearance: Appearance,
        actions: Actions,
        plot_area: PlotArea,
    ) -> None:
        super().__init__(session)
        self._player, self._appearance, self._plot_area = player, appearance, plot_area
        self._turns = {-1: actions.previous_scene, 1: actions.next_scene}
        for by, action in self._turns.items():
            action.setEnabled(False)
            action.triggered.connect(lambda _=False, by=by: self._turn(by))
        self._lesson: Lesson | None = None
        self._scene = 0
        self._outcomes: dict[int, str] = {}  # of the scenes that have been seen
        self.title, self.text = label(style="title", wrap=True), label(wrap=True)
        self.scene_text = label(wrap=True)
        self.scenes = [tab_only(styled(QToolButton(self), "scene")) for _ in range(MOST_SCENES)]
        for index, button in enumerate(self.scenes):
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda _, index=index: self._go_to(index))
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self.variance = LogSlider("Variance", "The shared variance", 0.01, 20)
        self.prior = LogSlider(
            "Prior", "The Dirichlet prior's weight for each component", 0.001, 1000
        )
        self.variance.chosen.connect(partial(self._slide, "variance"))
        self.prior.chosen.connect(partial(self._slide, "prior"))
        self.outcomes = label(style="muted", wrap=True)
        self.charts = [ChartView(name, _CHART_HEIGHT) for name in ("Log-likelihood", "BIC")]
        for view in self.charts:
            view.clicked.connect(partial(self._go_to_dot, view))
        self._overview = LatestJob(session.jobs, self)
        appearance.changed.connect(self._lay_out_scenes)
        buttons = (tool_button(a, "slight") for a in (*self._turns.values(), actions.end_lesson))
        top = row((self.title, 1), *buttons, spacing=0)
        parts = self.scene_text, self.variance, self.prior, self.outcomes, *self.charts
        self.setLayout(column(top, self.text, self._grid, *parts, spacing=8))

    def display(self, document: Document) -> None:
        lesson = lesson_of(document)
        self.setVisible(lesson is not None)
        if lesson is not self._lesson:
            self._lesson, self._outcomes = lesson, {}
            self._lay_out_scenes()
        self._scene = min(max(document.view.scene, 0), len(lesson.scenes) - 1) if lesson else 0
        for by, action in self._turns.items():
            action.setEnabled(self._beside(by) is not None)
        if lesson is None:
            return
        scene = lesson.scenes[self._scene]
        self.title.setText(lesson.title)
        for part, text in ((self.text, lesson.text), (self.scene_text, scene.text)):
            part.setText(text)
            part.setVisible(bool(text))
        unchanged = (document.recipe, document.settings) == (scene.data.recipe, scene.settings)
        for index, button in enumerate(self.scenes):
            button.setChecked(unchanged and index == self._scene)

        self.variance.display(document.settings.variance)
        self.prior.display(document.settings.prior)
        result = self.session.result
        if lesson.outcome and unchanged and result and not self.session.busy:
            self._outcomes[self._scene] = f"{scene.label}: {_outcome(lesson.outcome, result)}"
        self.outcomes.setText("\n".join(text for _, text in sorted(self._outcomes.items())))
        self.outcomes.setVisible(bool(self._outcomes) and not document.view.half_steps)
        self._show_charts([view.chart for view in self.charts if view.chart])

    def _lay_out_scenes(self) -> None:
        """Place a button for each scene, and start on the overview if the lesson has one."""
        lesson, theme = self._lesson, self._appearance.theme
        scenes, overview = (lesson.scenes, lesson.overview) if lesson else ((), "")
        labels = [scene.label or str(at) for at, scene in enumerate(scenes, 1) if len(scenes) > 1]
        fitting = max(_LETTERS_ACROSS // (max(map(len, labels), default=0) + _PADDING), 1)
        rows = math.ceil(len(labels) / (2 if overview == "pictures" else fitting))
        styles = Qt.ToolButtonStyle
        for button in self.scenes:
            self._grid.removeWidget(button)
            button.hide()
            button.setToolButtonStyle(styles.ToolButtonTextOnly)
        for index, (button, text) in enumerate(zip(self.scenes, labels, strict=False)):
            self._grid.addWidget(button, *divmod(index, math.ceil(len(labels) / rows)))
            button.setText(text.replace("&", "&&"))
            button.show()
        for view in self.charts:
            view.display(None, theme)
            view.magnification = self._appearance.magnification
            view.setFixedHeight(round(_CHART_HEIGHT * view.magnification))
            view.setVisible(overview == "criteria")

        size, ratio = _PICTURE * self._appearance.magnification, self.devicePixelRatioF()

        def show_pictures(images: list[QImage]) -> None:
            for button, image in zip(self.scenes, images * (lesson is self._lesson), strict=False):
                button.setToolButtonStyle(styles.ToolButtonTextUnderIcon)
                button.setIconSize(size)
                button.setIcon(QIcon(QPixmap.fromImage(image)))

        if lesson and overview == "criteria":
            self._overview.start(partial(criteria_charts, lesson, theme), self._show_charts)
        elif lesson and overview == "pictures":
            self._overview.start(
                lambda job: [
                    thumbnail(lesson, at, size, theme, ratio, job) for at in range(len(scenes))
                ],
                show_pictures,
            )

    def _show_charts(self, charts: list[Chart]) -> None:
        for view, chart in zip(self.charts, charts, strict=False):
            shown = dict(enumerate(chart.curves[0].dots)).get(self._scene)
            view.display(replace(chart, shown=shown), self._appearance.theme)

    def _beside(self, by: int) -> int | Lesson | None:
        """Return the scene `by` steps away or, past either end, the neighbouring lesson."""
        if not self._lesson:
            return None
        if 0 <= self._scene + by < len(self._lesson.scenes):
            return self._scene + by
        if self._lesson.name == OWN:
            return None
        index = list(lessons()).index(self._lesson.name) + by
        return dict(enumerate(lessons().values())).get(index)

    def _turn(self, by: int) -> None:
        beside = self._beside(by)
        if isinstance(beside, int):
            self._go_to(beside)
        elif beside:
            self.wanted.emit(beside)

    def _go_to_dot(self, view: ChartView, dot: Dot) -> None:
        self._go_to(view.shown.curves[0].dots.index(dot))

    def _go_to(self, index: int) -> None:
        """The user's changes to the view are kept, unless the new scene has a view of its own."""
        assert self._lesson
        before, scene = self._lesson.scenes[self._scene], self._lesson.scenes[index]
        document = self._lesson.document(index)
        if scene.view == before.view:
            document = replace(document, view=replace(self.document.view, scene=index))
        bounds = Bounds(*scene.bounds) if scene.bounds else None
        self._plot_area.open_at(bounds if document.table is not self.document.table else None)
        self._plot_area.look_at(bounds)
        self._player.open_at(scene.iteration)
        self.session.change(document, refit=True)

    def _slide(self, name: str, value: float) -> None:
        self._player.open_at(math.inf)
        self.set_model(**{name: value})


def _outcome(template: str, result: Result) -> str:
    marked = zip(("mixture", "K-means"), result.agreements or (), strict=False)
    return Template(template).safe_substitute(
        log_likelihood=number(result.criteria.log_likelihood, ",.1f"),
        bic=number(result.criteria.bic, ",.0f"),
        iterations=result.end.em.iteration,
        accuracies=", ".join(f"{name} {each.accuracy:.0%}" for name, each in marked),
    )
