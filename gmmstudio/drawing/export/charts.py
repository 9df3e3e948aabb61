"""Each chart as a figure for a paper."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QFont, QPainter

from gmmstudio.drawing.charts.curves import Chart, paint_chart
from gmmstudio.drawing.charts.pairs import Pairs
from gmmstudio.drawing.charts.profile_plot import MOST_LINES, ProfilePlot, paint_across
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.render.legend import legend_size, paint_legend
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.drawing.scene.colouring import Legend
from gmmstudio.drawing.theme import LIGHT

_MARGIN, _HEADING = 10, 24  # pixels
_PROFILE_HEIGHT, _LEAST_PROFILE_WIDTH, _MOST_PROFILE_WIDTH, _PITCH = 400, 420, 780, 100  # pixels
_MOST_OWN_AXES = 8  # lines, where each has its own axis and so needs more room


def curve_figure(chart: Chart, title: str, width: int = 520, height: int = 360) -> Drawing:
    """A chart of curves, under this title unless it has its own."""
    titled = replace(chart, title=chart.title or title)
    return Drawing(
        titled.title,
        QSize(width, height),
        lambda painter, _: paint_chart(painter, titled, (width, height), LIGHT),
    )


def pairs_figure(pairs: Pairs, styles: Sequence[ClusterStyle]) -> Drawing:
    """The scatter plots of pairs of columns."""
    return Drawing(
        "Pairs of columns", pairs.size, lambda p, _: pairs.paint(p, tuple(styles), LIGHT)
    )


def profile_figure(plot: ProfilePlot) -> Drawing:
    """The profile plot, with its caption and the clusters' names."""
    plot = plot.leading(MOST_LINES if plot.shares_an_axis else _MOST_OWN_AXES)
    legend = Legend("", tuple((style.colour, style.name) for style in plot.styles))
    width = min(max(60 + _PITCH * len(plot.lines), _LEAST_PROFILE_WIDTH), _MOST_PROFILE_WIDTH)

    def paint(painter: QPainter, _scale: float | None) -> None:
        painter.setPen(colour(LIGHT.muted))
        painter.setFont(sized(painter.font(), 12))
        painter.drawText(QRectF(_MARGIN, 4, width + 200, _HEADING), plot.caption)
        painter.translate(0, _HEADING)
        paint_across(painter, plot, (width, _PROFILE_HEIGHT - _HEADING), LIGHT)
        paint_legend(painter, legend, QPointF(width + _MARGIN, 4), LIGHT)

    whole = round(width + legend_size(legend, QFont())[0] + 2 * _MARGIN)
    return Drawing("Profile plot", QSize(whole, _PROFILE_HEIGHT), paint)
