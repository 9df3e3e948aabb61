"""The panes side by side, with one camera."""

from functools import partial

from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from gmmstudio.analysis.summaries.text import log_likelihood_note
from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene import pictures
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.gui.plot.card import Card
from gmmstudio.gui.plot.hover import HoverCard, describe_row
from gmmstudio.gui.plot.pane import Pane
from gmmstudio.gui.plot.photo_card import PhotoCard
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.scene_builder import SceneBuilder
from gmmstudio.gui.workers.renderer import RenderedFrame, Renderer, Request
from gmmstudio.options.view import SecondPane

_ZOOM_STEP = 1.4  # two steps about double the scale
_CANVAS = Bounds(-10, 10, -10, 10)  # the view of a blank canvas
_CANVAS_NOTE = "Drag here to spray points"


class PlotArea(QWidget):
    """Lays out the cards, requests their frames, and keeps them on the same region."""

    failed = Signal(object)

    def __init__(
        self, scene_builder: SceneBuilder, appearance: Appearance, profile: QWidget
    ) -> None:
        """`profile` takes the place of the K-means card when the view asks for it."""
        super().__init__()
        self.profile = profile
        self.scene_builder, self._appearance = scene_builder, appearance
        self.cards = (
            Card(pictures.MIXTURE, lambda state: (state.em.iteration, state.em.objective)),
            Card(pictures.KMEANS, lambda state: (state.kmeans.iteration, state.kmeans.inertia)),
            Card(pictures.CLASSES),
            Card(pictures.UNLABELLED),
        )
        self.photo_cards = PhotoCard("By the mixture"), PhotoCard("By K-means")
        self.panes = [card.pane for card in self.cards]
        self.hover_card = HoverCard(self)
        self.frame: RenderedFrame | None = None  # what is on show
        self.bounds: Bounds | None = None  # None while all the data is in view
        self._next_bounds: Bounds | None = None
        self._requested: Request | None = None
        # Many changes may come in one turn of the event loop. They make one frame.
        self._pending = QTimer(self, singleShot=True, interval=0)
        self._pending.timeout.connect(self._request_frame)
        self._renderer = Renderer()
        self._renderer.rendered.connect(self._show_frame)
        self._renderer.failed.connect(self.failed)
        self._renderer.start()

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for card, place in zip(self.cards, ((1, 0), (1, 1), (0, 0), (0, 1)), strict=True):
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            grid.addWidget(card, *place)
            self._connect_pane(card.pane)
        for column, photo_card in enumerate(self.photo_cards):
            grid.addWidget(photo_card, 0, column)
        profile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        grid.addWidget(profile, 1, 1)
        self.setMinimumSize(380, 240)
        scene_builder.changed.connect(self._pending.start)
        scene_builder.replotted.connect(self._reframe)
        appearance.changed.connect(self._restyle)
        self._arrange(four=False)

    @property
    def scene(self) -> Scene | None:
        """The newest scene, which may not have been rendered yet."""
        return self.scene_builder.scene

    @property
    def current(self) -> bool:
        """Whether the panes have caught up with the session."""
        shown = self.frame and self.frame.request is self._requested
        return bool(shown) and not self._pending.isActive()

    def close_renderer(self) -> None:
        """Stop rendering, and wait for the thread to end."""
        self._pending.stop()
        self._renderer.close()

    def look_at(self, bounds: Bounds | None) -> None:
        """Show this region in every pane, or with None all the data."""
        self.bounds = bounds
        if bounds:
            for pane in self.panes:
                pane.look_at(bounds)
        self._pending.start()

    def open_at(self, bounds: Bounds | None) -> None:
        """Set the region to show when the next data is plotted. None shows all of it."""
        self._next_bounds = bounds

    def zoom(self, steps: int) -> None:
        """Zoom in about the centre, or out for negative steps."""
        factor = _ZOOM_STEP**-steps
        self.look_at(self.panes[0].frame_viewport.bounds.grown(factor, factor))

    def set_note(self, note: str) -> None:
        """Set the text that a pane shows while it has no picture."""
        for pane in self.panes:
            pane.note = _CANVAS_NOTE if self.scene_builder.blank else note
            pane.redraw()

    def _connect_pane(self, pane: Pane) -> None:
        pane.box.sigResized.connect(lambda: self._pending.start())
        pane.box.sigRangeChangedManually.connect(lambda: self.look_at(pane.frame_viewport.bounds))
        pane.hovered.connect(partial(self._hover, pane))
        pane.double_clicked.connect(lambda: self.look_at(None))

    def _restyle(self) -> None:
        for card in self.cards:
            card.set_theme(self._appearance.theme, self._appearance.magnification)

    def _arrange(
        self, four: bool, second: SecondPane = SecondPane.KMEANS, photo: bool = False
    ) -> None:
        self.profile.setVisible(second is SecondPane.PROFILE and not four)
        for index, card in enumerate(self.cards):
            card.setVisible(four or index <= (second is SecondPane.KMEANS))
            card.footing.setVisible(not (four or photo))
        for index, photo_card in enumerate(self.photo_cards):
            photo_card.setVisible(photo and index <= (second is not SecondPane.NONE))

    def _reframe(self, provisional: bool) -> None:
        self.bounds = self._next_bounds
        if not provisional:
            self._next_bounds = None

    def _request_frame(self) -> None:
        scene, viewport = self.scene, self.panes[0].frame_viewport
        if scene is None:
            self._show_canvas()
            return
        photo = bool(scene.cloud.dataset.table.photo) and not scene.four_panes
        self._arrange(scene.four_panes, scene.view.second_pane, photo)
        ratio = self.devicePixelRatioF() * self._appearance.magnification
        panes = pictures.FOUR_PICTURES if scene.four_panes else pictures.pictures_for(scene)
        photo_size = self.photo_cards[0].view.device_size if photo else None
        request = Request(
            scene, panes, self.bounds, viewport.width, viewport.height, ratio, photo_size
        )
        if request != self._requested:
            self._requested = request
            self._renderer.request(request)
        elif self.frame:
            self._follow(self.frame.request.scene)

    def _show_canvas(self) -> None:
        if self.scene_builder.blank:
            viewport, self.frame = self.panes[0].frame_viewport, None
            self._arrange(four=False)
            for card in self.cards:
                card.clear((self.bounds or _CANVAS).with_aspect(viewport.width, viewport.height))
            self.set_note("")

    def _show_frame(self, frame: RenderedFrame) -> None:
        scene, bounds = frame.request.scene, frame.viewport.bounds
        if self.scene is None or not scene.cloud.differs_only_by_turn(self.scene.cloud):
            return
        self.frame = frame
        self.hover_card.hide()  # what it says may be out of date
        for card, picture, image in zip(self.cards, frame.pictures, frame.images, strict=False):
            if frame.request.bounds == self.bounds:
                card.pane.look_at(bounds)
            card.show_picture(picture, image, bounds)
        for photo_card, image in zip(self.photo_cards, frame.photos, strict=False):
            photo_card.show_image(image, scene.view.original)
        self._follow(scene)

    def _follow(self, scene: Scene) -> None:
        dataset, (mixture, kmeans) = scene.cloud.dataset, self.cards[:2]
        mixture.trace.in_halves = scene.view.half_steps
        if scene.variational:
            mixture.follow("LOWER BOUND, LESS A CONSTANT", scene)
            mixture.explain("")
        else:
            mixture.follow("LOG-LIKELIHOOD", scene, -dataset.log_jacobian)
            mixture.explain(log_likelihood_note(mixture.trace.values.max(initial=0)))
        kmeans.follow("INERTIA" + ", STANDARDISED" * dataset.settings.standardize, scene)

    def _hover(self, pane: Pane, pixel: Floats | None) -> None:
        if pane.picture is None:
            return
        scene, viewport = pane.picture.scene, pane.frame_viewport
        drawn = scene.visible_points  # of a large table, far fewer to search than all the rows
        found = None if pixel is None else scene.cloud.row_at(viewport, pixel, drawn.points)
        if found is not None and drawn.index is not None:
            found = int(drawn.index[found])
        if found is None or pixel is None:
            self.hover_card.hide()
        else:
            spot = pane.mapFromScene(pane.box.mapToScene(QPointF(*pixel * pane.box.magnification)))
            self.hover_card.show_beside(pane.mapTo(self, spot), describe_row(scene, found))
        for each in self.panes:
            each.ring(None if found is None else scene.cloud.points[:, found])
