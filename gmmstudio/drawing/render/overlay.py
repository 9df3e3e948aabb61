"""Paints a picture's lines and markers, in pixels, for the screen and for exports."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import shiboken6
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF

from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.scene.pictures import CutMark, Marker, Picture, Stroke
from gmmstudio.drawing.theme import Theme

# Qt cannot draw to very distant coordinates. Both limits, in pixels, are far beyond any screen.
_FARTHEST_PIXEL, _BOUNDARY_REACH = 1e6, 2e4
_MOST_RINGS = 500  # more would hide the points
_MOST_DOTS = 20_000  # in their place; bounds the time to paint


def colour(name: str, opacity: float = 1.0) -> QColor:
    """A QColor from a name such as "#rrggbb", with an opacity from 0 to 1."""
    value = QColor(name)
    value.setAlphaF(opacity)
    return value


def sized(font: QFont, pixels: float, bold: bool = False) -> QFont:
    """A copy of the font with this pixel size and weight."""
    font = QFont(font)
    font.setPixelSize(round(pixels))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def polygon(pixels: Floats) -> QPolygonF:
    """A QPolygonF of pixels (M, 2), written into its buffer: a QPointF for each is too slow."""
    shape = QPolygonF()
    if not len(pixels):
        return shape
    shape.resize(len(pixels))
    memory: Any = shiboken6.VoidPtr(shape.data(), pixels.size * 8, True)  # type: ignore[arg-type,call-arg]
    np.frombuffer(memory, float).reshape(-1, 2)[:] = pixels.clip(-_FARTHEST_PIXEL, _FARTHEST_PIXEL)
    return shape


@cache
def _line_colour(name: str, theme: Theme) -> QColor:
    """A cluster's colour, shifted so that a line shows against the cluster's own points."""
    return QColor(name).darker(140) if theme.name == "light" else QColor(name).lighter(135)


def paint_overlay(painter: QPainter, picture: Picture, viewport: Viewport) -> None:
    """Paint a picture's boundaries, strokes and markers, clipped to the viewport."""
    theme = picture.scene.theme
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    frame = QRectF(0, 0, viewport.width, viewport.height)
    painter.setClipRect(frame, Qt.ClipOperation.IntersectClip)
    if picture.boundaries is not None:
        _paint_boundaries(painter, viewport.to_pixels(picture.boundaries), theme)
    if picture.sample is not None:
        _paint_crosses(painter, viewport.to_pixels(picture.sample), theme)
    if picture.known is not None:
        _paint_points(painter, viewport.to_pixels(picture.known.T), 2.2, theme.foreground)
    paint_marks(painter, picture.markers, picture.strokes, viewport, theme)
    if picture.anomalies is not None:
        _paint_rings(painter, viewport.to_pixels(picture.anomalies.T), theme)
    if picture.new_points:
        _paint_rings(painter, viewport.to_pixels(picture.new_points.atypical.T), theme)
    _paint_cuts(painter, picture.cuts, viewport, theme)
    painter.restore()


def paint_marks(
    painter: QPainter,
    markers: Sequence[Marker],
    strokes: Sequence[Stroke],
    viewport: Viewport,
    theme: Theme,
) -> None:
    """Paint strokes, then markers."""
    painter.setFont(sized(painter.font(), 11))
    for stroke in strokes:
        painter.setOpacity(stroke.opacity)
        _paint_stroke(painter, stroke, viewport.to_pixels(stroke.points), theme)
    painter.setFont(sized(painter.font(), 10, bold=True))
    trails = [viewport.to_pixels(marker.trail) for marker in markers]
    for marker, trail in sorted(zip(markers, trails, strict=True), key=lambda m: not m[0].minor):
        painter.setOpacity(marker.opacity)
        _paint_marker(painter, marker, trail, theme)
    painter.setOpacity(1)


def _paint_points(painter: QPainter, pixels: Floats, width: float, name: str) -> None:
    painter.setPen(QPen(colour(name), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    painter.drawPoints(polygon(pixels[~np.isnan(pixels).any(axis=1)]))


def _paint_crosses(painter: QPainter, pixels: Floats, theme: Theme) -> None:
    arms = np.array([(-2.5, 0, 2.5, 0), (0, -2.5, 0, 2.5)])
    lines = np.tile(pixels.clip(-_FARTHEST_PIXEL, _FARTHEST_PIXEL), 2)[:, None] + arms
    painter.setPen(QPen(colour(theme.foreground, 0.7), 1))
    painter.drawLines([QLineF(*line) for line in lines.reshape(-1, 4).tolist()])


def _paint_rings(painter: QPainter, pixels: Floats, theme: Theme) -> None:
    """Ring some points (n, 2), or dot many. One beyond the frame is marked at its edge."""
    frame = painter.clipBoundingRect()
    pixels = pixels[~np.isnan(pixels).any(axis=1)].clip(0, (frame.right(), frame.bottom()))
    if len(pixels) > _MOST_RINGS:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # or thousands are slow
        painter.setPen(QPen(colour(theme.foreground), 1))
        painter.drawPoints(polygon(pixels[:: len(pixels) // _MOST_DOTS + 1]))
        painter.restore()
        return
    painter.setPen(QPen(colour(theme.foreground), 1.3))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for x, y in pixels.tolist():
        painter.drawEllipse(QPointF(x, y), 5, 5)


def _paint_cuts(
    painter: QPainter, cuts: Sequence[CutMark], viewport: Viewport, theme: Theme
) -> None:
    """Paint each cut-off as a line over the band of its interval, with its value."""
    painter.setFont(sized(painter.font(), 11, bold=True))
    for i, cut in enumerate(cuts):
        places = np.column_stack([(cut.x, cut.low, cut.high), np.zeros(3)])
        x, low, high = viewport.to_pixels(places)[:, 0].clip(-1e4, 1e4).tolist()
        painter.fillRect(
            QRectF(low, 0, high - low, viewport.height), colour(theme.foreground, 0.09)
        )
        painter.setPen(QPen(colour(theme.foreground, 0.6), 1))
        painter.drawLine(QLineF(x, 0, x, viewport.height))
        painter.setPen(colour(theme.foreground))
        painter.drawText(QPointF(x + 4, 44 + 15 * (i % 3)), cut.label)


def _paint_stroke(painter: QPainter, stroke: Stroke, pixels: Floats, theme: Theme) -> None:
    style = Qt.PenStyle.DashLine if stroke.dashed else Qt.PenStyle.SolidLine
    painter.setPen(QPen(_line_colour(stroke.colour, theme), stroke.width, style))
    painter.drawPolyline(polygon(pixels))
    if stroke.label:
        box = QRectF(painter.fontMetrics().boundingRect(stroke.label)).adjusted(-4, -1, 4, 1)
        box.moveCenter(QPointF(*pixels[-1]))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(theme.background, 0.85))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(colour(theme.foreground))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, stroke.label)


def _paint_boundaries(painter: QPainter, ends: Floats, theme: Theme) -> None:
    """Paint segments (S, 2, 2), shortened along their own directions to what Qt can draw."""
    starts, along = ends[:, :1], ends[:, 1:] - ends[:, :1]
    squares = np.square(along).sum(axis=2, keepdims=True) + 1e-9
    closest = -(starts * along).sum(axis=2, keepdims=True) / squares
    shares = np.clip(closest + np.array([[-1], [1]]) * _BOUNDARY_REACH / np.sqrt(squares), 0, 1)
    painter.setPen(QPen(colour(theme.foreground, 0.6), 1))
    painter.drawLines([QLineF(*line) for line in (starts + shares * along).reshape(-1, 4).tolist()])


def _paint_marker(painter: QPainter, marker: Marker, trail: Floats, theme: Theme) -> None:
    if len(trail) > 1:
        painter.setPen(QPen(colour(theme.foreground), 1))
        painter.drawPolyline(polygon(trail))
        painter.setBrush(colour(theme.background))
        painter.drawEllipse(QPointF(*trail[0]), 2.6, 2.6)
    x, y = trail[-1]
    painter.setPen(QPen(colour(theme.background), 1.8))
    painter.setBrush(_line_colour(marker.colour, theme))
    radius = 8.5 if marker.label else 4.5 if marker.minor else 7
    painter.drawEllipse(QPointF(x, y), radius, radius)
    painter.drawText(QRectF(x - 10, y - 10, 20, 20), Qt.AlignmentFlag.AlignCenter, marker.label)
