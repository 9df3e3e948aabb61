"""A quantity against the iteration. A click or a drag goes to that iteration."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from gmmstudio.analysis.run import Moment
from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.overlay import colour, polygon
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.gui.views.plot import Plot


class Trace(Plot):
    sought = Signal(object)

    def __init__(self, of: Callable[[Moment], tuple[int, float]]) -> None:
        """`of` gives an algorithm's own iteration at a moment, and its value."""
        super().__init__(whole_steps=True)
        self.values: Floats = np.zeros(0)
        self._of, self._theme, self._position = of, LIGHT, 0.0
        self._moments: Sequence[Moment] = ()
        self._seen = 0
        self._bounds = Bounds(0, 1, 0, 1)
        self.box.setMouseEnabled(False, False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._theme = theme

    def follow(self, moments: Sequence[Moment], position: float, offset: float = 0.0) -> None:
        if moments is not self._moments:
            self._moments, self._seen, self.values = moments, -1, np.zeros(0)
        if self._seen != len(moments):
            new = dict(map(self._of, moments[max(self._seen, 0) :]))
            fresh = [value + offset for at, value in new.items() if at >= len(self.values)]
            self.values, self._seen = np.append(self.values, fresh), len(moments)
            self._rescale()
        self._position = position
        self.redraw()

    def _rescale(self) -> None:
        low, high = (self.values.min(), self.values.max()) if len(self.values) else (0.0, 1.0)
        margin = max(0.12 * (high - low), 1e-6 * abs(high), 1e-300)
        last = max(len(self.values) - 1, 4)
        self._bounds = Bounds(-0.02 * last, 1.03 * last, low - margin, high + margin)
        self.box.setRange(xRange=self._bounds[:2], yRange=self._bounds[2:], padding=0)
        self.fit_left_axis(*self._bounds[2:])
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(showValues=bool(len(self.values)))

    def paint_contents(self, painter: QPainter) -> None:
        if not len(self.values):
            return
        viewport = Viewport(self._bounds, self.box.width(), self.box.height())
        now = min(self._position, len(self.values) - 1)
        # No more points than pixels, however long the run.
        steps = np.unique(np.linspace(0, len(self.values) - 1, 160).round())

        def placed(at: Floats) -> Floats:
            values = np.interp(at, np.arange(len(self.values)), self.values)
            return viewport.to_pixels(np.column_stack([at, values]))

        past = placed(np.append(steps[steps < now], now))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour(self._theme.unfitted, 0.7), 1))
        painter.drawPolyline(polygon(placed(np.append(now, steps[steps > now]))))
        painter.setPen(QPen(colour(self._theme.accent), 2))
        painter.drawPolyline(polygon(past))
        painter.setPen(QPen(colour(self._theme.paper), 1.5))
        painter.setBrush(colour(self._theme.accent))
        painter.drawEllipse(QPointF(*past[-1]), 4.5, 4.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            point = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.sought.emit(round(point.x()))
