"""Anything that can be painted, saved as PNG, SVG or PDF."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gmmstudio.drawing.render.overlay import colour
from gmmstudio.drawing.theme import LIGHT, Theme
from gmmstudio.errors import InputError

MOST_SCALE = 12  # bounds memory: at this scale, an image of two panes takes about 300 MB


@dataclass(frozen=True, eq=False)
class Drawing:
    """A function that paints, with the size of what it paints."""

    title: str
    size: QSize  # in logical pixels, at 96 to the inch
    paint: Callable[[QPainter, float | None], None]  # gets the scale, or None for SVG and PDF
    theme: Theme = LIGHT

    def image(self, scale: float = 2.0) -> QImage:
        """Draw it with `scale` image pixels to each logical pixel."""
        if not 0 < scale <= MOST_SCALE:
            raise InputError(f"A scale of {scale:g} is out of range; give up to {MOST_SCALE}.")
        image = QImage(self.size * scale, QImage.Format.Format_RGB32)
        image.fill(colour(self.theme.background))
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
        encoded = bytes(buffer.data().data())
        if suffix.lower() == ".svg":  # a viewer that lacks Qt's font would take one with serifs
            return re.sub(rb'(font-family="[^"<>]*)"(?= font-size)', rb'\1, sans-serif"', encoded)
        return encoded

    def _svg(self, buffer: QBuffer) -> QSvgGenerator:
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that has clipping
        svg.setOutputDevice(buffer)
        svg.setResolution(96)
        svg.setSize(self.size)
        svg.setViewBox(QRectF(QPointF(), QSizeF(self.size)))
        svg.setTitle(self.title)
        return svg

    def _pdf(self, buffer: QBuffer) -> QPdfWriter:
        pdf = QPdfWriter(buffer)
        pdf.setResolution(96)
        pdf.setPageSize(QPageSize(QSizeF(self.size) / 96, QPageSize.Unit.Inch))
        pdf.setPageMargins(QMarginsF())
        return pdf

    def _paint(self, painter: QPainter, scale: float | None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(QPointF(), QSizeF(self.size)), colour(self.theme.background))
        self.paint(painter, scale)
