"""The board on which a mixture is designed."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.summaries.projection import Projection
from gmmstudio.analysis.teaching.placing import with_component, without_component
from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Bounds, Viewport, ellipse
from gmmstudio.drawing.render.overlay import colour, paint_marks, polygon
from gmmstudio.drawing.scene.drag_handles import DragHandle, handle_at
from gmmstudio.drawing.scene.pictures import ENCLOSED_SHARES, Marker, Stroke
from gmmstudio.drawing.theme import Theme, palette
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.gui.tools.crosshair import Crosshair

MOST_DESIGNED = 6  # components, each of which needs room for a slider

_PLANE = Projection(np.eye(2), np.zeros(2), ("x", "y"))  # the identity
_FIRST = Mixture(  # the design that the board opens with
    np.array([0.5, 0.3, 0.2]),
    np.array([[-4.0, -2], [4, -2], [0, 4]]),
    np.array([[[4, 2.4], [2.4, 2.5]], [[1.5, 0], [0, 3]], [[3.5, -0.8], [-0.8, 0.8]]]),
)


class Board(QWidget):
    """Shows a mixture to edit, and its sampled `points` (n, 2). It is a crosshair `Surface`."""

    edit_started = Signal()
    edit_cancelled = Signal()
    edited = Signal(object)  # the new mixture

    def __init__(self, theme: Theme) -> None:
        super().__init__(mouseTracking=True)
        self.setMinimumSize(560, 340)
        self.mixture, self.points, self.labels = _FIRST, np.zeros((0, 2)), np.zeros(0, int)
        self.picked: int | None = None
        self.newest: Floats | None = None
        self.theme = theme
        self._drag: tuple[DragHandle, Mixture] | None = None
        self.setAccessibleName("The mixture's components")
        self.crosshair = Crosshair(self, self)

    @property
    def frame(self) -> QRectF:
        return QRectF(self.rect())

    @property
    def viewport(self) -> Viewport:
        size = self.width(), self.height()
        return Viewport(Bounds(-10, 10, -8, 8).with_aspect(*size), *size)

    def _marks(self) -> tuple[tuple[Marker, ...], tuple[Stroke, ...]]:
        mixture, colours = self.mixture, palette(self.mixture.k)
        markers = (
            Marker(mean[None], colours[k], str(k + 1)) for k, mean in enumerate(mixture.means)
        )
        strokes = (
            Stroke(
                ellipse(mixture.means[k], mixture.covariances[k], share),
                colours[k],
                3.5 if k == self.picked else 1.3,
                component=k,
            )
            for k in range(mixture.k)
            for share in ENCLOSED_SHARES
        )
        return tuple(markers), tuple(strokes)

    def paintEvent(self, _event: QPaintEvent) -> None:
        viewport, theme = self.viewport, self.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour(theme.line))
            painter.setBrush(colour(theme.background))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            for k, hex_colour in enumerate(palette(self.mixture.k)):
                painter.setPen(QPen(colour(hex_colour, 0.75), 5, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(polygon(viewport.to_pixels(self.points[self.labels == k])))
            paint_marks(painter, *self._marks(), viewport, theme)
            if self.newest is not None:
                painter.setPen(QPen(colour(theme.foreground), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(QPointF(*viewport.to_pixels(self.newest)), 8, 8)

    def means(self) -> list[Floats]:
        return list(self.viewport.to_pixels(self.mixture.means))

    def hover(self, pixel: Floats | None) -> None:
        over = pixel is not None and handle_at(*self._marks(), self.viewport, pixel)
        self.setCursor(Qt.CursorShape.OpenHandCursor if over else Qt.CursorShape.ArrowCursor)

    def pan(self, offset: Floats) -> None:
        """Do nothing: the board's view is fixed."""

    def start_drag(self, pixel: Floats) -> bool:
        self._grab(pixel)
        if not self._drag:
            self._add_or_remove(pixel)
        return self._drag is not None

    def drag_to(self, pixel: Floats) -> None:
        if self._drag:
            handle, original = self._drag
            self.edited.emit(handle.dragged(original, _PLANE, self.viewport, pixel))

    def end_drag(self, keep: bool) -> None:
        if self._drag and not keep:
            self.edit_cancelled.emit()
        self._drag = None

    def _grab(self, pixel: Floats) -> None:
        handle = handle_at(*self._marks(), self.viewport, pixel)
        self._drag = (handle, self.mixture) if handle else None
        if handle:
            self.edit_started.emit()

    def _mean_at(self, pixel: Floats) -> DragHandle | None:
        return handle_at(self._marks()[0], (), self.viewport, pixel)

    def _add_or_remove(self, pixel: Floats) -> None:
        handle = self._mean_at(pixel)
        if handle and self.mixture.k > 1:
            self.edit_started.emit()
            self.edited.emit(without_component(self.mixture, handle.component))
        elif not handle and self.mixture.k < MOST_DESIGNED:
            self.edit_started.emit()
            self.edited.emit(with_component(self.mixture, _PLANE, self.viewport.to_plot(pixel)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grab(_pixel(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hover(_pixel(event))
        if event.buttons():
            self.drag_to(_pixel(event))

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self.end_drag(keep=bool(self._drag and self._drag[1] is not self.mixture))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._add_or_remove(_pixel(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pixel, deleting = self.crosshair.pixel, (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if event.key() in deleting and not self._drag and self._mean_at(pixel):
            self._add_or_remove(pixel)
        else:
            event.ignore()


def _pixel(event: QMouseEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])
