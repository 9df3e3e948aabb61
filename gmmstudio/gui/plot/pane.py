"""One scatter pane. The same class shows either algorithm."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QNativeGestureEvent, QPainter, QPen, QWheelEvent

from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.legend import legend_size, paint_legend
from gmmstudio.drawing.render.overlay import colour, paint_overlay
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.plot.axes_view import Plot

_PINCH = Qt.NativeGestureType.ZoomNativeGesture
_ROOM_FOR_TITLES = 130  # pixels; a shorter pane needs their room for its points


class Gesture:
    """A drag in progress, in the pane's pixels."""

    def move(self, pixel: Floats) -> None:
        """Continue the drag to a pixel (2,)."""
        raise NotImplementedError

    def finish(self) -> None:
        """Apply the drag, when the button is released."""
        raise NotImplementedError

    def paint(self, painter: QPainter, theme: Theme) -> None:
        """Draw any feedback of its own."""


class _Box(pg.ViewBox):  # type: ignore[misc]
    """Pans and zooms, unless `begin` makes a gesture of a left drag."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.begin: Callable[[Floats, bool], Gesture | None] = lambda _pixel, _shift: None
        self.gesture: Gesture | None = None
        self.magnification = 1.0

    def pixel(self, point: QPointF) -> Floats:
        return np.array([point.x() / self.magnification, point.y() / self.magnification])

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart() and event.button() == Qt.MouseButton.LeftButton and axis is None:
            pressed = self.pixel(event.buttonDownPos())
            shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.gesture = self.begin(pressed, shift)
            if self.gesture:
                self.gesture.move(pressed)
        gesture = self.gesture
        if gesture is None:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        gesture.move(self.pixel(event.pos()))
        if event.isFinish():
            self.gesture = None
            gesture.finish()
        self.update()


class Pane(Plot):
    """Shows a rendered picture, and reports hovers and clicks as pixels (2,)."""

    hovered = Signal(object)  # a pixel, or None
    clicked = Signal(object)
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__(_Box())
        self.picture: Picture | None = None
        self.note = ""  # shown while there is no picture
        self._ringed: Floats | None = None
        self._image, self._drawn = QImage(), Bounds(0, 1, 0, 1)
        self._composition: tuple[object, QImage] = None, QImage()
        self.scene().sigMouseClicked.connect(self._click)

    def set_theme(self, theme: Theme, magnification: float) -> None:
        super().set_theme(theme, magnification)
        self.box.magnification = magnification

    def look_at(self, bounds: Bounds) -> None:
        """Show this region of the plot."""
        if bounds != self.frame_viewport.bounds:
            self.box.setRange(xRange=bounds[:2], yRange=bounds[2:], padding=0)

    def show_picture(self, picture: Picture, image: QImage, drawn: Bounds) -> None:
        """Show a picture over the image of its points, which covers the region `drawn`."""
        self.picture, self._image, self._drawn = picture, image, drawn
        titles = picture.scene.cloud.titles if self.height() >= _ROOM_FOR_TITLES else ("", "")
        self.set_titles(*titles, picture.scene.cloud.projection.functions)
        self.show_scales(picture.scene.cloud.projection.space is None)
        self.redraw()

    def ring(self, point: Floats | None) -> None:
        """Circle a point (2,) of the plot, or with None remove the circle."""
        if point is not self._ringed:
            self._ringed = point
            self.redraw()

    def paint_contents(self, painter: QPainter) -> None:
        viewport, theme = self.frame_viewport, self.theme
        if self.picture:
            painter.drawImage(QPointF(), self._composed(self.picture, viewport))
        elif not self.box.gesture:
            painter.setPen(colour(theme.muted))
            frame = QRectF(0, 0, viewport.width, viewport.height)
            painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, self.note)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._ringed is not None:
            painter.setPen(QPen(colour(theme.foreground), 1.6))
            painter.drawEllipse(QPointF(*viewport.to_pixels(self._ringed)), 6, 6)
        if self.box.gesture:
            painter.setClipRect(QRectF(0, 0, viewport.width, viewport.height))
            self.box.gesture.paint(painter, theme)

    def _composed(self, picture: Picture, viewport: Viewport) -> QImage:
        """The points with their overlay, kept so that a hover or a brush need not repaint it."""
        wanted = picture, self._image.cacheKey(), viewport
        if wanted != self._composition[0]:
            ratio = self._image.devicePixelRatio()
            size = round(viewport.width * ratio), round(viewport.height * ratio)
            image = QImage(*size, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(ratio)
            image.fill(colour(self.theme.background))
            with QPainter(image) as painter:
                painter.setFont(self.font())
                self._paint_picture(painter, picture, viewport)
            self._composition = wanted, image
        return self._composition[1]

    def _paint_picture(self, painter: QPainter, picture: Picture, viewport: Viewport) -> None:
        if self._drawn == viewport.bounds:
            painter.drawImage(QPointF(), self._image)
        else:  # move and scale the last frame until the next one comes
            left, right, bottom, top = self._drawn
            corners = viewport.to_pixels(np.array([(left, top), (right, bottom)]))
            painter.drawImage(QRectF(QPointF(*corners[0]), QPointF(*corners[1])), self._image)
        paint_overlay(painter, picture, viewport)
        legend = picture.point_colours.legend
        names = {style.tag.name or style.known_class for style in picture.scene.styles}
        if not legend.title:  # the markers' numbers say as much as "Cluster 3" would
            legend = replace(legend, swatches=tuple(s for s in legend.swatches if s[1] in names))
        if legend.swatches or legend.ends:
            corner = _emptiest_corner(picture, viewport, legend_size(legend, painter.font()))
            paint_legend(painter, legend, corner, self.theme)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self.box.mapFromScene(self.mapToScene(event.position().toPoint()))
        resting = event.buttons() == Qt.MouseButton.NoButton and self.box.rect().contains(point)
        self.hovered.emit(self.box.pixel(point) if resting else None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """pyqtgraph would also zoom on a sideways swipe of a trackpad."""
        if abs(event.angleDelta().y()) >= abs(event.angleDelta().x()):
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        """Zoom on a pinch, which macOS and Wayland do not report as a turn of the wheel."""
        if not (isinstance(event, QNativeGestureEvent) and event.gestureType() == _PINCH):
            return bool(super().viewportEvent(event))
        centre = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        self.box.scaleBy([math.exp(-event.value())] * 2, centre)
        self.box.sigRangeChangedManually.emit([True, True])
        return True

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit(None)

    def _click(self, event: Any) -> None:
        point = self.box.mapFromScene(event.scenePos())
        if event.double():
            self.double_clicked.emit()
        elif event.button() == Qt.MouseButton.LeftButton and self.box.rect().contains(point):
            self.clicked.emit(self.box.pixel(point))


def _emptiest_corner(picture: Picture, viewport: Viewport, size: tuple[float, float]) -> QPointF:
    """Where a box of this size hides the fewest points."""
    cloud = picture.scene.cloud
    pixels = viewport.to_pixels(cloud.points[:, cloud.dataset.rows.sample_indices].T)
    right, bottom = viewport.width - size[0] - 4, viewport.height - size[1] - 4
    corners = np.array([(4, 2), (right, 2), (right, bottom), (4, bottom)])
    hidden = ((pixels >= corners[:, None]) & (pixels <= corners[:, None] + size)).all(axis=2)
    return QPointF(*corners[hidden.sum(axis=1).argmin()])
