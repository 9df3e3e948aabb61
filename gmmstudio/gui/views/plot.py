"""A pyqtgraph plot in the app's theme."""

import sys
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QFrame, QSizePolicy

from gmmstudio.drawing.geometry import Bounds, Viewport, tick_label, ticks
from gmmstudio.drawing.overlay import sized
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.words import shortened


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """One level of round ticks: the same as in exported figures."""

    def __init__(self, side: str, least_step: float) -> None:
        self.title, self.ink, self.magnification = "", "", 1.0
        self._least_step, self._written = least_step, ("", "", 0)
        super().__init__(side, maxTickLength=3)
        self.enableAutoSIPrefix(False)
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)  # or each frame would redraw it
        self.setStyle(tickTextOffset=4, tickAlpha=255, hideOverlappingLabels=6)

    def resizeEvent(self, event: Any = None) -> None:
        """Cuts the title to the axis' length, and centres it."""
        font = sized(self.font(), 12 * self.magnification)
        room = self.width() if self.orientation == "bottom" else self.height()
        text = QFontMetricsF(font).elidedText(self.title, Qt.TextElideMode.ElideRight, room - 8)
        if (text, self.ink, font.pixelSize()) != self._written:
            self._written = text, self.ink, font.pixelSize()
            self.setLabel(escape(text), color=self.ink, **{"font-size": f"{font.pixelSize()}px"})
        super().resizeEvent(event)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        spacing = (62 if self.orientation == "bottom" else 22 + size / 16) * self.magnification
        low, high = sorted((low, high))
        # A label at the very top would be cut in half.
        top = high - (high - low) * 7 / max(size, 1) * (self.orientation == "left")
        step, values = ticks(low, top, size / spacing, self._least_step)
        if len(values) < 2:  # one label gives no scale, so take the ends of a finer set
            step, values = ticks(low, top, 6, self._least_step)
            values = values[:: max(len(values) - 1, 1)]
        return [(step, values.tolist())]

    def tickStrings(self, values: list[float], _scale: float, step: float) -> list[str]:
        return [tick_label(value, step) for value in values]


class _Canvas(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._plot, self._rect = plot, QRectF()
        self.setParentItem(plot.box)
        plot.box.sigResized.connect(self._resize)

    def _resize(self) -> None:
        self.prepareGeometryChange()
        self._rect = self._plot.box.rect()

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: Any) -> None:
        try:
            painter.scale(self._plot.magnification, self._plot.magnification)
            self._plot.paint_contents(painter)
        except Exception as error:  # one that reaches Qt in mid-paint ends the process
            sys.excepthook(type(error), error, error.__traceback__)


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A view box with two axes. A whole PlotWidget takes three times as long to make."""

    def __init__(self, box: Any = None, whole_steps: bool = False) -> None:
        super().__init__()
        self.box = box or pg.ViewBox(enableMenu=False)
        self.box.disableAutoRange()
        self.bottom, self.left = _Axis("bottom", float(whole_steps)), _Axis("left", 0.0)
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(1, 1, 1, 1)
        grid.setSpacing(0)
        for item, place in ((self.box, (0, 1)), (self.left, (0, 0)), (self.bottom, (1, 1))):
            grid.addItem(item, *place)
        for axis in (self.bottom, self.left):
            axis.linkToView(self.box)
        self.setCentralItem(grid)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.theme, self.magnification, self._titles = LIGHT, 1.0, ("", "")
        self._canvas = _Canvas(self)

    @property
    def frame_viewport(self) -> Viewport:
        """In pixels before magnification."""
        (left, right), (bottom, top) = self.box.viewRange()
        size = self.box.rect().size() / self.magnification
        return Viewport(
            Bounds(left, right, bottom, top), max(size.width(), 1), max(size.height(), 1)
        )

    def paint_contents(self, painter: QPainter) -> None:
        """Paint in the box's own pixels, as exports do, so that the two share their painting."""

    def redraw(self) -> None:
        self._canvas.update()

    def set_theme(self, theme: Theme, magnification: float) -> None:
        self.setBackground(theme.paper)
        self.theme, self.magnification = theme, magnification
        for axis in (self.bottom, self.left):
            axis.setPen(theme.line)
            axis.setTextPen(theme.muted)
            axis.setTickFont(sized(self.font(), 11 * magnification))
            axis.magnification = magnification
        self._label_axes()

    def set_titles(self, across: str, up: str) -> None:
        if (across, up) != self._titles:
            self._titles = across, up
            self._label_axes()

    def fit_left_axis(self, low: float, high: float) -> None:
        """Make room for the labels ahead of painting, so that the plot does not jump."""
        step, values = ticks(low, high, 12)
        longest = max((len(tick_label(value, step)) for value in values), default=1)
        width = 7 * max(longest, 3) + 8 + 20 * bool(self._titles[1])
        width = round(width * self.magnification)
        if width != self.left.fixedWidth:
            self.left.setWidth(width)

    def _label_axes(self) -> None:
        for axis, title in zip((self.bottom, self.left), self._titles, strict=True):
            axis.title, axis.ink = shortened(title, 200), self.theme.muted
            axis.resizeEvent()
        self.bottom.setHeight((38 if self._titles[0] else 20) * self.magnification)
