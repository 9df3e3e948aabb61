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

MOST_DESIGNED = 6

_PLANE = Projection(np.eye(2), np.zeros(2), ("x", "y"))
_FIRST = Mixture(
    np.array([0.5, 0.3, 0.2]),
    np.array([[-4.0, -2], [4, -2], [0, 4]]),
    np.array([[[4, 2.4], [2.4, 2.5]], [[1.5, 0], [0, 3]], [[3.5, -0.8], [-0.8, 0.8]]]),
)


class Board(QWidget):
    """The mixture and the points drawn from it so far."""

    grasped = Signal()  # a change is about to begin
    abandoned = Signal()  # and came to nothing
    redesigned = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(mouseTracking=True)
        self.setMinimumSize(560, 440)
        self.mixture, self.points, self.labels = _FIRST, np.zeros((0, 2)), np.zeros(0, int)
        self.picked: int | None = None
        self.newest: Floats | None = None
        self.theme = theme
        self._held: tuple[DragHandle, Mixture] | None = None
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
        mixture, point_colours = self.mixture, palette(self.mixture.k)
        markers = (
            Marker(mean[None], point_colours[k], str(k + 1)) for k, mean in enumerate(mixture.means)
        )
        strokes = (
            Stroke(
                ellipse(mixture.means[k], mixture.covariances[k], share),
                point_colours[k],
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
            painter.setBrush(colour(theme.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            for k, ink in enumerate(palette(self.mixture.k)):
                painter.setPen(QPen(colour(ink, 0.75), 5, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(polygon(viewport.to_pixels(self.points[self.labels == k])))
            paint_marks(painter, *self._marks(), viewport, theme)
            if self.newest is not None:
                painter.setPen(QPen(colour(theme.ink), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(QPointF(*viewport.to_pixels(self.newest)), 8, 8)

    def means(self) -> list[Floats]:
        return list(self.viewport.to_pixels(self.mixture.means))

    def point_at(self, pixel: Floats | None) -> None:
        over = pixel is not None and handle_at(*self._marks(), self.viewport, pixel)
        self.setCursor(Qt.CursorShape.OpenHandCursor if over else Qt.CursorShape.ArrowCursor)

    def pan(self, offset: Floats) -> None:
        """The board shows all that there is."""

    def take(self, pixel: Floats) -> bool:
        if not self._grasp(pixel):
            self._add_or_remove(pixel)
        return self._held is not None

    def carry(self, pixel: Floats) -> None:
        if self._held:
            handle, taken = self._held
            self.redesigned.emit(handle.dragged(taken, _PLANE, self.viewport, pixel))

    def let_go(self, keep: bool) -> None:
        if self._held and not keep:
            self.abandoned.emit()
        self._held = None

    def _grasp(self, pixel: Floats) -> bool:
        handle = handle_at(*self._marks(), self.viewport, pixel)
        self._held = (handle, self.mixture) if handle else None
        if handle:
            self.grasped.emit()
        return handle is not None

    def _mean_at(self, pixel: Floats) -> DragHandle | None:
        return handle_at(self._marks()[0], (), self.viewport, pixel)

    def _add_or_remove(self, pixel: Floats) -> None:
        handle = self._mean_at(pixel)
        if handle and self.mixture.k > 1:
            self.grasped.emit()
            self.redesigned.emit(without_component(self.mixture, handle.component))
        elif not handle and self.mixture.k < MOST_DESIGNED:
            self.grasped.emit()
            self.redesigned.emit(with_component(self.mixture, _PLANE, self.viewport.to_plot(pixel)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grasp(_pixel(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.point_at(_pixel(event))
        if event.buttons():
            self.carry(_pixel(event))

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self.let_go(keep=bool(self._held and self._held[1] is not self.mixture))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._add_or_remove(_pixel(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pixel, deleting = self.crosshair.pixel, (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if event.key() in deleting and not self._held and self._mean_at(pixel):
            self._add_or_remove(pixel)
        else:
            event.ignore()


def _pixel(event: QMouseEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])
