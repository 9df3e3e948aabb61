"""Converts the app's icon to the formats of Windows and macOS."""

import io
from typing import Literal

lazy from PIL import Image
lazy from PySide6.QtCore import Qt
lazy from PySide6.QtGui import QImage, QPainter
lazy from PySide6.QtSvg import QSvgRenderer

from gmmstudio.launcher.identity import ICON

_SIDE = 1024  # pixels; the largest that macOS shows


def icon_as(kind: Literal["ico", "icns"]) -> bytes:
    """The contents of an icon file, with every size that the format usually holds."""
    image = QImage(_SIDE, _SIDE, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    file = io.BytesIO()
    Image.frombytes("RGBA", (_SIDE, _SIDE), bytes(image.constBits())).save(file, kind)
    return file.getvalue()
