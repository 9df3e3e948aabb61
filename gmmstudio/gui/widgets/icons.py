"""Icons in the theme's colours, and the small pictures of the covariance families."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer

from gmmstudio.drawing.render.overlay import colour
from gmmstudio.drawing.theme import palette
from gmmstudio.engine.model.families import LATENT_CLASSES, Family
from gmmstudio.resources import ASSETS

FAMILY_ICON_SIZE = QSize(54, 18)  # pixels

_SHARPNESS = 3  # device pixels for each logical one, enough for any screen


def _blank(size: QSize) -> QPixmap:
    pixmap = QPixmap(size * _SHARPNESS)
    pixmap.setDevicePixelRatio(_SHARPNESS)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def icon(name: str, hex_colour: str) -> QIcon:
    """Load an SVG icon from the assets in one colour, with a faint version for when disabled."""
    renderer, result = QSvgRenderer(str(ASSETS / "icons" / f"{name}.svg")), QIcon()
    frame = QRectF(0, 0, 16, 16)
    for mode, opacity in ((QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.3)):
        pixmap = _blank(QSize(16, 16))
        with QPainter(pixmap) as painter:
            renderer.render(painter, frame)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(frame, colour(hex_colour, opacity))
        result.addPixmap(pixmap, mode)
    return result


def family_icon(family: Family) -> QIcon:
    """Three ellipses that differ in just the ways that the family allows."""
    if family is LATENT_CLASSES:
        return QIcon()
    volume, shape, orientation = family.letters
    sizes = {"E": (5.6, 5.6, 5.6), "V": (6.4, 3.6, 5.2)}[volume]
    stretches = {"I": (1, 1, 1), "E": (1.45, 1.45, 1.45), "V": (1.15, 1.9, 0.66)}[shape]
    tilts = {"I": (0, 0, 0), "E": (-35, -35, -35), "V": (-40, 35, -5)}[orientation]
    pixmap = _blank(FAMILY_ICON_SIZE)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for i, name in enumerate(palette(3)):
            painter.save()
            painter.translate(9.5 + 17.5 * i, 9)
            painter.rotate(tilts[i])
            painter.setPen(QPen(QColor(name), 1.2))
            painter.setBrush(colour(name, 0.3))
            painter.drawEllipse(QPointF(), sizes[i] * stretches[i], sizes[i] / stretches[i])
            painter.restore()
    result = QIcon(pixmap)
    result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result
