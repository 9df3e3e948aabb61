"""Shows a drawing at a reduced size, or the reason why it cannot be made."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.errors import InputError
from gmmstudio.gui.widgets.screen import room_for
from gmmstudio.gui.workers.jobs import Job, Jobs, LatestJob

_CONTROLS = QSize(32, 112)  # pixels, for a dialog's margins and two rows


class DrawingPreview(QLabel):
    """Makes a drawing off the window's thread. `drawing` is None until it is on show."""

    changed = Signal()

    def __init__(self, dialog: QWidget, jobs: Jobs, size: QSize) -> None:
        """It takes `size`, or less where the screen lacks room for that and the controls."""
        super().__init__(
            alignment=Qt.AlignmentFlag.AlignCenter,
            textFormat=Qt.TextFormat.PlainText,
            wordWrap=True,
        )
        self.setMinimumSize(size.boundedTo(room_for(dialog) - _CONTROLS))
        self.setAccessibleName("Preview")
        self.drawing: Drawing | None = None
        self._latest = LatestJob(jobs, self)

    def draw(self, make: Callable[[Job], Drawing]) -> None:
        """Show what `make` returns, or the sentence of the InputError that it raises."""
        room, ratio = self.minimumSize(), self.devicePixelRatioF()

        def work(job: Job) -> tuple[Drawing, QImage] | InputError:
            try:
                drawing = make(job)
            except InputError as refusal:
                return refusal
            size = drawing.size
            fit = min(room.width() / size.width(), room.height() / size.height(), 1)
            image = drawing.image(ratio * fit)
            image.setDevicePixelRatio(ratio)
            return drawing, image

        self.drawing = None
        self.changed.emit()
        self._latest.start(work, self._show)

    def _show(self, outcome: tuple[Drawing, QImage] | InputError) -> None:
        if isinstance(outcome, InputError):
            self.setText(str(outcome))
        else:
            self.drawing, image = outcome
            self.setPixmap(QPixmap.fromImage(image))
        self.changed.emit()
