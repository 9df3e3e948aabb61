"""A figure for a paper: panes with titles, axes and a legend."""

from collections.abc import Iterable, Sequence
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
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import Theme

PLOT = QSize(440, 400)  # logical pixels
LEFT, RIGHT, TOP, BOTTOM = 76, 16, 34, 50  # the margins of each plot
# More points in one plot, or in a whole figure, would make an SVG or PDF large and slow to open.
_MOST_VECTOR_POINTS, _MOST_VECTOR_POINTS_IN_ALL = 20_000, 60_000
_EMBEDDED_SCALE = 3  # of an image inside an SVG or PDF: 288 dots an inch
_Align = Qt.AlignmentFlag


def figure_of(
    pictures: Sequence[Picture], bounds: Bounds | None = None, plot: QSize = PLOT
) -> Drawing:
    """Pictures side by side, with the legend of the first. Without `bounds`, all the data shows."""
    scene, width, height = pictures[0].scene, plot.width(), plot.height()

    def paint(painter: QPainter, scale: float | None) -> None:
        viewport = Viewport(scene.cloud.view_bounds(width, height, bounds), width, height)
        painter.translate(LEFT, TOP)
        for picture in pictures:
            paint_plot(painter, picture, viewport, scale, len(pictures))
            paint_axes(painter, axes_of(scene, viewport), height, scene.theme)
            paint_heading(painter, picture.title, picture.caption, width, scene.theme)
            painter.translate(width + RIGHT + LEFT, 0)
        paint_legend(painter, pictures[0].point_colours.legend, QPointF(-LEFT - 8, 0), scene.theme)

    title = " and ".join(picture.title for picture in pictures)
    size = margins_of(pictures) + QSize(len(pictures) * width, height)
    return Drawing(title, size, paint, scene.theme)


def margins_of(pictures: Sequence[Picture]) -> QSize:
    """The size of these pictures' figure, less that of its plots."""
    legend = legend_size(pictures[0].point_colours.legend, QFont())[0]
    return QSize(round(len(pictures) * (LEFT + RIGHT) + legend), TOP + BOTTOM)


def paint_plot(
    painter: QPainter, picture: Picture, viewport: Viewport, scale: float | None, plots: int
) -> None:
    """Paint the points and the lines of one of a figure's `plots`."""
    _paint_points(painter, picture, viewport, scale, plots)
    paint_overlay(painter, picture, viewport)


def _paint_points(
    painter: QPainter, picture: Picture, viewport: Viewport, scale: float | None, plots: int
) -> None:
    """Points are vector shapes in SVG and PDF, unless they are too many."""
    scene, frame = picture.scene, QRectF(0, 0, viewport.width, viewport.height)
    few = scene.cloud.dataset.rows.n <= min(_MOST_VECTOR_POINTS, _MOST_VECTOR_POINTS_IN_ALL / plots)
    as_shapes = scale is None and few and scene.selected is None and scene.new_points is None
    if not as_shapes or picture.regions or picture.density or picture.density_map:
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


def axes_of(scene: Scene, viewport: Viewport) -> tuple[Axis, ...]:
    """The x axis and the y axis of a plot. The 3-D view has neither, as it draws its own."""
    if scene.cloud.projection.space:
        return ()
    (x_title, y_title), (across, up) = scene.cloud.titles, scene.cloud.projection.functions
    return (
        Axis(*viewport.bounds[:2], viewport.width, False, x_title, function=across),
        Axis(*viewport.bounds[2:], viewport.height, True, y_title, function=up),
    )


def paint_axes(painter: QPainter, axes: Iterable[Axis], height: float, theme: Theme) -> None:
    """Paint axes from the top left corner of a plot of this height."""
    for_print = replace(theme, line=theme.muted)  # the screen's lines are too faint on paper
    for axis in axes:
        down, room = (0, LEFT - 4) if axis.vertical else (height, BOTTOM - 8)
        painter.translate(0, down)
        axis.paint(painter, for_print, room)
        painter.translate(0, -down)


def paint_heading(painter: QPainter, title: str, caption: str, width: float, theme: Theme) -> None:
    """Paint a title and a caption above a plot of this width, from its top left corner."""
    heading = QRectF(0, -TOP, width, TOP - 7)
    painter.setPen(colour(theme.muted))
    painter.setFont(sized(painter.font(), 11))
    painter.drawText(heading, _Align.AlignRight | _Align.AlignBottom, caption)
    painter.setPen(colour(theme.foreground))
    painter.setFont(sized(painter.font(), 14, bold=True))
    painter.drawText(heading, _Align.AlignBottom, title)
