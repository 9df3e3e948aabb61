"""Curves against K. The window and the report paint the same ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from gmmstudio.analysis.summaries.choice_of_k import Elbow, RankedModel, plotted_range
from gmmstudio.drawing.charts.shaded_tables import number
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.axes import Axis
from gmmstudio.drawing.render.overlay import colour, polygon, sized
from gmmstudio.drawing.theme import RAMP, Theme
from gmmstudio.engine.model.families import Family

CRITERION_KEY = "● converged   ○ not converged   × ruled out"

_TOP, _BOTTOM, _RIGHT = 22, 20, 4  # margins in pixels
_FONT_SIZE = 11  # pixels
_Align = Qt.AlignmentFlag


@dataclass(frozen=True)
class Dot:
    """One model's value at its K, with its tooltip."""

    k: int
    value: float
    tip: str
    family: Family | None = None
    converged: bool = True
    ruled_out: bool = False


@dataclass(frozen=True)
class Curve:
    """Dots in order of K, such as those of one covariance family."""

    dots: tuple[Dot, ...]
    colour: str = ""  # empty for a faint curve in the background
    name: str = ""


@dataclass(frozen=True)
class Chart:
    """Curves against K, with the bounds to show and the dots to mark."""

    title: str
    curves: tuple[Curve, ...]
    bounds: Bounds
    best: Dot | None = None  # gets a star
    shown: Dot | None = None  # the model that the panes show, which gets a ring


def criterion_chart(
    ranked: Sequence[RankedModel], criterion: str, shown: RankedModel | None, theme: Theme
) -> Chart:
    """The criterion against K, a curve for each family. The best three are coloured and named."""
    dots = {
        one: Dot(
            one.k,
            one.value,
            f"K = {one.k}. {one.family.description}\n{criterion.upper()} {number(one.value, 1)}"
            + f"\nPassed over: {one.reason}" * bool(one.reason)
            + "\nNot converged: the true value may be much lower" * (not one.converged),
            one.family,
            one.converged,
            bool(one.reason),
        )
        for one in ranked
    }
    by_k = sorted(dots.values(), key=lambda dot: dot.k)
    colours = iter((theme.accent, RAMP[2], RAMP[3]))
    curves = tuple(
        Curve(tuple(dot for dot in by_k if dot.family is family), next(colours, ""), family.code)
        for family in dict.fromkeys(one.family for one in ranked)
    )
    low, high = plotted_range(ranked)
    bounds = bounds_around(by_k, low, max(high, shown.value) if shown else high)
    return Chart("", curves, bounds, dots[ranked[0]], dots[shown] if shown else None)


def elbow_charts(elbow: Elbow, shown_k: int | None, theme: Theme) -> list[Chart]:
    """Two charts of K-means against K: the inertia, and the silhouette."""
    charts = []
    inertia_title = "Inertia" + ", standardised" * elbow.standardised
    for title, values in ((inertia_title, elbow.inertias), ("Silhouette", elbow.silhouettes)):
        dots = tuple(
            Dot(k, value, f"K = {k}\n{title} {value:,.6g}")
            for k, value in zip(elbow.ks, values, strict=True)
            if math.isfinite(value)
        )
        heights = [dot.value for dot in dots] or [0.0]
        bounds = bounds_around(dots, 0 if values is elbow.inertias else min(heights), max(heights))
        shown = next((dot for dot in dots if dot.k == shown_k), None)
        charts.append(Chart(title, (Curve(dots, theme.accent),), bounds, shown=shown))
    inertia, silhouette = charts
    highest = max(silhouette.curves[0].dots, key=lambda dot: dot.value, default=None)
    return [inertia, replace(silhouette, best=highest)]


def bounds_around(dots: Sequence[Dot], low: float, high: float) -> Bounds:
    """Bounds with a margin round some dots, in order of K, and round two values."""
    first, last = (dots[0].k, dots[-1].k) if dots else (1, 2)
    span, side = (high - low) or abs(low) or 1.0, max(0.5, (last - first) / 14)
    return Bounds(first - side, last + side, low - 0.12 * span, low + 1.12 * span)


def place(chart: Chart, width: float, height: float, font: QFont) -> tuple[QPointF, Viewport]:
    """The plot's top left corner within a frame of this size, and its viewport."""
    height -= _TOP + _BOTTOM
    metrics = QFontMetricsF(sized(font, _FONT_SIZE))
    labels = Axis(*chart.bounds[2:], height, True).labels.values()
    left = 7 + max(map(metrics.horizontalAdvance, labels), default=0)
    return QPointF(left, _TOP), Viewport(chart.bounds, width - left - _RIGHT, height)


def paint_chart(
    painter: QPainter,
    chart: Chart,
    size: tuple[float, float],
    theme: Theme,
    hovered: Dot | None = None,
) -> None:
    """Paint a chart from the painter's origin, in `size` (width, height) logical pixels."""
    corner, viewport = place(chart, *size, painter.font())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(sized(painter.font(), _FONT_SIZE))
    _paint_heading(painter, chart, size[0], theme)
    painter.translate(corner)
    _paint_axes(painter, chart, viewport, theme)
    painter.setClipRect(QRectF(0, 0, viewport.width, viewport.height))
    for curve in reversed(chart.curves):
        highlight = theme.foreground if hovered in curve.dots else ""
        _paint_curve(painter, replace(curve, colour=curve.colour or highlight), viewport, theme)
    for dot in filter(None, (chart.shown, hovered)):
        painter.setPen(QPen(colour(theme.foreground), 1.4))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(*viewport.to_pixels(np.array([dot.k, dot.value]))), 7, 7)
    if chart.best:
        angles = np.arange(10) * np.pi / 5
        star = np.tile([5.6, 2.4], 5)[:, None] * np.column_stack([np.sin(angles), -np.cos(angles)])
        middle = viewport.to_pixels(np.array([chart.best.k, chart.best.value]))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(theme.foreground))
        painter.drawPolygon(polygon(middle + star))
    painter.restore()


def _paint_heading(painter: QPainter, chart: Chart, width: float, theme: Theme) -> None:
    line = QRectF(_RIGHT, 2, width - 2 * _RIGHT - 2, _TOP - 6)
    painter.setPen(colour(theme.muted))
    painter.drawText(line, _Align.AlignVCenter, chart.title)
    keys = [(curve.colour, curve.name) for curve in chart.curves if curve.colour and curve.name]
    keys += [(theme.unfitted, "others")] * any(not curve.colour for curve in chart.curves)
    for key_colour, name in reversed(keys):
        painter.setPen(colour(theme.muted))
        painter.drawText(line, _Align.AlignVCenter | _Align.AlignRight, name)
        right = line.right() - painter.fontMetrics().horizontalAdvance(name) - 5
        y = line.center().y()
        painter.setPen(QPen(colour(key_colour), 2))
        painter.drawLine(QPointF(right - 10, y), QPointF(right, y))
        line.setRight(right - 21)


def _paint_axes(painter: QPainter, chart: Chart, viewport: Viewport, theme: Theme) -> None:
    bounds, levels = chart.bounds, Axis(*chart.bounds[2:], viewport.height, True)
    painter.setPen(QPen(colour(theme.hover), 1))
    for y in levels.labels:
        painter.drawLine(QPointF(0, y), QPointF(viewport.width, y))
    levels.paint(painter, theme)
    painter.translate(0, viewport.height)
    Axis(*bounds[:2], viewport.width, False, least_step=1, spacing=17).paint(painter, theme)
    painter.setPen(colour(theme.muted))
    painter.drawText(QRectF(-30, 4, 40, 14), _Align.AlignCenter, "K")
    painter.translate(0, -viewport.height)


def _paint_curve(painter: QPainter, curve: Curve, viewport: Viewport, theme: Theme) -> None:
    pen_colour = colour(curve.colour) if curve.colour else colour(theme.unfitted, 0.5)
    points = np.array([(dot.k, dot.value) for dot in curve.dots]).reshape(-1, 2)
    pixels, radius = np.clip(viewport.to_pixels(points), -1e4, 1e4), 2.3 if curve.colour else 1.6
    painter.setPen(QPen(pen_colour, 1.6 if curve.colour else 1))
    # A line through values that have not converged would show minima that are not there.
    painter.drawPolyline(polygon(pixels[[d.converged and not d.ruled_out for d in curve.dots]]))
    painter.setPen(QPen(pen_colour, 1))
    for dot, pixel in zip(curve.dots, pixels, strict=True):
        if dot.ruled_out:
            for arm in np.array([[radius, radius], [radius, -radius]]):
                painter.drawLine(QPointF(*pixel - arm), QPointF(*pixel + arm))
        else:
            painter.setBrush(pen_colour if dot.converged else colour(theme.background))
            painter.drawEllipse(QPointF(*pixel), radius, radius)
