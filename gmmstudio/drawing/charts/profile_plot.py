"""The profile plot: each cluster across the columns, with intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from gmmstudio.analysis.fit.uncertainty import Uncertainty
from gmmstudio.analysis.summaries.profile_lines import Measure, ProfileLine
from gmmstudio.analysis.summaries.profiles import Profiles
from gmmstudio.arrays import Floats
from gmmstudio.drawing.render.axes import tick_label, ticks
from gmmstudio.drawing.render.overlay import colour, polygon, sized
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.drawing.theme import Theme

MOST_LINES = 24  # more could not be labelled across a page
_ALIKE = 3.0  # columns share an axis if together they span at most so many times each one's range
_LINE = 14  # pixels: the height of a line of text
_LEAST_ROW, _LEAST_ROW_WITH_TICKS, _MOST_ROW = 30, 44, 130  # pixels, with the columns listed down
_SLANT = 35  # degrees, of names that are too long to lie flat
_Align = Qt.AlignmentFlag


@dataclass(frozen=True, eq=False)
class ProfilePlot:
    """The figures to plot, for P lines and C clusters. Lines are ranked, until `leading`."""

    lines: Sequence[ProfileLine]
    styles: Sequence[ClusterStyle]
    values: Floats  # (P, C, 3): each centre, and the ends of its interval
    standardised: bool
    resamples: int  # behind the intervals; 0 where there are none
    n_lines: int  # that the profile has in all

    @classmethod
    def of(
        cls,
        profiles: Profiles,
        styles: Sequence[ClusterStyle],
        uncertainty: Uncertainty | None,
        standardised: bool,
        least_rows: int = 0,
    ) -> ProfilePlot:
        """Clusters under `least_rows` are left out. Shares alone are never standardised."""
        lines = profiles.lines[:MOST_LINES]
        shown = [c for c in range(len(styles)) if profiles.outline[c].size >= least_rows]
        standardised &= any(line.measure is not Measure.SHARE for line in lines)

        def values_of(line: ProfileLine) -> Floats:
            ends = line.sampling(uncertainty)[1:] if uncertainty else [line.centres] * 2
            values = np.column_stack([line.centres, *ends])[shown]
            return line.standardised(values) if standardised else values

        values = np.array([*map(values_of, lines)]).reshape(len(lines), len(shown), 3)
        own, count = [styles[c] for c in shown], uncertainty.resamples if uncertainty else 0
        return cls(lines, own, values, standardised, count, len(profiles.lines))

    def leading(self, count: int) -> ProfilePlot:
        """The lines that best part the clusters, in the order of the columns."""
        chosen = sorted(range(len(self.lines))[:count], key=lambda i: self.lines[i].feature)
        return replace(self, lines=[self.lines[i] for i in chosen], values=self.values[chosen])

    @property
    def caption(self) -> str:
        """What the dots and the bars are, and which columns are there."""
        measures = [f"{m}s" for m in Measure if any(line.measure is m for line in self.lines)]
        text = " and ".join(filter(None, [", ".join(measures[:-1]), *measures[-1:]])).capitalize()
        text += ", standardised" * self.standardised + ", with 95% intervals" * bool(self.resamples)
        shown = len(self.lines)
        best = f". The {shown} of {self.n_lines:,} that differ most"
        return text + best * (shown < self.n_lines)

    @property
    def shares_an_axis(self) -> bool:
        """Whether the columns are on one scale, as the items of a questionnaire are."""
        shares = {line.measure is Measure.SHARE for line in self.lines}
        if self.standardised or shares == {True}:
            return True
        spans = [4 * line.unit for line in self.lines]  # which hold nearly all of its rows
        plain = shares == {False} and not any(line.function for line in self.lines)
        whole = np.ptp(self.values) if self.values.size else 0
        return plain and max(whole, *spans) <= _ALIKE * min(spans)

    def limits(self, i: int) -> tuple[float, float]:
        """The ends of a line's axis."""
        if self.lines[i].measure is Measure.SHARE and not self.standardised:
            return -0.04, 1.04
        values = self.values if self.shares_an_axis else self.values[i]
        low, high = (values.min(), values.max()) if values.size else (0.0, 0.0)
        margin = 0.08 * (high - low) or 0.1 * abs(high) or 1.0
        return low - margin, high + margin

    def ticks(self, i: int, most: float) -> dict[float, str]:
        """Round values along a line's axis, each as a share of its length, with its text."""
        low, high = self.limits(i)
        step, values = ticks(low, high, max(most, 3))
        is_share = self.lines[i].measure is Measure.SHARE and not self.standardised
        return {
            (x - low) / (high - low): f"{x:z.0%}" if is_share else tick_label(x, step)
            for x in values.tolist()
        }

    def name(self, i: int) -> str:
        """A line's label. A median is marked where other lines are means."""
        line = self.lines[i]
        mixed = any(each.measure is Measure.MEAN for each in self.lines)
        return line.name + " (median)" * (mixed and line.measure is Measure.MEDIAN)


def lines_that_fit(plot: ProfilePlot, height: float) -> int:
    """How many lines `paint_down` has room for."""
    least = _LEAST_ROW if plot.shares_an_axis else _LEAST_ROW_WITH_TICKS
    return min(max(int((height - _LINE - 6) // least), 1), len(plot.lines))


def paint_down(
    painter: QPainter, plot: ProfilePlot, size: tuple[float, float], theme: Theme
) -> None:
    """Paint with the columns listed downwards, which suits a narrow pane."""
    count, shared = len(plot.lines), plot.shares_an_axis
    left, length = 12, size[0] - 26
    pitch = min((size[1] - _LINE - 6) / max(count, 1), _MOST_ROW)
    middles = pitch * np.arange(count) + (pitch + _LINE * shared) / 2
    painter.setFont(sized(painter.font(), 11))
    for i in range(0, count, 2):
        band = QRectF(0, i * pitch - 2, size[0], pitch)
        painter.fillRect(band, colour(theme.hover, 0.4))
    for i in range(min(count, 1) if shared else count):
        top, bottom = (0, count * pitch) if shared else (i * pitch + _LINE, (i + 1) * pitch - _LINE)
        for share, text in plot.ticks(i, length / 55).items():
            x = left + share * length
            _paint_rule(
                painter, QLineF(x, top, x, bottom), plot.standardised and text == "0", theme
            )
            painter.drawText(QRectF(x - 40, bottom, 80, _LINE), _Align.AlignCenter, text)
    along = left + length * _shares_of_axes(plot, count)
    spread = min(0.4 * (pitch - _LINE * (2 - shared)), 5 * (len(plot.styles) - 1))
    _paint_clusters(painter, plot, middles, spread, along, True, theme)
    painter.setPen(colour(theme.foreground))
    for i in range(count):
        name = painter.fontMetrics().elidedText(
            plot.name(i), Qt.TextElideMode.ElideMiddle, int(length)
        )
        box = QRectF(left - 4, i * pitch, painter.fontMetrics().horizontalAdvance(name) + 8, _LINE)
        painter.drawText(box, _Align.AlignCenter, name)


def paint_across(
    painter: QPainter, plot: ProfilePlot, size: tuple[float, float], theme: Theme
) -> None:
    """Paint with the columns side by side, as papers do."""
    painter.setFont(sized(painter.font(), 11))
    count, shared, metrics = len(plot.lines), plot.shares_an_axis, painter.fontMetrics()
    names = [
        metrics.elidedText(plot.name(i), Qt.TextElideMode.ElideMiddle, 150) for i in range(count)
    ]
    longest = max(map(metrics.horizontalAdvance, names), default=0)
    slant = math.radians(_SLANT) * (longest + 8 > (size[0] - 50) / max(count, 1))
    left = max(
        50 * shared + 10, longest * math.cos(slant) * bool(slant) - size[0] / max(count, 1) / 3
    )
    top, length = 8, size[1] - 22 - _LINE - longest * math.sin(slant)
    pitch = (size[0] - left) / max(count, 1)
    middles = left + pitch * (np.arange(count) + (0.5 if shared else 0.62))
    spread = min(0.25 * pitch, 7 * (len(plot.styles) - 1))
    for i in range(min(count, 1) if shared else count):
        reach = spread / 2 + 8
        first, last = (left, size[0]) if shared else (middles[i] - reach, middles[i] + reach)
        for share, text in plot.ticks(i, length / 45).items():
            y = top + (1 - share) * length
            _paint_rule(
                painter, QLineF(first, y, last, y), plot.standardised and text == "0", theme
            )
            box = QRectF(first - 105, y - _LINE / 2, 100, _LINE)
            painter.drawText(box, _Align.AlignRight | _Align.AlignVCenter, text)
    along = top + length * (1 - _shares_of_axes(plot, count))
    _paint_clusters(painter, plot, middles, spread, along, False, theme)
    painter.setPen(colour(theme.foreground))
    for x, name in zip(middles.tolist(), names, strict=True):
        painter.save()
        painter.translate(x, top + length + 6)
        painter.rotate(-math.degrees(slant))
        box = QRectF(-200, 0, 200 if slant else 400, _LINE)
        painter.drawText(box, _Align.AlignRight if slant else _Align.AlignHCenter, name)
        painter.restore()


def _shares_of_axes(plot: ProfilePlot, count: int) -> Floats:
    """(count, C, 3): how far along its axis each value lies, from 0 to 1."""
    low, high = np.reshape([plot.limits(i) for i in range(count)], (count, 2)).T[:, :, None, None]
    return np.asarray((plot.values[:count] - low) / (high - low))


def _paint_rule(painter: QPainter, line: QLineF, is_origin: bool, theme: Theme) -> None:
    """Paint a grid line, and leave the pen ready for its label."""
    painter.setPen(QPen(colour(theme.unfitted if is_origin else theme.line, 0.7), 1))
    painter.drawLine(line)
    painter.setPen(colour(theme.muted))


def _paint_clusters(
    painter: QPainter,
    plot: ProfilePlot,
    middles: Floats,
    spread: float,
    along: Floats,
    down: bool,
    theme: Theme,
) -> None:
    """Paint dots and bars at pixels `along` (P, C, 3), spread out about each line's middle (P,)."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    offsets = spread * np.linspace(-0.5, 0.5, len(plot.styles))
    for c, style in reversed([*enumerate(plot.styles)]):
        across = np.broadcast_to(middles[:, None] + offsets[c], along[:, c].shape)
        pixels = np.stack([along[:, c], across] if down else [across, along[:, c]], axis=2)
        painter.setPen(QPen(colour(style.colour, 0.75 if plot.shares_an_axis else 0.35), 1.4))
        painter.drawPolyline(polygon(pixels[:, 0]))
        painter.setPen(QPen(colour(style.colour), 2.4, c=Qt.PenCapStyle.FlatCap))
        painter.drawLines([QLineF(*ends) for ends in pixels[:, 1:].reshape(-1, 4).tolist()])
        painter.setPen(QPen(colour(theme.background), 1))
        painter.setBrush(colour(style.colour))
        for x, y in pixels[:, 0].tolist():
            painter.drawEllipse(QPointF(x, y), 3.8, 3.8)
