"""The log-likelihood and its lower bound, along the line from the old parameters to the new."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.teaching.explanation import STEP_FRACTIONS, Explanation
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.overlay import colour, polygon
from gmmstudio.drawing.theme import LIGHT, Theme


class BoundPlot(QWidget):
    """Plots the two curves of an `Explanation`, and marks the present parameters."""

    def __init__(self) -> None:
        super().__init__()
        self.step: Explanation | None = None
        self._theme = LIGHT
        self.setObjectName("small")
        self.setMinimumHeight(84)
        self.setMaximumHeight(240)
        self.setAccessibleName("The log-likelihood and its lower bound along this step")

    def display(self, step: Explanation | None, theme: Theme) -> None:
        """Show a step's curves, or with None nothing."""
        self.step, self._theme = step, theme
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        step, theme = self.step, self._theme
        if step is None or not len(step.bounds):
            return
        old, top = np.interp([0, 1], STEP_FRACTIONS, step.likelihoods)
        rise, line = max(top - old, 1e-12 * abs(old), 1e-300), self.fontMetrics().height()
        bounds = Bounds(STEP_FRACTIONS[0], STEP_FRACTIONS[-1], old - 0.45 * rise, top + 0.4 * rise)
        viewport = Viewport(bounds, self.width(), self.height() - line - 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for share, name in ((0, "old parameters"), (1, "new")):
                x = (share - bounds.left) * viewport.scale[0]
                painter.setPen(colour(theme.line))
                painter.drawLine(QPointF(x, 0), QPointF(x, viewport.height))
                painter.setPen(colour(theme.muted))
                box = QRectF(x - 100, viewport.height + 2, 200, line)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
            painter.setClipRect(QRectF(0, 0, viewport.width, viewport.height))
            curves = (
                (step.likelihoods, theme.accent, "log-likelihood"),
                (step.bounds, theme.bound, "bound"),
            )
            places = (  # above the one curve, and below the other
                QPointF(0.2 * viewport.width, line),
                QPointF(0.52 * viewport.width, viewport.height - 0.8 * line),
            )
            for row, (values, hex_colour, name) in enumerate(curves):
                valid, here = np.isfinite(values), float(step.after_m_step)
                width = (4.5, 2)[row]  # so that both show where they coincide
                painter.setPen(QPen(colour(hex_colour), width))
                pixels = viewport.to_pixels(np.column_stack([STEP_FRACTIONS, values])[valid])
                painter.drawPolyline(polygon(pixels))
                painter.drawText(places[row], name)
                painter.setBrush(colour(hex_colour))
                point = viewport.to_pixels(
                    np.array([here, np.interp(here, STEP_FRACTIONS, values)])
                )
                painter.drawEllipse(QPointF(*point), 2.5, 2.5)
