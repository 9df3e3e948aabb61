"""Every lesson, with a picture of where it ends."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QIcon, QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QSizePolicy, QToolButton, QWidget

from gmmstudio.analysis.teaching.lessons import Lesson
from gmmstudio.drawing.theme import Theme
from gmmstudio.files.saved.lessons import lessons
from gmmstudio.gui.classroom.overview import thumbnail
from gmmstudio.gui.widgets.builders import (
    ARROWS,
    ENTER,
    boxed,
    column,
    label,
    row,
    scrolling,
    styled,
    text_button,
)
from gmmstudio.gui.widgets.screen import resize_within_screen, room_for
from gmmstudio.gui.workers.jobs import Jobs, LatestJob

_THUMBNAIL = QSize(168, 88)  # pixels
_MOST_ACROSS = 5  # tiles in a row
_MARGIN = 16  # pixels


class Gallery(QDialog):
    """A grid of lessons that emits `chosen` with the one picked."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, jobs: Jobs, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons")
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(10)
        blank = QPixmap(_THUMBNAIL)
        blank.fill(Qt.GlobalColor.transparent)
        self.tiles: list[QToolButton] = []
        for index, lesson in enumerate(lessons().values()):
            tile = styled(QToolButton(), "tile")
            tile.setAccessibleDescription(lesson.text)
            tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tile.setText(f"{index + 1}. {lesson.title}")
            tile.setIcon(QIcon(blank))
            tile.setIconSize(_THUMBNAIL)
            tile.clicked.connect(lambda _=False, lesson=lesson: self._choose(lesson))
            tile.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            tile.installEventFilter(self)
            self.tiles.append(tile)
        self._scroller = scrolling(tiles := boxed(grid))
        pitch = max(tile.sizeHint().width() for tile in self.tiles) + grid.spacing()
        self._across = min(max((room_for(self).width() - 2 * _MARGIN) // pitch, 1), _MOST_ACROSS)
        for index, tile in enumerate(self.tiles):
            grid.addWidget(tile, *divmod(index, self._across))
            grid.setColumnStretch(index % self._across, 1)
        self.summary = label(wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.ensurePolished()
        self.summary.setFixedHeight(3 * self.summary.fontMetrics().lineSpacing() + 4)
        close = text_button("Close", self.reject)  # on macOS it is a sheet, with no title bar
        footing = row((self.summary, 1), column(None, close), spacing=_MARGIN)
        self.setLayout(column((self._scroller, 1), footing, spacing=10, margins=(_MARGIN,) * 4))
        height = tiles.sizeHint().height() + 10 + self.summary.height() + 2 * _MARGIN
        resize_within_screen(self, self._across * pitch + 2 * _MARGIN, height)
        self.tiles[0].setFocus()
        self._drawing, self._theme = LatestJob(jobs, self), theme
        self._draw(0)

    def eventFilter(self, tile: QObject, event: QEvent) -> bool:
        if not isinstance(tile, QToolButton):
            return False
        if event.type() == QEvent.Type.Enter:
            tile.setFocus(Qt.FocusReason.MouseFocusReason)
        elif event.type() == QEvent.Type.FocusIn:
            self.summary.setText(tile.accessibleDescription())
            if isinstance(event, QFocusEvent) and event.reason() != Qt.FocusReason.MouseFocusReason:
                self._scroller.ensureWidgetVisible(tile, 0, 0)
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press(tile, event.key())
        return False

    def _press(self, tile: QToolButton, key: int) -> bool:
        if key in ENTER:
            tile.click()
        elif key in ARROWS:
            across, down = ARROWS[key]
            index = self.tiles.index(tile) + across + self._across * down
            if index >= 0:
                self.tiles[min(index, len(self.tiles) - 1)].setFocus()
        return key in (*ENTER, *ARROWS)

    def _choose(self, lesson: Lesson) -> None:
        self.accept()
        self.chosen.emit(lesson)

    def _draw(self, index: int) -> None:
        """One after another, so that each is shown as soon as it is ready."""
        lesson, ratio = list(lessons().values())[index], self.devicePixelRatioF()

        def show(image: QImage) -> None:
            self.tiles[index].setIcon(QIcon(QPixmap.fromImage(image)))
            if index + 1 < len(self.tiles):
                self._draw(index + 1)

        self._drawing.start(
            partial(thumbnail, lesson, lesson.pictured, _THUMBNAIL, self._theme, ratio), show
        )
