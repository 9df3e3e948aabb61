"""Every lesson, with a picture of where it ends."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QSizePolicy, QToolButton, QWidget

from gmmstudio.analysis.teaching.lessons import Lesson
from gmmstudio.drawing.theme import Theme
from gmmstudio.files.saved.lessons import lessons
from gmmstudio.gui.classroom.overview import thumbnail
from gmmstudio.gui.widgets.builders import ARROWS, ENTER, label, styled
from gmmstudio.gui.workers.jobs import Jobs, LatestJob

_THUMBNAIL = QSize(168, 88)  # pixels
_ACROSS = 5  # tiles in a row


class Gallery(QDialog):
    """A grid of lessons that emits `chosen` with the one picked."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, jobs: Jobs, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons")
        grid = QGridLayout(self)
        grid.setContentsMargins(16, 16, 16, 16)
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
            grid.addWidget(tile, *divmod(index, _ACROSS))
            grid.setColumnStretch(index % _ACROSS, 1)
            tile.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            tile.installEventFilter(self)
            self.tiles.append(tile)
        self.summary = label(wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.ensurePolished()
        self.summary.setFixedHeight(3 * self.summary.fontMetrics().lineSpacing() + 4)
        grid.addWidget(self.summary, grid.rowCount(), 0, 1, _ACROSS)
        self._drawing, self._theme = LatestJob(jobs, self), theme
        self._draw(0)

    def eventFilter(self, tile: QObject, event: QEvent) -> bool:
        if not isinstance(tile, QToolButton):
            return False
        if event.type() == QEvent.Type.Enter:
            tile.setFocus()
        elif event.type() == QEvent.Type.FocusIn:
            self.summary.setText(tile.accessibleDescription())
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press(tile, event.key())
        return False

    def _press(self, tile: QToolButton, key: int) -> bool:
        if key in ENTER:
            tile.click()
        elif key in ARROWS:
            across, down = ARROWS[key]
            index = self.tiles.index(tile) + across + _ACROSS * down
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
