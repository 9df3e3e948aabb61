"""The log-likelihood along a run, as a curve with a dot at the iteration on show."""

import numpy as np
from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QPainter, QPen

from gmmstudio.drawing.charts.shaded_tables import number
from gmmstudio.drawing.export.figure import paint_axes, paint_heading
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.axes import Axis
from gmmstudio.drawing.render.overlay import colour, polygon
from gmmstudio.drawing.scene.scene import Scene


def log_likelihood_at(scene: Scene, iteration: int) -> float:
    """The mixture's log-likelihood at an iteration of the timeline, in the file's units."""
    return scene.timeline[iteration].em.log_likelihood - scene.cloud.dataset.log_jacobian


def paint_likelihood(painter: QPainter, scene: Scene, size: QSizeF) -> None:
    """Paint from the plot's top left corner. The title and the axes lie outside `size`."""
    theme, last = scene.theme, scene.timeline[-1].em.iteration
    values = np.array([log_likelihood_at(scene, each) for each in range(last + 1)])
    low, high, span = values.min(), values.max(), max(last, 1)
    margin = max(0.12 * (high - low), 1e-4 * abs(high), 1e-9)
    bounds = Bounds(-0.02 * span, 1.03 * span, low - margin, high + margin)
    viewport = Viewport(bounds, size.width(), size.height())
    across = Axis(*bounds[:2], viewport.width, False, "Iteration", least_step=1)
    paint_axes(painter, (across, Axis(*bounds[2:], viewport.height, True)), viewport.height, theme)
    value = number(log_likelihood_at(scene, round(scene.shapes_at)), 1)
    paint_heading(painter, "Log-likelihood", value, viewport.width, theme)

    iterations, now = np.arange(last + 1), min(scene.shapes_at, last)
    whole = viewport.to_pixels(np.column_stack([iterations, values]))
    dot = viewport.to_pixels(np.array([now, np.interp(now, iterations, values)]))
    painter.setPen(QPen(colour(theme.accent, 0.4), 1.2))
    painter.drawPolyline(polygon(whole))
    painter.setPen(QPen(colour(theme.accent), 2.2))
    painter.drawPolyline(polygon(np.vstack([whole[iterations < now], dot])))
    painter.setPen(QPen(colour(theme.background), 1.5))
    painter.setBrush(colour(theme.accent))
    painter.drawEllipse(QPointF(*dot), 5.5, 5.5)
