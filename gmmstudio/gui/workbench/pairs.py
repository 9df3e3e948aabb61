"""The pairs overview: a popup in which a click takes the panes to that pair of columns."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QToolButton, QWidget

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.projection import axis_columns
from gmmstudio.drawing.charts.pairs import Pairs
from gmmstudio.drawing.render.overlay import colour, sized
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import ARROWS, CHOOSING, paint_focus
from gmmstudio.gui.widgets.screen import move_within_screen, room_for
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.options.view import Plane

_MARGIN = QPoint(10, 12)  # pixels


class PairsPopup(QWidget):
    """A scatter-plot matrix that opens under its button."""

    def __init__(self, session: Session, appearance: Appearance, button: QToolButton) -> None:
        super().__init__(button, Qt.WindowType.Popup, mouseTracking=True)
        self._session, self._appearance, self._button = session, appearance, button
        self._action: QAction = button.defaultAction()
        self.tiles: dict[tuple[str, str], QRectF] = {}
        self._image, self._note = QImage(), ""
        self._current: tuple[str, ...] = ()
        self.setAccessibleName("Pairs overview")
        self._action.triggered.connect(self._draw)
        session.scene_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        fit = self._session.fit
        wide = bool(fit and len(fit.dataset.columns) > 2)
        self._button.setVisible(wide)
        self._action.setEnabled(wide and self._session.result is not None)

    def _draw(self) -> None:
        session, theme, ratio = self._session, self._appearance.theme, self.devicePixelRatioF()
        result, styles = session.result, session.styles
        assert result
        room = room_for(self._button).height()

        def draw(_: Job) -> tuple[Pairs, QImage, float]:
            pairs = Pairs.of(result)
            scale = min(room / pairs.size.height(), 1)
            image = pairs.image(styles, theme, ratio * scale)
            image.setDevicePixelRatio(ratio)
            return pairs, image, scale

        session.jobs.start(Job("", draw), lambda drawn: self._open(result, *drawn))

    def _open(self, result: Result, pairs: Pairs, image: QImage, scale: float) -> None:
        document = self._session.document
        if not document or self._session.result is not result:
            return
        columns, view = result.dataset.columns, document.view
        self._image = image
        placed = QTransform.fromTranslate(_MARGIN.x(), _MARGIN.y()).scale(scale, scale)
        self.tiles = {names: placed.mapRect(tile) for names, tile in pairs.tiles.items()}
        self._current = axis_columns(columns, view) if view.plane is Plane.COLUMNS else ()
        self._note = "Choose a pair to see it."
        if len(pairs.columns) < len(columns):
            self._note += (
                f"\nThese are the {len(pairs.columns)} of {len(columns):,} columns"
                "\non which the clusters differ most."
            )
        self.setFixedSize(pairs.size * scale + QSize(22, 20))
        corner = self._button.mapToGlobal(self._button.rect().bottomRight())
        move_within_screen(self, corner + QPoint(-self.width(), 4))
        self.show()

    def _pair_at(self, point: QPointF) -> tuple[str, ...]:
        return next((names for names, tile in self.tiles.items() if tile.contains(point)), ())

    def _tile_of(self, pair: tuple[str, ...]) -> QRectF | None:
        return next((tile for names, tile in self.tiles.items() if {*names} == {*pair}), None)

    def _jump(self) -> None:
        if self._current and (document := self._session.document):
            self.close()
            self._session.change(document.with_view(plane=Plane.COLUMNS, axes=self._current))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._current = self._pair_at(event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._current = self._pair_at(event.position())
        self._jump()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            here = self._tile_of(self._current)
            if here is None:
                self._current = next(iter(self.tiles))
            else:
                beside = here.center() + QPointF(*ARROWS[event.key()]) * here.width()
                self._current = self._pair_at(beside) or self._current
            self.update()
        elif event.key() == Qt.Key.Key_P:
            self.close()
        elif event.key() in CHOOSING:
            self._jump()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.setPen(colour(theme.unfitted))
            painter.setBrush(colour(theme.background))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.drawImage(_MARGIN, self._image)
            painter.setPen(colour(theme.muted))
            painter.setFont(sized(self.font(), 12))
            corner = self.rect().adjusted(0, 12, -14, 0)
            painter.drawText(corner, Qt.AlignmentFlag.AlignRight, self._note)
            if tile := self._tile_of(self._current):
                paint_focus(painter, tile, theme)
