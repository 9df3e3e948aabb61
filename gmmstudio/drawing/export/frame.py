"""One frame of an animation: the panes and any curve, laid out to fill a size."""

import math

from PySide6.QtCore import QSize, QSizeF
from PySide6.QtGui import QPainter

from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.export.figure import (
    BOTTOM,
    LEFT,
    PLOT,
    RIGHT,
    TOP,
    figure_of,
    margins_of,
)
from gmmstudio.drawing.export.likelihood import paint_likelihood
from gmmstudio.drawing.export.slide_options import AnimationOptions
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.pictures import pictures_for
from gmmstudio.drawing.scene.scene import Scene

_SCALE = 0.8  # of the figure's size where none is asked for, for a smaller file
_CURVE_WIDTH, _CURVE_HEIGHT = 240, 100  # logical pixels: beside the panes, or else under them
_PADDING = 8  # logical pixels around a frame of a chosen size, which may fill a slide
_LEAST_PLOT = 330  # logical pixels; in a narrower plot, the title would meet the caption
_WIDE = 1.5  # width over height, past which the curve lies beside a single pane
_MOST_ASPECT = 1.7  # of a plot's longer side to its shorter; the rest of the frame stays empty


def frame_of(scene: Scene, options: AnimationOptions, bounds: Bounds | None = None) -> Drawing:
    """The scene at its position. At a scale of 1, the image has the size that `options` asks."""
    pictures = [picture(scene) for picture in pictures_for(scene)]
    asked = QSize(*options.size) if options.size else None
    wide = asked is not None and asked.width() > _WIDE * asked.height()
    beside = options.curve and wide and len(pictures) == 1
    columns, margins = len(pictures), margins_of(pictures)
    if beside:
        margins += QSize(LEFT + _CURVE_WIDTH + RIGHT, 0)
    elif options.curve:
        margins += QSize(0, TOP + _CURVE_HEIGHT + BOTTOM)

    def whole(plot: QSize) -> QSize:
        return margins + QSize(columns * plot.width(), plot.height())

    usual, least = whole(PLOT), whole(QSize(_LEAST_PLOT, _LEAST_PLOT))
    size, zoom, plot = usual * _SCALE, _SCALE, PLOT
    if asked:
        # Text keeps its share of the area, so it reads the same on a slide at any resolution.
        by_area = math.sqrt(asked.width() * asked.height() / (usual.width() * usual.height()))
        zoom = min(by_area, asked.width() / least.width(), asked.height() / least.height())
        room = asked / zoom - margins - QSize(_PADDING, _PADDING) * 2
        size, plot = asked, QSize(room.width() // columns, room.height())
        plot = plot.boundedTo(plot.transposed() * _MOST_ASPECT)
    panes, spare = figure_of(pictures, bounds, plot), QSizeF(size) / zoom - QSizeF(whole(plot))

    def paint(painter: QPainter, scale: float | None) -> None:
        painter.scale(zoom, zoom)
        painter.translate(spare.width() / 2, spare.height() / 2)
        painter.save()
        panes.paint(painter, scale and scale * zoom)
        painter.restore()
        if beside:
            painter.translate(panes.size.width() + LEFT, TOP)
            paint_likelihood(painter, scene, QSizeF(_CURVE_WIDTH, plot.height()))
        elif options.curve:
            painter.translate(LEFT, panes.size.height() + TOP)
            width = columns * (LEFT + plot.width() + RIGHT) - LEFT - RIGHT
            paint_likelihood(painter, scene, QSizeF(width, _CURVE_HEIGHT))

    return Drawing(panes.title, size, paint, scene.theme)
