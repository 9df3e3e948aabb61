"""Shows a `Chart`, whose dots answer to the pointer."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from gmmstudio.arrays import Floats
from gmmstudio.drawing.charts import Chart, Dot, paint_chart, place
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.gui.workbench.grid_view import plain_tip

_REACH = 12  # pixels


class ChartView(QWidget):
    clicked = Signal(object)  # a dot

    def __init__(self, name: str, height: int) -> None:
        super().__init__(mouseTracking=True)
        self.chart: Chart | None = None
        self._theme = LIGHT
        self._hovered: Dot | None = None
        self.setAccessibleName(name)
        self.setFixedHeight(height)

    def display(self, chart: Chart | None, theme: Theme) -> None:
        self.chart, self._theme, self._hovered = chart, theme, None
        self.update()

    def pixels_of(self, dots: list[Dot]) -> Floats:
        assert self.chart
        corner, viewport = place(self.chart, self.width(), self.height(), self.font())
        points = np.array([(dot.k, dot.value) for dot in dots])
        return np.asarray(viewport.to_pixels(points) + np.array([corner.x(), corner.y()]))

    def _dot_at(self, point: QPointF) -> Dot | None:
        if not self.chart:
            return None
        top = self.chart.bounds.top
        dots = [dot for curve in self.chart.curves for dot in curve.dots if dot.value <= top]
        if not dots:
            return None
        # In whole pixels, so that of dots that lie together the leading family's is taken.
        distances = np.hypot(*(self.pixels_of(dots) - (point.x(), point.y())).T).round()
        return dots[distances.argmin()] if distances.min() <= _REACH else None

    def _hover(self, dot: Dot | None) -> None:
        self._hovered = dot
        self.setCursor(Qt.CursorShape.PointingHandCursor if dot else Qt.CursorShape.ArrowCursor)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (dot := self._dot_at(event.position())) != self._hovered:
            self._hover(dot)
            tip = plain_tip(dot.tip) if dot else ""
            QToolTip.showText(event.globalPosition().toPoint(), tip, self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (dot := self._dot_at(event.position())):
            self.clicked.emit(dot)

    def leaveEvent(self, _event: QEvent) -> None:
        self._hover(None)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.chart:
            with QPainter(self) as painter:
                painter.setOpacity(1 if self.isEnabled() else 0.45)
                size = self.width(), self.height()
                paint_chart(painter, self.chart, size, self._theme, self._hovered)
