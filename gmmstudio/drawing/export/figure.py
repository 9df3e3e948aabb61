"""A figure for a paper: panes with titles, axes and a legend."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.axes import Axis
from gmmstudio.drawing.render.legend import legend_size, paint_legend
from gmmstudio.drawing.render.overlay import colour, paint_overlay, sized
from gmmstudio.drawing.render.raster import dot_style, rasterise
from gmmstudio.drawing.scene.pictures import Picture

_PLOT_WIDTH, _PLOT_HEIGHT = 440, 400  # logical pixels
_LEFT, _RIGHT, _TOP, _BOTTOM = 76, 16, 34, 50  # the margins of each plot
_MOST_VECTOR_POINTS = 20_000  # more would make an SVG or PDF large and slow to open
_EMBEDDED_SCALE = 3  # of an image inside an SVG or PDF: 288 dots an inch
_Align = Qt.AlignmentFlag


def figure_of(pictures: Sequence[Picture], bounds: Bounds | None = None) -> Drawing:
    """Pictures side by side, with the legend of the first. Without `bounds`, all the data shows."""
    scene, legend = pictures[0].scene, pictures[0].point_colours.legend
    width = len(pictures) * (_LEFT + _PLOT_WIDTH + _RIGHT) + legend_size(legend, QFont())[0]

    def paint(painter: QPainter, scale: float | None) -> None:
        """Points are vector shapes in SVG and PDF, unless they are too many."""
        shown = scene.cloud.view_bounds(_PLOT_WIDTH, _PLOT_HEIGHT, bounds)
        viewport = Viewport(shown, _PLOT_WIDTH, _PLOT_HEIGHT)
        painter.translate(_LEFT, _TOP)
        for picture in pictures:
            _paint_points(painter, picture, viewport, scale)
            paint_overlay(painter, picture, viewport)
            _paint_frame(painter, picture, viewport)
            painter.translate(_PLOT_WIDTH + _RIGHT + _LEFT, 0)
        paint_legend(painter, legend, QPointF(-_LEFT - 8, 0), scene.theme)

    title = " and ".join(picture.title for picture in pictures)
    return Drawing(title, QSize(round(width), _TOP + _PLOT_HEIGHT + _BOTTOM), paint, scene.theme)


def _paint_points(
    painter: QPainter, picture: Picture, viewport: Viewport, scale: float | None
) -> None:
    scene, frame = picture.scene, QRectF(0, 0, viewport.width, viewport.height)
    few = scene.cloud.dataset.rows.n <= _MOST_VECTOR_POINTS
    as_shapes = scale is None and few and scene.selected is None and scene.new_points is None
    if not as_shapes or picture.regions or picture.density:
        image = rasterise(picture, viewport, scale or _EMBEDDED_SCALE, points=not as_shapes)
        painter.drawImage(frame, image)
    if not as_shapes:
        return
    pixels = viewport.to_pixels(scene.cloud.points.T)
    radius, opacity = dot_style(scene.cloud, viewport)
    inside = np.all((pixels >= 0) & (pixels <= (viewport.width, viewport.height)), axis=1)
    painter.setPen(Qt.PenStyle.NoPen)
    for (x, y), rgb in zip(pixels[inside], picture.point_colours.colours[inside], strict=True):
        painter.setBrush(QColor.fromRgba(round(255 * opacity) << 24 | int(rgb)))
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _paint_frame(painter: QPainter, picture: Picture, viewport: Viewport) -> None:
    theme, bounds = picture.scene.theme, viewport.bounds
    x_title, y_title = picture.scene.cloud.titles
    for_print = replace(theme, line=theme.muted)  # the screen's lines are too faint on paper
    across, up = picture.scene.cloud.projection.functions
    y_axis = Axis(*bounds[2:], viewport.height, True, y_title, function=up)
    y_axis.paint(painter, for_print, _LEFT - 4)
    painter.translate(0, viewport.height)
    x_axis = Axis(*bounds[:2], viewport.width, False, x_title, function=across)
    x_axis.paint(painter, for_print, _BOTTOM - 8)
    painter.translate(0, -viewport.height)

    heading = QRectF(0, -_TOP, viewport.width, _TOP - 7)
    painter.setPen(colour(theme.muted))
    painter.setFont(sized(painter.font(), 11))
    painter.drawText(heading, _Align.AlignRight | _Align.AlignBottom, picture.caption)
    painter.setPen(colour(theme.foreground))
    painter.setFont(sized(painter.font(), 14, bold=True))
    painter.drawText(heading, _Align.AlignBottom, picture.title)
