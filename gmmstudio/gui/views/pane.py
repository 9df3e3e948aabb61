"""One scatter pane. The same class shows either algorithm."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen

from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.overlay import colour, paint_legend, paint_overlay, polygon
from gmmstudio.drawing.pictures import Picture
from gmmstudio.gui.views.plot import Plot


class _Box(pg.ViewBox):  # type: ignore[misc]
    """Pans and zooms, except while a left drag draws a lasso."""

    lassoed = Signal(object)  # the outline, in pixels

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.lasso_by_default = False
        self.outline: list[tuple[float, float]] = []

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        wanted = event.button() == Qt.MouseButton.LeftButton and shift != self.lasso_by_default
        if event.isStart() and wanted and axis is None:
            self.outline = [(event.buttonDownPos().x(), event.buttonDownPos().y())]
        if not self.outline:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.outline.append((event.pos().x(), event.pos().y()))
        if event.isFinish():
            outline, self.outline = np.array(self.outline), []
            self.lassoed.emit(outline)
        self.update()


class Pane(Plot):
    hovered = Signal(object)  # a pixel, or None
    clicked = Signal()
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__(_Box())
        self.picture: Picture | None = None
        self.note = ""  # shown while there is no picture
        self.ringed: Floats | None = None  # a point of the plot to draw attention to
        self._image, self._drawn = QImage(), Bounds(0, 1, 0, 1)
        self.scene().sigMouseClicked.connect(self._click)

    @property
    def frame_viewport(self) -> Viewport:
        (left, right), (bottom, top) = self.box.viewRange()
        size = self.box.rect().size()
        return Viewport(
            Bounds(left, right, bottom, top), max(size.width(), 1), max(size.height(), 1)
        )

    def look_at(self, bounds: Bounds) -> None:
        if bounds != self.frame_viewport.bounds:
            self.box.setRange(xRange=bounds[:2], yRange=bounds[2:], padding=0)

    def show_picture(self, picture: Picture, image: QImage, drawn: Bounds) -> None:
        self.picture, self._image, self._drawn = picture, image, drawn
        self.set_titles(*picture.stage.cloud.titles)
        self.redraw()

    def paint_contents(self, painter: QPainter) -> None:
        viewport, picture = self.frame_viewport, self.picture
        if picture is None:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.box.rect(), Qt.AlignmentFlag.AlignCenter, self.note)
            return
        if self._drawn == viewport.bounds:
            painter.drawImage(QPointF(), self._image)
        else:  # until the next frame comes, the last one follows the pointer
            left, right, bottom, top = self._drawn
            corners = viewport.to_pixels(np.array([(left, top), (right, bottom)]))
            painter.drawImage(QRectF(QPointF(*corners[0]), QPointF(*corners[1])), self._image)
        paint_overlay(painter, picture, viewport)
        theme = picture.stage.theme
        if picture.inks.legend.title or any(look.tag.name for look in picture.stage.looks):
            paint_legend(painter, picture.inks.legend, QPointF(4, 2), theme)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.ringed is not None:
            painter.setPen(QPen(colour(theme.ink), 1.6))
            painter.drawEllipse(QPointF(*viewport.to_pixels(self.ringed)), 6, 6)
        if self.box.outline:
            painter.setPen(QPen(colour(theme.accent), 1.4))
            painter.setBrush(colour(theme.accent, 0.12))
            painter.drawPolygon(polygon(np.array(self.box.outline)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self.box.mapFromScene(self.mapToScene(event.position().toPoint()))
        resting = event.buttons() == Qt.MouseButton.NoButton and self.box.rect().contains(point)
        self.hovered.emit(np.array([point.x(), point.y()]) if resting else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit(None)

    def _click(self, event: Any) -> None:
        (self.double_clicked if event.double() else self.clicked).emit()
