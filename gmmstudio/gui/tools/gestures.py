"""Drags that draw: a lasso, and the brushes that spray, erase and move points."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from gmmstudio.arrays import Floats
from gmmstudio.drawing.render.overlay import colour, polygon
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.plot.pane import Gesture

BRUSH_RADIUS = 22.0  # pixels

_POINTS_PER_CLICK, _POINTS_PER_MOVE = 12, 3  # a click must show, and a drag has many moves


@dataclass
class PointerPath(Gesture):
    """Collects the pointer's pixels, and passes them (n, 2) to `then` at the end."""

    then: Callable[[Floats], None]
    pixels: list[Floats] = field(default_factory=list)

    def move(self, pixel: Floats) -> None:
        self.pixels.append(pixel)

    def finish(self) -> None:
        self.then(np.array(self.pixels))


class Lasso(PointerPath):
    """A path drawn as a filled outline."""

    def paint(self, painter: QPainter, theme: Theme) -> None:
        painter.setPen(QPen(colour(theme.accent), 1.4))
        painter.setBrush(colour(theme.accent, 0.12))
        painter.drawPolygon(polygon(np.array(self.pixels)))


class Eraser(PointerPath):
    """A path drawn as a wide band of the background colour."""

    def paint(self, painter: QPainter, theme: Theme) -> None:
        pen = QPen(colour(theme.background, 0.85), 2 * BRUSH_RADIUS, c=Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        # The extra point gives a single click a line to draw.
        painter.drawPolyline(polygon(np.array([self.pixels[0] + 0.01, *self.pixels])))
        _paint_ring(painter, self.pixels[-1], theme)


@dataclass
class Spray(PointerPath):
    """Collects random pixels around the pointer, in place of its path."""

    rng: np.random.Generator = field(default_factory=np.random.default_rng)

    def move(self, pixel: Floats) -> None:
        count = _POINTS_PER_MOVE if self.pixels else _POINTS_PER_CLICK
        self.pixels.extend(self.rng.normal(pixel, BRUSH_RADIUS / 2, (count, 2)))

    def paint(self, painter: QPainter, theme: Theme) -> None:
        _paint_dots(painter, np.array(self.pixels), theme)


@dataclass
class PointDrag(PointerPath):
    """Previews the dragged points, whose starting pixels are `held` (n, 2)."""

    held: Floats = field(default_factory=lambda: np.zeros((0, 2)))

    def paint(self, painter: QPainter, theme: Theme) -> None:
        _paint_dots(painter, self.held + self.pixels[-1] - self.pixels[0], theme)
        _paint_ring(painter, self.pixels[-1], theme)


def _paint_dots(painter: QPainter, pixels: Floats, theme: Theme) -> None:
    painter.setPen(QPen(colour(theme.muted), 5, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints(polygon(pixels))


def _paint_ring(painter: QPainter, pixel: Floats, theme: Theme) -> None:
    painter.setPen(QPen(colour(theme.muted), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*pixel), BRUSH_RADIUS, BRUSH_RADIUS)
