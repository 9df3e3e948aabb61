"""Chooses what a figure holds, with a preview, before it is saved or copied."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QLabel, QWidget

from gmmstudio.drawing.export.figure import MOST_SCALE, Figure
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.pictures import KMEANS, MIXTURE, PICTURES
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import DARK, LIGHT
from gmmstudio.gui.widgets.builders import DIALOG_MARGINS, column, label, row, text_button
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.gui.workers.jobs import Job, Jobs, LatestJob

SAVE, COPY = 1, 2  # the dialog's result codes

_PANES = {PICTURES: "Both panes", PICTURES[:1]: MIXTURE, PICTURES[1:]: KMEANS}
_THEMES = {LIGHT: "Light", DARK: "Dark"}
_PREVIEW_SCALE = 0.7  # of the figure's own size, to fit the dialog


class FigureDialog(QDialog):
    """Previews a figure. `exec` returns SAVE, COPY, or 0 if cancelled."""

    def __init__(self, parent: QWidget, jobs: Jobs, scene: Scene, bounds: Bounds | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self.figure: Figure | None = None
        self._latest, self._scene, self._bounds = LatestJob(jobs, self), scene, bounds
        self.panes = Chooser("Which panes to draw", lambda _: self._draw(), "Panes")
        self.panes.offer(_PANES, PICTURES)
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
        self._preview.setMinimumSize(830, 350)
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

        def draw(_: Job) -> tuple[Figure, QImage]:
            figure = Figure([picture(scene) for picture in panes], bounds)
            image = figure.image(_PREVIEW_SCALE * ratio)
            image.setDevicePixelRatio(ratio)
            return figure, image

        for button in (self.copy, self.save):
            button.setEnabled(False)
        self._latest.start(draw, lambda outcome: self._show(*outcome))

    def _show(self, figure: Figure, image: QImage) -> None:
        self.figure = figure
        self._preview.setPixmap(QPixmap.fromImage(image))
        self._show_size()
        for button in (self.copy, self.save):
            button.setEnabled(True)

    def _show_size(self) -> None:
        if self.figure:
            size = self.figure.size * self.scale.value()
            self._size.setText(f"{size.width():,} × {size.height():,} pixels")
