"""The one way in which an axis is drawn: in the panes, the curves, the charts and the figures."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from gmmstudio.arrays import Floats
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.drawing.theme import Theme
from gmmstudio.engine.model.functions import Function

_Align = Qt.AlignmentFlag
_TICK, _LINE = 3, 14  # pixels: the length of a tick, and the height of a line of text
_LINEAR = Function()
_ROUND = (1, 5, 2, 3, 7, 1.5, 4)  # the leading digits of a tick on a curved scale, roundest first


@dataclass(frozen=True)
class Axis:
    """Round ticks along the bottom or the left of a plot."""

    low: float
    high: float
    length: float  # in pixels
    vertical: bool
    title: str = ""
    least_step: float = 0.0  # 1 for whole numbers
    spacing: float = 62  # the least pixels between the ticks of a horizontal axis
    function: Function = _LINEAR  # `low` and `high` are its results, and the ticks its inputs

    @property
    def labels(self) -> dict[float, str]:
        """Each tick's text, by its distance in pixels from the plot's left or top edge."""
        span, spacing = (
            self.high - self.low,
            22 + self.length / 16 if self.vertical else self.spacing,
        )
        # A label at the very top would be cut in half.
        top = self.high - span * _LINE / 2 / max(self.length, 1) * self.vertical
        if self.function:
            return self._curved_labels(top, spacing * 0.75)
        step, values = ticks(self.low, top, self.length / spacing, self.least_step)
        if len(values) < 2:  # one label gives no scale, so take the ends of a finer set
            step, values = ticks(self.low, top, 6, self.least_step)
            values = values[:: max(len(values) - 1, 1)]
        offsets = self.high - values if self.vertical else values - self.low
        places = (offsets / span * self.length).tolist()
        return {place: tick_label(x, step) for place, x in zip(places, values, strict=True)}

    def _curved_labels(self, top: float, spacing: float) -> dict[float, str]:
        """Round values in the file's units, the roundest first, wherever there is room for one."""
        low, high = self.function.inverse(np.array([self.low, top])).tolist()
        power = math.floor(math.log10(max(abs(low), abs(high), 1e-100)))
        powers = 10.0 ** np.arange(power, power - 30, -1)
        wanted = [(0.0, 1.0)]
        wanted += [
            (sign * n * p, p / (1 + (n % 1 > 0)))
            for n in _ROUND
            for p in powers
            for sign in (1, -1)
        ]
        step, values = ticks(low, high, self.length / spacing)  # for a narrow range
        inside = [pair for pair in wanted if low <= pair[0] <= high]
        labels: dict[float, str] = {}
        for value, unit in inside if len(inside) > 3 else ((x, step) for x in values):
            if not self.function.outside(np.array(value)):
                share = (self.function(np.array(value)).item() - self.low) / (self.high - self.low)
                place = self.length * (1 - share if self.vertical else share)
                if all(abs(place - other) >= spacing for other in labels):
                    labels[place] = tick_label(value, unit)
        return labels

    def paint(self, painter: QPainter, theme: Theme, room: float = 0.0) -> None:
        """From the plot's top left corner if vertical, or else its bottom left one.

        `room` is how far from the plot the far side of the title lies.
        """
        painter.save()
        painter.setFont(sized(painter.font(), 11))
        along, out = (
            (QPointF(0, 1), QPointF(-1, 0)) if self.vertical else (QPointF(1, 0), QPointF(0, 1))
        )
        painter.setPen(QPen(colour(theme.line), 1))
        painter.drawLine(QPointF(), along * self.length)
        for place, text in self.labels.items():
            painter.setPen(QPen(colour(theme.line), 1))
            painter.drawLine(along * place, along * place + out * _TICK)
            painter.setPen(colour(theme.muted))
            if self.vertical:
                box = QRectF(-206, place - _LINE / 2, 200, _LINE)
                painter.drawText(box, _Align.AlignRight | _Align.AlignVCenter, text)
            elif place + painter.fontMetrics().horizontalAdvance(text) / 2 < self.length + 1:
                painter.drawText(
                    QRectF(place - 100, _TICK + 1, 200, _LINE), _Align.AlignCenter, text
                )
        painter.setPen(colour(theme.muted))
        painter.setFont(sized(painter.font(), 12))
        metrics, box = painter.fontMetrics(), QRectF(0, room - 18, self.length, 18)
        if self.vertical:
            painter.rotate(-90)
            box.moveTo(-self.length, -room)
        title = metrics.elidedText(self.title, Qt.TextElideMode.ElideRight, int(self.length) - 8)
        painter.drawText(box, _Align.AlignCenter, title)
        painter.restore()


def ticks(low: float, high: float, most: float, least_step: float = 0.0) -> tuple[float, Floats]:
    """A round step, and its multiples between low and high."""
    rough = max((high - low) / max(most, 2), least_step, 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return step, step * np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=float)


def tick_label(value: float, step: float) -> str:
    """A tick's value, with just enough digits to tell it from the ticks `step` away."""
    if value and not 1e-5 <= step < 1e9:
        digits = max(math.floor(math.log10(abs(value))) - math.floor(math.log10(step) + 1e-9), 0)
        return f"{value:.{digits}e}".replace("-", "−")
    decimals = max(0, -math.floor(math.log10(step) + 1e-9)) if step >= 1e-5 else 0
    return f"{value + 0.0:,.{decimals}f}".replace("-", "−")
