"""A pyqtgraph plot in the app's theme."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QSizePolicy

from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.axes import Axis, tick_label, ticks
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.engine.model.functions import Function
from gmmstudio.words import shortened

_LINEAR = Function(), Function()


class _AxisItem(pg.AxisItem):  # type: ignore[misc]
    """pyqtgraph lays it out and links it to the view, and `Axis` paints it."""

    def __init__(self, plot: Plot, side: str, least_step: float) -> None:
        self.title, self._plot, self._least_step = "", plot, least_step
        self.function, self.numbered = Function(), True
        super().__init__(side)
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)  # or each frame would redraw it

    def boundingRect(self) -> QRectF:
        """With room for the labels that reach past its ends."""
        margin = 40 * self._plot.magnification
        across, up = (0, margin) if self.orientation == "left" else (margin, 0)
        return QRectF(self.rect().adjusted(-across, -up, across, up))

    def resizeEvent(self, event: Any = None) -> None:
        """Empty the cache, of which Qt would repaint only the part that is new."""
        self.setCacheMode(self.CacheMode.NoCache)
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)

    def paint(self, painter: QPainter, *_: Any) -> None:
        vertical, scale = self.orientation == "left", self._plot.magnification
        size = self.size() / scale
        length, room = (size.height(), size.width()) if vertical else (size.width(), size.height())
        painter.scale(scale, scale)
        painter.translate(room - 1 if vertical else 0, 0)
        painter.setFont(self._plot.font())
        low, high = self.range
        if self.numbered and low < high and math.isfinite(high - low):
            axis = Axis(low, high, length, vertical, self.title, self._least_step)
            replace(axis, function=self.function).paint(painter, self._plot.theme, room)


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
        self.theme, self.magnification, self._titles = LIGHT, 1.0, ("", "")
        self.bottom = _AxisItem(self, "bottom", float(whole_steps))
        self.left = _AxisItem(self, "left", 0.0)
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
        self._canvas = _Canvas(self)

    @property
    def frame_viewport(self) -> Viewport:
        """The mapping between the plot and the view box's pixels, before magnification."""
        (left, right), (bottom, top) = self.box.viewRange()
        size = self.box.rect().size() / self.magnification
        bounds = Bounds(left, right, bottom, top)
        return Viewport(bounds, max(size.width(), 1), max(size.height(), 1))

    def paint_contents(self, painter: QPainter) -> None:
        """Paint in the view box's pixels, as exports do, so that both share their code."""

    def redraw(self) -> None:
        """Schedule a call of `paint_contents`."""
        self._canvas.update()

    def set_theme(self, theme: Theme, magnification: float) -> None:
        """Set the colours, and the scale of text and marks."""
        self.setBackground(theme.background)
        self.theme, self.magnification = theme, magnification
        self._label_axes()
        self.fit_left_axis(*self.left.range)

    def set_titles(self, across: str, up: str, functions: Sequence[Function] = _LINEAR) -> None:
        """Set the titles of the horizontal and vertical axes, and the function of each."""
        if (across, up, *functions) != (*self._titles, self.bottom.function, self.left.function):
            self._titles, (self.bottom.function, self.left.function) = (across, up), functions
            self._label_axes()

    def show_scales(self, wanted: bool) -> None:
        """Show or hide the ticks and titles of both axes."""
        for axis in (self.left, self.bottom):
            if axis.numbered != wanted:
                axis.numbered = wanted
                axis.update()

    def show_axes(self, wanted: bool) -> None:
        """Show both axes, or give their room to the plot."""
        for axis in (self.left, self.bottom):
            (axis.show if wanted else axis.hide)()  # setVisible would keep its room

    def fit_left_axis(self, low: float, high: float) -> None:
        """Make room for the labels ahead of painting, so that the plot does not jump."""
        step, values = ticks(low, high, 12)
        labels = [tick_label(value, step) for value in values]
        if function := self.left.function:
            axis = Axis(low, high, max(self.height(), 100), True, function=function)
            labels = list(axis.labels.values())
        longest = max(map(len, labels), default=1)
        width = 7 * max(longest, 3) + 8 + 20 * bool(self._titles[1])
        width = round(width * self.magnification)
        if width != self.left.fixedWidth:
            self.left.setWidth(width)

    def _label_axes(self) -> None:
        for axis, title in zip((self.bottom, self.left), self._titles, strict=True):
            axis.title = shortened(title, 200)
            axis.update()
        self.bottom.setHeight((38 if self._titles[0] else 20) * self.magnification)
