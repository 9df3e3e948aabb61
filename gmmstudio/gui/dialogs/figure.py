"""Chooses what a figure holds, with a preview, before it is saved or copied."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QLabel, QWidget

from gmmstudio.drawing.export.drawing import MOST_SCALE, Drawing
from gmmstudio.drawing.export.figure import figure_of
from gmmstudio.drawing.export.findings import Findings
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.pictures import KMEANS, MIXTURE, PICTURES, pictures_for
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import DARK, LIGHT
from gmmstudio.gui.widgets.builders import DIALOG_MARGINS, column, label, row, text_button
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.gui.workers.jobs import Job, Jobs, LatestJob
from gmmstudio.options.view import SecondPane

SAVE, COPY = 1, 2  # the dialog's result codes

_PANES = {PICTURES: "Both panes", PICTURES[:1]: MIXTURE, PICTURES[1:]: KMEANS}
_CHARTS = {
    "profile": "Profile plot",
    "profile-raw": "Profile plot, raw",
    "pairs": "Pairs of columns",
    "criterion": "Criterion by K",
    "inertia": "Inertia by K",
    "silhouette": "Silhouette by K",
}
_THEMES = {LIGHT: "Light", DARK: "Dark"}
_PREVIEW = 830, 350  # pixels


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
        self._findings = findings
        self.figure: Drawing | None = None
        self._latest, self._scene, self._bounds = LatestJob(jobs, self), scene, bounds
        self.panes = Chooser("What to draw", lambda _: self._draw(), "Figure")
        charts = dict(_CHARTS) if findings else {}
        if len(scene.cloud.dataset.columns) < 2:
            charts.pop("pairs", None)
        profile = "profile" if scene.view.standardised_profile else "profile-raw"
        shows_profile = findings and scene.view.second_pane is SecondPane.PROFILE
        self.panes.offer({**_PANES, **charts}, profile if shows_profile else pictures_for(scene))
        self.background = Chooser("The background", lambda _: self._draw(), "Background")
        self.background.offer(_THEMES, LIGHT)
        self.scale = QDoubleSpinBox(minimum=0.5, maximum=MOST_SCALE, value=2, singleStep=0.5)
        self.scale.setDecimals(1)
        self.scale.setAccessibleName("Scale")
        self.scale.setSuffix("×")
        self.scale.setToolTip("For PNG and the clipboard. SVG and PDF are sharp at any size.")
        self.scale.valueChanged.connect(self._show_size)
        self._size = label(style="muted")
        self._preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._preview.setMinimumSize(*_PREVIEW)
        self.copy = text_button("Copy", lambda: self.done(COPY))
        self.save = text_button("Save…", lambda: self.done(SAVE), "primary")
        self.save.setDefault(True)
        self.panes.setMinimumWidth(160)
        self.background.setMinimumWidth(90)
        buttons = text_button("Cancel", self.reject), self.copy, self.save
        controls = row(self.panes, self.background, self.scale, self._size, None, *buttons)
        self.setLayout(column(self._preview, controls, spacing=12, margins=DIALOG_MARGINS))
        self._draw()

    def _draw(self) -> None:
        scene = replace(self._scene, theme=self.background.value)
        panes, bounds = self.panes.value, self._bounds
        ratio = self.devicePixelRatioF()

        findings, is_chart = self._findings, isinstance(panes, str)
        self.background.setEnabled(not is_chart)

        def draw(job: Job) -> tuple[Drawing, QImage]:
            if findings and is_chart:
                figure = replace(findings, monitor=job).figure(panes)
            else:
                figure = figure_of([picture(scene) for picture in panes], bounds)
            size = figure.size
            image = figure.image(
                ratio * min(_PREVIEW[0] / size.width(), _PREVIEW[1] / size.height(), 1)
            )
            image.setDevicePixelRatio(ratio)
            return figure, image

        for button in (self.copy, self.save):
            button.setEnabled(False)
        self._latest.start(draw, lambda outcome: self._show(*outcome))

    def _show(self, figure: Drawing, image: QImage) -> None:
        self.figure = figure
        self._preview.setPixmap(QPixmap.fromImage(image))
        self._show_size()
        for button in (self.copy, self.save):
            button.setEnabled(True)

    def _show_size(self) -> None:
        if self.figure:
            size = self.figure.size * self.scale.value()
            self._size.setText(f"{size.width():,} × {size.height():,} pixels")
