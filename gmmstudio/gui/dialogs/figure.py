"""Chooses what a figure holds, with a preview, before it is saved or copied."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QLineEdit, QWidget

from gmmstudio.drawing.export.drawing import MOST_SCALE, Drawing
from gmmstudio.drawing.export.figure import figure_of
from gmmstudio.drawing.export.findings import Findings
from gmmstudio.drawing.export.slide_options import chosen_iterations, parse_iterations
from gmmstudio.drawing.export.strip import strip_of
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.pictures import KMEANS, MIXTURE, PICTURES, pictures_for
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import DARK, LIGHT, Theme
from gmmstudio.gui.dialogs.drawing_preview import DrawingPreview
from gmmstudio.gui.widgets.builders import DIALOG_MARGINS, column, label, row, text_button
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.gui.workers.jobs import Job, Jobs
from gmmstudio.options.view import SecondPane

SAVE, COPY = 1, 2  # the dialog's result codes

_PANES = {PICTURES: "Both panes", PICTURES[:1]: MIXTURE, PICTURES[1:]: KMEANS}
_STRIP = "iterations"
_CHARTS = {
    _STRIP: "Strip of iterations",
    "profile": "Profile plot",
    "profile-raw": "Profile plot, raw",
    "pairs": "Pairs of columns",
    "criterion": "Criterion by K",
    "inertia": "Inertia by K",
    "silhouette": "Silhouette by K",
}
_THEMES = {LIGHT: "Light", DARK: "Dark"}
_PREVIEW = QSize(880, 400)  # pixels


def background_chooser(theme: Theme, on_choice: Callable[[], None]) -> Chooser:
    """Make the choice between a light and a dark background, which starts at `theme`."""
    chooser = Chooser("The background", lambda _: on_choice(), "Background")
    chooser.offer(_THEMES, theme)
    chooser.setMinimumWidth(90)
    return chooser


class FigureDialog(QDialog):
    """Previews a figure. `exec` returns SAVE, COPY, or 0 if cancelled."""

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        scene: Scene,
        bounds: Bounds | None,
        findings: Findings | None,
    ) -> None:
        """With the `findings` of a finished fit, its charts are offered too."""
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self._findings, self._scene, self._bounds = findings, scene, bounds
        self.preview = DrawingPreview(self, jobs, _PREVIEW)
        self.preview.changed.connect(self._refresh)
        self.panes = Chooser("What to draw", lambda _: self._draw(), "Figure")
        charts = dict(_CHARTS) if findings else {}
        if len(scene.cloud.dataset.columns) < 2:
            charts.pop("pairs", None)
        profile = "profile" if scene.view.standardised_profile else "profile-raw"
        shows_profile = findings and scene.view.second_pane is SecondPane.PROFILE
        self.panes.offer({**_PANES, **charts}, profile if shows_profile else pictures_for(scene))
        self.iterations = QLineEdit()
        self.iterations.setAccessibleName("Iterations")
        self.iterations.setFixedWidth(160)
        self.iterations.setToolTip("The iterations to draw, such as 0-2, 5, last")
        if findings:
            usual = ", ".join(map(str, chosen_iterations((), findings.result.end)))
            self.iterations.setText(usual)
            self.iterations.setPlaceholderText(usual)
        self.iterations.textEdited.connect(self._draw)
        self.background = background_chooser(LIGHT, self._draw)
        self.scale = QDoubleSpinBox(minimum=0.5, maximum=MOST_SCALE, value=2, singleStep=0.5)
        self.scale.setDecimals(1)
        self.scale.setAccessibleName("Scale")
        self.scale.setSuffix("×")
        self.scale.setToolTip("For PNG and the clipboard. SVG and PDF are sharp at any size.")
        self.scale.valueChanged.connect(self._refresh)
        self._size = label(style="muted")
        self.copy = text_button("Copy", lambda: self.done(COPY))
        self.save = text_button("Save…", lambda: self.done(SAVE), "primary")
        self.save.setDefault(True)
        self.panes.setMinimumWidth(160)
        choices = self.panes, self.iterations, self.background, self.scale, self._size
        controls = row(*choices, None, text_button("Cancel", self.reject), self.copy, self.save)
        self.setLayout(column((self.preview, 1), controls, spacing=12, margins=DIALOG_MARGINS))
        self._draw()

    def _draw(self) -> None:
        scene = replace(self._scene, theme=self.background.value)
        choice, bounds, iterations = self.panes.value, self._bounds, self.iterations.text()
        findings, is_chart = self._findings, isinstance(choice, str) and choice != _STRIP
        self.background.setEnabled(not is_chart)
        self.iterations.setVisible(choice == _STRIP)

        def make(job: Job) -> Drawing:
            if choice == _STRIP:
                return strip_of(scene, parse_iterations(iterations), bounds)
            if findings and is_chart:
                return replace(findings, monitor=job).figure(choice)
            return figure_of([picture(scene) for picture in choice], bounds)

        self.preview.draw(make)

    def _refresh(self) -> None:
        figure = self.preview.drawing
        for button in (self.copy, self.save):
            button.setEnabled(figure is not None)
        if figure:
            size = figure.size * self.scale.value()
            self._size.setText(f"{size.width():,} × {size.height():,} pixels")
        elif self.preview.text():
            self._size.clear()
