"""Chooses an animation's size and contents, with a preview of one frame."""

from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from gmmstudio.drawing.export.frame import frame_of
from gmmstudio.drawing.export.slide_options import LEAST_SIZE, MOST_SIZE, AnimationOptions
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.gui.dialogs.drawing_preview import DrawingPreview
from gmmstudio.gui.dialogs.figure import background_chooser
from gmmstudio.gui.widgets.builders import DIALOG_MARGINS, column, label, row, text_button
from gmmstudio.gui.widgets.fields import Chooser, Counter
from gmmstudio.gui.workers.jobs import Jobs

_CUSTOM = "custom"
_SIZES = {
    None: "Automatic size",
    (1280, 720): "Slide, 16:9",
    (1920, 1080): "Large slide, 16:9",
    (1024, 768): "Slide, 4:3",
    _CUSTOM: "Custom size",
}
_PREVIEW = QSize(704, 396)  # pixels


class AnimationDialog(QDialog):
    """Once it is accepted, `scene` and `options` are what to animate."""

    def __init__(self, parent: QWidget, jobs: Jobs, scene: Scene, bounds: Bounds | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export animation")
        self.scene, self.options, self._bounds = scene, AnimationOptions(), bounds
        self.preview = DrawingPreview(self, jobs, _PREVIEW)
        self.preview.changed.connect(self._show_size)
        self.sizes = Chooser("The size of the frames", lambda _: self._draw(), "Size")
        self.sizes.offer(_SIZES, None)
        self.sizes.setMinimumWidth(160)
        self.across, self.down = (
            Counter("In pixels", least, most, lambda _: self._take_typed_size())
            for least, most in zip(LEAST_SIZE, MOST_SIZE, strict=True)
        )
        for side, name in ((self.across, "Width"), (self.down, "Height")):
            side.setAccessibleName(name)
            side.setGroupSeparatorShown(False)
            side.setMinimumWidth(76)
        self.background = background_chooser(scene.theme, self._draw)
        self.curve = QCheckBox("Log-likelihood curve")
        self.curve.toggled.connect(self._draw)
        self.save = text_button("Save…", self.accept, "primary")
        self.save.setDefault(True)
        size = self.sizes, self.across, label("×", "muted"), self.down, label("pixels", "muted")
        controls = row(*size, None, self.curve, 10, self.background)
        buttons = row(None, text_button("Cancel", self.reject), self.save)
        parts = (self.preview, 1), controls, buttons
        self.setLayout(column(*parts, spacing=12, margins=DIALOG_MARGINS))
        self._draw()

    def _take_typed_size(self) -> None:
        self.sizes.offer(_SIZES, _CUSTOM)
        self._draw()

    def _draw(self) -> None:
        size = self.sizes.value
        if size == _CUSTOM:
            size = self.across.value(), self.down.value()
        self.scene = replace(self.scene, theme=self.background.value)
        self.options = AnimationOptions(size, self.curve.isChecked())
        scene, options, bounds = self.scene, self.options, self._bounds
        self.preview.draw(lambda _: frame_of(scene, options, bounds))

    def _show_size(self) -> None:
        """An automatic size is known only once a frame is laid out."""
        frame = self.preview.drawing
        if size := self.options.size or (frame and (frame.size.width(), frame.size.height())):
            self.across.display(size[0])
            self.down.display(size[1])
