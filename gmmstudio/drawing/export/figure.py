"""A figure for a paper: panes with titles, axes and a legend, as PNG, SVG or PDF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.axes import Axis
from gmmstudio.drawing.render.legend import legend_size, paint_legend
from gmmstudio.drawing.render.overlay import colour, paint_overlay, sized
from gmmstudio.drawing.render.raster import dot_style, rasterise
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.errors import InputError

MOST_SCALE = 12  # bounds memory: at this scale, an image of two panes takes about 300 MB

_PLOT_WIDTH, _PLOT_HEIGHT = 440, 400  # logical pixels
_LEFT, _RIGHT, _TOP, _BOTTOM = 76, 16, 34, 50  # the margins of each plot
_MOST_VECTOR_POINTS = 20_000  # more would make an SVG or PDF large and slow to open
_EMBEDDED_SCALE = 3  # of an image inside an SVG or PDF: 288 dots an inch
_Align = Qt.AlignmentFlag


@dataclass(frozen=True, eq=False)
class Figure:
    """Pictures side by side, with the legend of the first."""

    pictures: Sequence[Picture]
    bounds: Bounds | None = None  # None to show all the data

    @property
    def size(self) -> QSize:
        """The size in logical pixels, at 96 to the inch."""
        panes = len(self.pictures) * (_LEFT + _PLOT_WIDTH + _RIGHT)
        legend = legend_size(self.pictures[0].point_colours.legend, QFont())[0]
        return QSize(round(panes + legend), _TOP + _PLOT_HEIGHT + _BOTTOM)

    def image(self, scale: float = 2.0) -> QImage:
        """Draw the figure with `scale` image pixels to each logical pixel."""
        if not 0 < scale <= MOST_SCALE:
            raise InputError(f"A scale of {scale:g} is out of range; give up to {MOST_SCALE}.")
        image = QImage(self.size * scale, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self._paint(painter, scale)
        for set_resolution in (image.setDotsPerMeterX, image.setDotsPerMeterY):
            set_resolution(round(scale * 96 / 0.0254))
        return image

    def encoded(self, suffix: str, scale: float = 2.0) -> bytes:
        """The bytes of a ".png", ".svg" or ".pdf" file. `scale` applies only to PNG."""
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        if suffix.lower() == ".png":
            self.image(scale).save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            device = self._svg(buffer) if suffix.lower() == ".svg" else self._pdf(buffer)
            with QPainter(device) as painter:
                self._paint(painter, None)
        return bytes(buffer.data().data())

    def _svg(self, buffer: QBuffer) -> QSvgGenerator:
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that has clipping
        svg.setOutputDevice(buffer)
        svg.setResolution(96)
        svg.setSize(self.size)
        svg.setViewBox(QRectF(QPointF(), QSizeF(self.size)))
        svg.setTitle(" and ".join(picture.title for picture in self.pictures))
        return svg

    def _pdf(self, buffer: QBuffer) -> QPdfWriter:
        pdf = QPdfWriter(buffer)
        pdf.setResolution(96)
        pdf.setPageSize(QPageSize(QSizeF(self.size) / 96, QPageSize.Unit.Inch))
        pdf.setPageMargins(QMarginsF())
        return pdf

    def _paint(self, painter: QPainter, scale: float | None) -> None:
        """`scale` is None for SVG and PDF, where points are vector shapes unless too many."""
        scene = self.pictures[0].scene
        bounds = scene.cloud.view_bounds(_PLOT_WIDTH, _PLOT_HEIGHT, self.bounds)
        viewport = Viewport(bounds, _PLOT_WIDTH, _PLOT_HEIGHT)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(QPointF(), QSizeF(self.size)), colour(scene.theme.background))
        painter.translate(_LEFT, _TOP)
        for picture in self.pictures:
            _paint_points(painter, picture, viewport, scale)
            paint_overlay(painter, picture, viewport)
            _paint_frame(painter, picture, viewport)
            painter.translate(_PLOT_WIDTH + _RIGHT + _LEFT, 0)
        legend = self.pictures[0].point_colours.legend
        paint_legend(painter, legend, QPointF(-_LEFT - 8, 0), scene.theme)


def _paint_points(
    painter: QPainter, picture: Picture, viewport: Viewport, scale: float | None
) -> None:
    scene, frame = picture.scene, QRectF(0, 0, viewport.width, viewport.height)
    few = scene.cloud.dataset.rows.n <= _MOST_VECTOR_POINTS
    as_shapes = scale is None and few and scene.selected is None
    if not as_shapes or picture.regions or picture.density:
        image = rasterise(picture, viewport, scale or _EMBEDDED_SCALE, points=not as_shapes)
        painter.drawImage(frame, image)
    if not as_shapes:
        return
    pixels = viewport.to_pixels(scene.cloud.points.T)
    radius, opacity = dot_style(scene.cloud, viewport)
    inside = np.all((pixels >= 0) & (pixels <= (viewport.width, viewport.height)), axis=1)
    painter.setPen(Qt.PenStyle.NoPen)
    for (x, y), rgb in zip(pixels[inside], picture.point_colours.colours[inside], strict=True):
        painter.setBrush(QColor.fromRgba(round(255 * opacity) << 24 | int(rgb)))
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _paint_frame(painter: QPainter, picture: Picture, viewport: Viewport) -> None:
    theme, bounds = picture.scene.theme, viewport.bounds
    x_title, y_title = picture.scene.cloud.titles
    for_print = replace(theme, line=theme.muted)  # the screen's lines are too faint on paper
    across, up = picture.scene.cloud.projection.functions
    y_axis = Axis(*bounds[2:], viewport.height, True, y_title, function=up)
    y_axis.paint(painter, for_print, _LEFT - 4)
    painter.translate(0, viewport.height)
    x_axis = Axis(*bounds[:2], viewport.width, False, x_title, function=across)
    x_axis.paint(painter, for_print, _BOTTOM - 8)
    painter.translate(0, -viewport.height)

    heading = QRectF(0, -_TOP, viewport.width, _TOP - 7)
    painter.setPen(colour(theme.muted))
    painter.setFont(sized(painter.font(), 11))
    painter.drawText(heading, _Align.AlignRight | _Align.AlignBottom, picture.caption)
    painter.setPen(colour(theme.foreground))
    painter.setFont(sized(painter.font(), 14, bold=True))
    painter.drawText(heading, _Align.AlignBottom, picture.title)
