"""Every lesson, with a picture of where it ends."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QSizePolicy, QToolButton, QWidget

from gmmstudio.analysis.dataset import prepare
from gmmstudio.analysis.lessons import Lesson, lessons
from gmmstudio.analysis.result import finish
from gmmstudio.analysis.run import plan
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.overlay import paint_overlay
from gmmstudio.drawing.pictures import mixture_picture
from gmmstudio.drawing.raster import rasterise
from gmmstudio.drawing.stage import Stage
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.jobs import Job, Jobs, Latest
from gmmstudio.gui.widgets import styled

_THUMBNAIL = QSize(184, 128)
_ACROSS = 4
_MOVES: dict[int, int] = {Qt.Key.Key_Up: -_ACROSS, Qt.Key.Key_Down: _ACROSS}


class Gallery(QDialog):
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
            tile = styled(QToolButton(), "tile", f"<p>{lesson.text}</p>")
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
        ratio = self.devicePixelRatioF()
        Latest(jobs, self).start(
            lambda job: [_thumbnail(each, theme, ratio, job) for each in lessons().values()],
            self._show,
        )

    def eventFilter(self, tile: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(tile, QToolButton):
            return False
        assert isinstance(event, QKeyEvent)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            tile.click()
        elif move := _MOVES.get(event.key()):
            self.tiles[min(max(self.tiles.index(tile) + move, 0), len(self.tiles) - 1)].setFocus()
        else:
            return False
        return True

    def _choose(self, lesson: Lesson) -> None:
        self.accept()
        self.chosen.emit(lesson)

    def _show(self, images: list[QImage]) -> None:
        for tile, image in zip(self.tiles, images, strict=True):
            tile.setIcon(QIcon(QPixmap.fromImage(image)))


def _thumbnail(lesson: Lesson, theme: Theme, ratio: float, job: Job) -> QImage:
    job.check()
    document = lesson.document(lesson.pictured)
    result = finish(plan(prepare(document.table, document.settings.data), document.settings))
    stage = Stage.at_end(result, document, theme)
    picture = mixture_picture(stage)
    bare = replace(
        picture, markers=(), strokes=tuple(replace(s, label="") for s in picture.strokes)
    )
    width, height = _THUMBNAIL.width(), _THUMBNAIL.height()
    viewport = Viewport(stage.cloud.home(width, height), width, height)
    image = rasterise(bare, viewport, ratio)
    with QPainter(image) as painter:
        paint_overlay(painter, bare, viewport)
    return image
