"""A photo as one algorithm segments it, under a title and the photo's controls."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QBrush, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QMenu, QSizePolicy, QToolButton, QWidget

from gmmstudio.gui.widgets.builders import Line, boxed, column, link, row, styled, tab_only

_HEADER = 26  # pixels: above any control's height, so that both cards' pictures line up
_BESIDE_TITLE = 40  # pixels of margins and gaps in the header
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
    """A `PhotoView` under a title and controls, which become one menu where they do not fit."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._segmented_title = title
        self.title, self.view = Line("title"), PhotoView()
        self.title.setMinimumHeight(_HEADER)
        self.view.setAccessibleName(f"Segmented picture: {title}")
        self.switches: list[QCheckBox] = []
        self.export_menu, self.menu = QMenu("Export", self), QMenu(self)
        self.menu.addMenu(self.export_menu)
        export = _menu_link("Export", "Save this iteration at full size", self.export_menu)
        self._row = row(export, spacing=10)
        self._controls, self.more = boxed(self._row), _menu_link("More", "", self.menu)
        header = row((self.title, 1), self._controls, self.more, spacing=0, margins=(5, 0, 0, 0))
        self.setLayout(column(header, (self.view, 1), spacing=4, margins=(8, 3, 8, 8)))

    def add_switch(self, action: QAction) -> None:
        """Offer a checkable action as a check box, and in the menu."""
        box = tab_only(styled(QCheckBox(action.text()), tip=action.toolTip()))
        box.clicked.connect(lambda: action.trigger())
        action.toggled.connect(box.setChecked)
        self._row.insertWidget(len(self.switches), box)
        self.switches.append(box)
        self.menu.insertAction(self.export_menu.menuAction(), action)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        title = self.title.fontMetrics().horizontalAdvance(self._segmented_title)
        fits = title + _BESIDE_TITLE + self._controls.sizeHint().width() <= self.width()
        self._controls.setVisible(fits or not self.switches)
        self.more.setVisible(self._controls.isHidden())

    def show_image(self, image: QImage, original: bool) -> None:
        """Show a frame's image, which is the photo itself if `original`."""
        self.title.setText("Original" if original else self._segmented_title)
        self.view.image = image
        self.view.update()


def _menu_link(text: str, tip: str, menu: QMenu) -> QToolButton:
    button = link(text, tip, lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())))
    return button
