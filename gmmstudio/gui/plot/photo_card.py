"""A photo as one algorithm segments it, under a title and the photo's controls."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gmmstudio.gui.widgets.builders import Line, column, row

_HEADER = 26  # pixels: above any control's height, so that both cards' pictures line up
_SQUARE = 8  # pixels, of the chequered pattern behind transparent parts


class PhotoView(QWidget):
    """Shows an image as large as will fit."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        tile = QImage(2 * _SQUARE, 2 * _SQUARE, QImage.Format.Format_ARGB32)
        tile.fill(0)
        with QPainter(tile) as painter:
            for corner in (0, _SQUARE):
                painter.fillRect(corner, corner, _SQUARE, _SQUARE, "#30808080")
        self._chequers = QBrush(tile)

    @property
    def device_size(self) -> tuple[int, int]:
        """The width and the height in device pixels."""
        size = self.size() * self.devicePixelRatioF()
        return max(size.width(), 1), max(size.height(), 1)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        box = QRect()
        box.setSize(self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setBrushOrigin(box.topLeft())
            painter.fillRect(box, self._chequers)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, self.image)


class PhotoCard(QFrame):
    """A `PhotoView` under a header, to which controls can be added."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._segmented_title = title
        self.title, self.view = Line("title"), PhotoView()
        self.title.setMinimumHeight(_HEADER)
        self.view.setAccessibleName(f"Segmented picture: {title}")
        self.header = row((self.title, 1), spacing=10, margins=(5, 0, 0, 0))
        self.setLayout(column(self.header, (self.view, 1), spacing=4, margins=(8, 3, 8, 8)))

    def show_image(self, image: QImage, original: bool) -> None:
        """Show a frame's image, which is the photo itself if `original`."""
        self.title.setText("Original" if original else self._segmented_title)
        self.view.image = image
        self.view.update()
