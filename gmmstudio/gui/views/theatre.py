"""Both algorithms side by side, with one camera."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from gmmstudio.analysis.view import Plane
from gmmstudio.arrays import Floats
from gmmstudio.drawing.cloud import Cloud
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.pictures import KMEANS, MIXTURE, PICTURES
from gmmstudio.drawing.stage import Stage
from gmmstudio.gui.appearance import Appearance
from gmmstudio.gui.jobs import Job
from gmmstudio.gui.player import Player
from gmmstudio.gui.renderer import Frame, Renderer, Request
from gmmstudio.gui.session import Fit, Session
from gmmstudio.gui.views.card import Card
from gmmstudio.gui.views.hover import describe_row
from gmmstudio.gui.views.pane import Pane
from gmmstudio.gui.widgets import row

_ZOOM_STEP = 1.4


class Theatre(QWidget):
    framed = Signal()

    def __init__(self, session: Session, player: Player, appearance: Appearance) -> None:
        super().__init__()
        self._session, self._player, self._appearance = session, player, appearance
        self.cards = (
            Card(MIXTURE, lambda moment: (moment.em.iteration, moment.em.log_likelihood)),
            Card(KMEANS, lambda moment: (moment.kmeans.iteration, moment.kmeans.inertia)),
        )
        self.panes = [card.pane for card in self.cards]
        self.stage: Stage | None = None  # what should be on show
        self.frame: Frame | None = None  # what is
        self.bounds: Bounds | None = None  # None while all the data is in view
        self._cloud: Cloud | None = None
        self._next_bounds: Bounds | None = None
        self._requested: Request | None = None
        # Many changes may come in one turn of the event loop. They make one frame.
        self._pending = QTimer(self, singleShot=True, interval=0)
        self._pending.timeout.connect(self._request_frame)
        self._renderer = Renderer()
        self._renderer.rendered.connect(self._show_frame)
        self._renderer.failed.connect(session.jobs.failed)
        self._renderer.start()

        for card in self.cards:
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
            card.trace.sought.connect(player.seek)
            self._connect_pane(card.pane)
        self.setLayout(row(*self.cards, spacing=8))
        self.setMinimumWidth(480)
        for signal in (session.restaged, player.moved):
            signal.connect(self._restage)
        session.stepped.connect(self._pending.start)
        appearance.changed.connect(self._apply_theme)
        self._apply_theme()

    @property
    def current(self) -> bool:
        """Whether the panes have caught up with the session."""
        shown = self.frame and self.frame.request is self._requested
        return bool(shown) and not self._pending.isActive()

    def close_renderer(self) -> None:
        self._pending.stop()
        self._renderer.close()

    def look_at(self, bounds: Bounds | None) -> None:
        self.bounds = bounds
        for pane in self.panes if bounds else ():
            pane.look_at(bounds)  # type: ignore[arg-type]
        self._pending.start()

    def open_at(self, bounds: Bounds | None) -> None:
        self._next_bounds = bounds

    def zoom(self, steps: int) -> None:
        factor = _ZOOM_STEP**-steps
        self.look_at(self.panes[0].frame_viewport.bounds.grown(factor, factor))

    def use_lasso(self, wanted: bool) -> None:
        for pane in self.panes:
            pane.box.lasso_by_default = wanted
            pane.setCursor(Qt.CursorShape.CrossCursor if wanted else Qt.CursorShape.ArrowCursor)

    def set_note(self, note: str) -> None:
        for pane in self.panes:
            pane.note = note
            pane.redraw()

    def _connect_pane(self, pane: Pane) -> None:
        pane.box.sigResized.connect(lambda: self._pending.start())
        pane.box.sigRangeChangedManually.connect(lambda: self.look_at(pane.frame_viewport.bounds))
        pane.box.lassoed.connect(partial(self._select, pane))
        pane.hovered.connect(partial(self._hover, pane))
        pane.double_clicked.connect(lambda: self.look_at(None))
        pane.clicked.connect(lambda: self._session.select(None))

    def _apply_theme(self) -> None:
        for card in self.cards:
            card.set_theme(self._appearance.theme)
        self._restage()

    def _restage(self) -> None:
        session = self._session
        fit, document = session.fit, session.history.present
        if fit and document:
            self.stage = Stage(
                self._cloud_for(fit, document.view.plane, document.view.axes),
                document.view,
                self._appearance.theme,
                fit.moments,
                session.looks,
                fit.result,
                fit.leader,
                session.selection,
                min(self._player.position, self._player.last),
            )
            self._pending.start()

    def _cloud_for(self, fit: Fit, plane: Plane, axes: tuple[str, str]) -> Cloud:
        """The plane is kept through plain runs, so that they can be compared with each other."""
        old, new = self._cloud, Cloud(fit.dataset, plane, axes)
        same_data = old is not None and old.dataset is fit.dataset
        guide = old.guide if old and same_data else None
        if fit.dataset.rows.d > 2 and fit.run and (fit.run.solution or (fit.result and not guide)):
            guide = fit.destination
        same_guide = plane is not Plane.SEPARATING or guide is (old and old.guide)
        if old and same_data and same_guide and (old.plane, old.axes) == (plane, axes):
            return old
        self._cloud = replace(new, guide=guide)
        self.bounds = self._next_bounds
        if fit.result or fit.dataset.rows.d <= 2 or plane is not Plane.SEPARATING or guide:
            self._next_bounds = None
        return self._cloud

    def _request_frame(self) -> None:
        if not self.stage:
            return
        viewport = self.panes[0].frame_viewport
        size = viewport.width, viewport.height, self.devicePixelRatioF()
        request = Request(self.stage, PICTURES, self.bounds, *size)
        if request != self._requested:
            self._requested = request
            self._renderer.request(request)
        elif self.frame:
            self._follow(self.frame.request.stage)

    def _show_frame(self, frame: Frame) -> None:
        stage, bounds = frame.request.stage, frame.viewport.bounds
        if self.stage is None or stage.cloud is not self.stage.cloud:
            return
        self.frame = frame
        for card, picture, image in zip(self.cards, frame.pictures, frame.images, strict=True):
            if frame.request.bounds == self.bounds:
                card.pane.look_at(bounds)
            card.pane.show_picture(picture, image, bounds)
            card.pane.fit_left_axis(*stage.cloud.extent[2:])
            card.caption.setText(picture.caption)
        self._follow(stage)
        self.framed.emit()

    def _follow(self, stage: Stage) -> None:
        dataset, (mixture, kmeans) = stage.cloud.dataset, self.cards
        mixture.trace.follow(stage.moments, stage.position, -dataset.log_jacobian)
        kmeans.trace.follow(stage.moments, stage.position)
        mixture.quantity.setText("LOG-LIKELIHOOD")
        kmeans.quantity.setText(
            "INERTIA, STANDARDISED" if dataset.settings.standardize else "INERTIA"
        )
        for card in self.cards:
            card.show_value(round(stage.position))

    def _hover(self, pane: Pane, pixel: Floats | None) -> None:
        if pane.picture is None:
            return
        stage = pane.picture.stage
        found = None if pixel is None else stage.cloud.row_at(pane.frame_viewport, pixel)
        if found is None:
            QToolTip.hideText()
        else:
            QToolTip.showText(QCursor.pos() + QPoint(8, 0), describe_row(stage, found), pane)
        for each in self.panes:
            each.ringed = None if found is None else stage.cloud.points[:, found]
            each.redraw()

    def _select(self, pane: Pane, outline: Floats) -> None:
        if pane.picture is None:
            return
        cloud, corners = pane.picture.stage.cloud, pane.frame_viewport.to_plot(outline)
        self._session.jobs.start(
            Job("", lambda _: cloud.rows_in(corners)),
            lambda rows: self._session.select(rows) if cloud is self._cloud else None,
        )
