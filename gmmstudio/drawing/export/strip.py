"""Chosen iterations of a run as one figure: small panels on the same axes."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPen

from gmmstudio.drawing.charts.shaded_tables import number
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.export.figure import axes_of, paint_axes, paint_heading, paint_plot
from gmmstudio.drawing.export.likelihood import log_likelihood_at
from gmmstudio.drawing.export.slide_options import chosen_iterations
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.legend import legend_size, paint_legend
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.drawing.scene.pictures import Picture, mixture_picture
from gmmstudio.drawing.scene.scene import Scene

_WIDTH, _HEIGHT = 240, 216  # of a panel, in logical pixels
_LEFT, _TOP, _BOTTOM = 76, 34, 50  # the figure's margins
_GAP, _ROW_GAP = 14, 40  # between panels; a row's titles lie in the second
_REDUCTION = 0.75  # of the lines and markers, which at full size would hide a small panel's points
_TICK_SPACING = 48  # pixels; the usual spacing would leave a panel only two ticks
_MOST_COLUMNS = 5
_LONG = 1e5  # a log-likelihood that with a decimal would leave no room for the title


def strip_of(scene: Scene, iterations: Sequence[int] = (), bounds: Bounds | None = None) -> Drawing:
    """The mixture at some iterations of the scene's timeline. Raises InputError past its end."""
    pictures = [_panel(scene, each) for each in chosen_iterations(iterations, scene.timeline[-1])]
    count, legend = len(pictures), pictures[-1].point_colours.legend
    rows = math.ceil(count / _MOST_COLUMNS)
    columns = math.ceil(count / rows)
    grid = QRectF(0, 0, columns * (_WIDTH + _GAP) - _GAP, rows * (_HEIGHT + _ROW_GAP) - _ROW_GAP)
    viewport = Viewport(scene.cloud.view_bounds(_WIDTH, _HEIGHT, bounds), _WIDTH, _HEIGHT)
    axes = [replace(axis, title="", spacing=_TICK_SPACING) for axis in axes_of(scene, viewport)]

    def paint(painter: QPainter, scale: float | None) -> None:
        painter.translate(_LEFT, _TOP)
        for i, picture in enumerate(pictures):
            row, column = divmod(i, columns)
            painter.save()
            painter.translate(column * (_WIDTH + _GAP), row * (_HEIGHT + _ROW_GAP))
            _paint_panel(painter, picture, viewport, scale, count)
            is_lowest = i + columns >= count
            outer = (axis for axis in axes if (column == 0 if axis.vertical else is_lowest))
            paint_axes(painter, outer, _HEIGHT, scene.theme)
            painter.restore()
        paint_legend(painter, legend, QPointF(grid.right() + 8, 0), scene.theme)
        if axes:
            _paint_axis_titles(painter, scene, grid)

    width = _LEFT + grid.width() + _GAP + legend_size(legend, QFont())[0]
    size = QSize(round(width), round(_TOP + grid.height() + _BOTTOM))
    return Drawing("Iterations of EM", size, paint, scene.theme)


def _panel(scene: Scene, iteration: int) -> Picture:
    still = replace(scene, position=float(iteration), draft=None, before_first_e_step=False)
    picture = mixture_picture(still)
    state = scene.timeline[iteration]
    title = f"Iteration {iteration}" if iteration else "Start"
    if state.joined:
        title = f"Joined into {len(scene.styles)}"
    elif state.em.skips_ahead:  # it stands for many iterations, so its number would mislead
        title = "Converged" if state.em.converged else "End"
    decimals = int(abs(log_likelihood_at(scene, -1)) < _LONG)
    caption = f"log L = {number(log_likelihood_at(scene, iteration), decimals)}"
    return replace(picture, title=title, caption=caption)


def _paint_panel(
    painter: QPainter, picture: Picture, viewport: Viewport, scale: float | None, count: int
) -> None:
    painter.save()
    painter.scale(_REDUCTION, _REDUCTION)
    enlarged = Viewport(viewport.bounds, _WIDTH / _REDUCTION, _HEIGHT / _REDUCTION)
    paint_plot(painter, picture, enlarged, scale and scale * _REDUCTION, count)
    painter.restore()
    painter.setPen(QPen(colour(picture.scene.theme.line), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(QRectF(0, 0, _WIDTH, _HEIGHT))
    paint_heading(painter, picture.title, picture.caption, _WIDTH, picture.scene.theme)


def _paint_axis_titles(painter: QPainter, scene: Scene, grid: QRectF) -> None:
    """Paint each title once, at the middle of the whole grid."""
    painter.setPen(colour(scene.theme.muted))
    painter.setFont(sized(painter.font(), 12))
    below = QRectF(0, grid.bottom() + _BOTTOM - 26, grid.width(), 18)
    beside = QRectF(-grid.height(), 4 - _LEFT, grid.height(), 18)
    for title, box, angle in zip(scene.cloud.titles, (below, beside), (0, -90), strict=True):
        painter.rotate(angle)
        text = painter.fontMetrics().elidedText(
            title, Qt.TextElideMode.ElideRight, int(box.width())
        )
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
