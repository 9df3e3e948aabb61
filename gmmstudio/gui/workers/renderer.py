"""The thread that turns the newest stage into images. Older requests lapse."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QThread, Signal
from PySide6.QtGui import QImage

from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.raster import rasterise
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.scene.visible_points import VisiblePoints
from gmmstudio.engine.threads import parallel_map
from gmmstudio.gui.workers.jobs import STACK_BYTES

_ROWS_WORTH_THREADS = 30_000


@dataclass(frozen=True)
class Request:
    scene: Scene
    panes: Sequence[Callable[[Scene], Picture]]
    bounds: Bounds | None  # None for all the data
    width: float
    height: float
    ratio: float


@dataclass(frozen=True, eq=False)
class RenderedFrame:
    request: Request
    viewport: Viewport
    pictures: Sequence[Picture]
    images: Sequence[QImage]

    @property
    def dots(self) -> VisiblePoints:
        return self.pictures[0].scene.dots


class Renderer(QThread):
    rendered = Signal(object)
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self._wake = threading.Condition()
        self._request: Request | None = None
        self._closed = False

    def request(self, request: Request) -> None:
        with self._wake:
            self._request = request
            self._wake.notify()

    def close(self) -> None:
        with self._wake:
            self._closed = True
            self._wake.notify()
        self.wait()

    def run(self) -> None:
        frame = None
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._request or self._closed)
                request, self._request = self._request, None
            if self._closed or request is None:
                return
            try:
                frame = _render(request, frame)
            except BaseException as error:
                self.failed.emit(error)
            else:
                self.rendered.emit(frame)


def _render(request: Request, before: RenderedFrame | None) -> RenderedFrame:
    bounds = request.scene.cloud.home(request.width, request.height, request.bounds)
    viewport = Viewport(bounds, request.width, request.height)
    # Panning and zooming move the points but do not recolour them, once all have a colour.
    only_moved = bool(
        before and before.request.scene is request.scene and before.request.panes == request.panes
    )
    scene = request.scene if only_moved else _thinned(request, viewport, before)
    kept = before.pictures if before and only_moved and before.dots.index is None else None

    def draw(pane: int) -> tuple[Picture, QImage]:
        picture = kept[pane] if kept else request.panes[pane](scene)
        return picture, rasterise(picture, viewport, request.ratio)

    panes = range(len(request.panes))
    many = scene.cloud.dataset.rows.n > _ROWS_WORTH_THREADS
    pictures, images = zip(*(parallel_map(draw, panes) if many else map(draw, panes)), strict=True)
    return RenderedFrame(request, viewport, pictures, images)


def _thinned(request: Request, viewport: Viewport, before: RenderedFrame | None) -> Scene:
    scene, ratio = request.scene, request.ratio
    if scene.selected is not None:  # the rest are then so faint that none is buried
        return scene
    same_view = before and (before.viewport, before.request.ratio) == (viewport, ratio)
    last = before.pictures[0].scene if before and same_view else None
    known = last.thinned if last and last.cloud is scene.cloud else None
    return replace(scene, thinned=known or VisiblePoints.showing(scene.cloud, viewport, ratio))
