"""Paints the key to a picture's colours."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QLinearGradient, QPainter

from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.drawing.scene.colouring import Legend
from gmmstudio.drawing.theme import RAMP, Theme

_MOST_SWATCHES = 10  # the rest are only counted, so that the legend does not cover the plot
_ROW_HEIGHT, _PAD, _RAMP_WIDTH = 16.0, 7.0, 104.0  # pixels


def legend_size(legend: Legend, font: QFont) -> tuple[float, float]:
    """The legend's width and height in logical pixels."""
    metrics = QFontMetricsF(sized(font, 11, bold=True))
    texts = [text for _, text in _shown_swatches(legend)]
    widths = [metrics.horizontalAdvance(legend.title), _RAMP_WIDTH * bool(legend.ends)]
    widths += [metrics.horizontalAdvance(text) + 14 for text in texts]
    rows = bool(legend.title) + (1.7 if legend.ends else len(texts))
    return max(widths) + 2 * _PAD, rows * _ROW_HEIGHT + _PAD


def _shown_swatches(legend: Legend) -> list[tuple[str, str]]:
    shown, more = list(legend.swatches[:_MOST_SWATCHES]), len(legend.swatches) - _MOST_SWATCHES
    return [*shown, ("transparent", f"and {more} more")] if more > 0 else shown


def paint_legend(painter: QPainter, legend: Legend, corner: QPointF, theme: Theme) -> None:
    """Paint the legend with its top left at `corner`, unless it is empty."""
    if not (legend.swatches or legend.ends):
        return
    width, height = legend_size(legend, painter.font())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(corner)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(theme.background, 0.85))
    painter.drawRoundedRect(QRectF(0, 0, width, height), 5, 5)
    row = QRectF(_PAD, _PAD / 2, width - 2 * _PAD, _ROW_HEIGHT)
    middle = Qt.AlignmentFlag.AlignVCenter
    painter.setPen(colour(theme.foreground))
    if legend.title:
        painter.setFont(sized(painter.font(), 11, bold=True))
        painter.drawText(row, middle, legend.title)
        row.translate(0, _ROW_HEIGHT)
    painter.setFont(sized(painter.font(), 11))
    if legend.ends:
        gradient = QLinearGradient(row.topLeft(), row.topRight())
        gradient.setStops([(i / (len(RAMP) - 1), QColor(name)) for i, name in enumerate(RAMP)])
        painter.fillRect(row.adjusted(0, 2, 0, -6), gradient)
        row.translate(0, 0.7 * _ROW_HEIGHT)
        painter.drawText(row, middle, legend.ends[0])
        painter.drawText(row, middle | Qt.AlignmentFlag.AlignRight, legend.ends[1])
    for name, text in _shown_swatches(legend):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(name))
        painter.drawEllipse(QPointF(row.left() + 4, row.center().y()), 4, 4)
        painter.setPen(colour(theme.foreground))
        painter.drawText(row.adjusted(14, 0, _PAD, 0), middle, text)
        row.translate(0, _ROW_HEIGHT)
    painter.restore()
