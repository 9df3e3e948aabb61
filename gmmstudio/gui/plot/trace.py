"""A quantity against the iteration. A click or a drag goes to that iteration."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from gmmstudio.analysis.fit.run import IterationState
from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.render.overlay import colour, polygon
from gmmstudio.gui.plot.axes_view import Plot

_LEAST_SPAN = 3  # iterations


class Trace(Plot):
    """Plots `values` (iterations + 1,): the log-likelihood or the inertia along a run."""

    seek_requested = Signal(object)

    def __init__(self, of: Callable[[IterationState], tuple[int, float]]) -> None:
        super().__init__(whole_steps=True)
        self.values: Floats = np.zeros(0)
        self.in_halves = False
        self._of, self._position = of, 0.0
        self._bounded: tuple[object, Floats] = None, np.zeros(0)
        self._timeline: Sequence[IterationState] = ()
        self._seen = 0
        self._scaled: object = None
        self.box.setMouseEnabled(False, False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def follow(
        self, timeline: Sequence[IterationState], position: float, offset: float = 0.0
    ) -> None:
        """Take in the timeline's new states, adding `offset` to each value, and mark `position`."""
        if timeline is not self._timeline:
            self._timeline, self._seen, self.values = timeline, -1, np.zeros(0)
        if self._seen != len(timeline):
            new = dict(map(self._of, timeline[max(self._seen, 0) :]))
            fresh = [value + offset for at, value in new.items() if at >= len(self.values)]
            self.values, self._seen = np.append(self.values, fresh), len(timeline)
        self._position = position
        self._rescale()
        self.redraw()

    def _rescale(self) -> None:
        values, known = self.values, self.values[~np.isnan(self.values)]
        low, high = (known.min(), known.max()) if len(known) else (0.0, 1.0)
        margin = max(0.12 * (high - low), 1e-6 * abs(high), 1e-300)
        span = max(len(values) - 1, _LEAST_SPAN)
        bounds = Bounds(-0.02 * span, 1.03 * span, low - margin, high + margin)
        if (bounds, len(values) > 0) != self._scaled:
            self._scaled = bounds, len(values) > 0
            self.box.setRange(xRange=bounds[:2], yRange=bounds[2:], padding=0)
            self.fit_left_axis(*bounds[2:])
            self.show_scales(len(values) > 0)

    def show_bounds(self, timeline: Sequence[IterationState], heights: Floats) -> None:
        """Set the lower bound after each M-step of a timeline, (iterations,)."""
        self._bounded = timeline, heights
        self.redraw()

    @property
    def heights(self) -> Floats:
        """The lower bound after each M-step, or an empty array until known for this timeline."""
        return self._bounded[1] if self._bounded[0] is self._timeline else np.zeros(0)

    def paint_contents(self, painter: QPainter) -> None:
        count = len(self.values)
        if not count:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.in_halves:
            iterations = np.arange(count, dtype=float)
            self._paint_curve(painter, iterations, self.values, self.theme.accent)
            return
        # An M-step moves both curves. The E-step after it lifts the bound to the likelihood.
        halves, likelihoods = np.arange(2 * count - 1) / 2, np.repeat(self.values, 2)[1:]
        bounds, heights = likelihoods.copy(), self.heights[: count - 1]
        bounds[1 : 2 * len(heights) : 2] = np.fmin(heights, self.values[1 : len(heights) + 1])
        self._paint_curve(painter, halves, bounds, self.theme.bound)
        self._paint_curve(painter, halves, likelihoods, self.theme.accent)

    def _paint_curve(self, painter: QPainter, xs: Floats, ys: Floats, hex_colour: str) -> None:
        xs, ys = xs[~np.isnan(ys)], ys[~np.isnan(ys)]
        if not len(xs):
            return
        viewport, now = self.frame_viewport, min(max(self._position, xs[0]), xs[-1])
        # No more points than there is room for, however long the run.
        inside = xs[(xs >= viewport.bounds.left) & (xs <= viewport.bounds.right)]
        shown = inside[:: len(inside) // 160 + 1] if len(inside) else xs[-1:]
        shown = np.append(shown, inside[-1:])

        def placed(at: Floats) -> Floats:
            return viewport.to_pixels(np.column_stack([at, np.interp(at, xs, ys)]))

        past = placed(np.append(shown[shown < now], now))
        painter.setPen(QPen(colour(hex_colour, 0.4), 1))
        painter.drawPolyline(polygon(placed(np.append(now, shown[shown > now]))))
        painter.setPen(QPen(colour(hex_colour), 2))
        painter.drawPolyline(polygon(past))
        painter.setPen(QPen(colour(self.theme.background), 1))
        painter.setBrush(colour(hex_colour))
        painter.drawEllipse(QPointF(*past[-1]), 4, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            point = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.seek_requested.emit(round(point.x()))
