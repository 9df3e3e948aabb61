"""Shows a `Chart`, whose dots can be picked with the pointer or the keys."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterStateGuard,
    QPaintEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from gmmstudio.arrays import Floats
from gmmstudio.drawing.charts.curves import Chart, Dot, paint_chart, place
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.gui.widgets.builders import ARROWS, CHOOSING, hint, paint_focus, plain_tip

_REACH = 12  # pixels within which the pointer picks a dot


class ChartView(QWidget):
    """A chart against K that emits `clicked` with the dot picked."""

    clicked = Signal(object)  # a dot

    def __init__(self, name: str, height: int) -> None:
        super().__init__(mouseTracking=True)
        self.chart: Chart | None = None
        self.magnification = 1.0
        self._theme = LIGHT
        self._hovered: Dot | None = None
        self.setAccessibleName(name)
        self.setAccessibleDescription("Move from dot to dot with the arrows; Enter loads one.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(height)

    def display(self, chart: Chart | None, theme: Theme) -> None:
        """Show a chart, or with None nothing."""
        self.chart, self._theme = chart, theme
        if self._hovered not in self._dots:
            self._hovered = None
        self.update()

    @property
    def shown(self) -> Chart:
        """The chart, for a view that is known to have one."""
        assert self.chart
        return self.chart

    @property
    def _size(self) -> tuple[float, float]:
        return self.width() / self.magnification, self.height() / self.magnification

    @property
    def _dots(self) -> list[Dot]:
        """The dots in view."""
        if not (chart := self.chart):
            return []
        return [dot for each in chart.curves for dot in each.dots if dot.value <= chart.bounds.top]

    def pixels_of(self, dots: list[Dot]) -> Floats:
        """Return the dots' positions on the widget, (n, 2)."""
        assert self.chart
        corner, viewport = place(self.chart, *self._size, self.font())
        points = np.array([(dot.k, dot.value) for dot in dots])
        pixels = viewport.to_pixels(points) + np.array([corner.x(), corner.y()])
        return np.asarray(self.magnification * pixels)

    def _dot_at(self, point: QPointF) -> Dot | None:
        if not (dots := self._dots):
            return None
        # Round to whole pixels, so that among overlapping dots the best family's is picked.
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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        dots = self._dots
        here = self._hovered or (self.chart and self.chart.shown) or next(iter(dots), None)
        if here and event.key() in ARROWS:
            self._hover(dot := _neighbour(dots, here, *ARROWS[event.key()]))
            hint(self, dot.tip.replace("\n", ". ") + ". Enter loads it.")
        elif here and event.key() in CHOOSING:
            self.clicked.emit(here)
        else:
            event.ignore()

    def focusOutEvent(self, _event: QFocusEvent) -> None:
        self._hover(None)

    def leaveEvent(self, _event: QEvent) -> None:
        self._hover(None)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.chart:
            with QPainter(self) as painter:
                painter.setOpacity(1 if self.isEnabled() else 0.45)
                with QPainterStateGuard(painter):
                    painter.scale(self.magnification, self.magnification)
                    paint_chart(painter, self.chart, self._size, self._theme, self._hovered)
                if self.hasFocus():
                    paint_focus(painter, self.rect(), self._theme)


def _neighbour(dots: list[Dot], here: Dot, across: int, down: int) -> Dot:
    """Across, the next K on the same curve if it is in view. Down, the next curve at this K."""
    if across:
        beyond = (dot for dot in dots if (dot.k - here.k) * across > 0)
        return min(
            beyond,
            key=lambda dot: (abs(dot.k - here.k), dot.family is not here.family, dot.value),
            default=here,
        )
    beyond = (dot for dot in dots if dot.k == here.k and (here.value - dot.value) * down > 0)
    return min(beyond, key=lambda dot: abs(dot.value - here.value), default=here)
