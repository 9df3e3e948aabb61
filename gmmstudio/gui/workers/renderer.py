"""The thread that turns the newest scene into images, skipping older requests."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Queue, ShutDown

from PySide6.QtCore import QThread, Signal
from PySide6.QtGui import QImage

from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.render.photo import PhotoPainter, pixel_fits
from gmmstudio.drawing.render.raster import rasterise
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.scene.visible_points import VisiblePoints
from gmmstudio.engine.threads import parallel_map
from gmmstudio.gui.workers.jobs import STACK_BYTES

_ROWS_WORTH_THREADS = 30_000  # with fewer, a pane is too quick to draw to repay a thread


@dataclass(frozen=True)
class Request:
    """What to draw: a scene, a picture function for each pane, and the panes' view and size."""

    scene: Scene
    panes: Sequence[Callable[[Scene], Picture]]
    bounds: Bounds | None  # None for all the data
    width: float
    height: float
    ratio: float  # device pixels for each logical pixel
    photo_size: tuple[int, int] | None = None  # in device pixels, if a photo is on show


@dataclass(frozen=True, eq=False)
class RenderedFrame:
    """A finished request, with a picture and an image for each pane."""

    request: Request
    viewport: Viewport
    pictures: Sequence[Picture]
    images: Sequence[QImage]
    photos: Sequence[QImage] = ()  # under the mixture and under K-means
    photo_painter: PhotoPainter | None = None  # kept for the next frame

    @property
    def visible_points(self) -> VisiblePoints:
        """The points that were drawn."""
        return self.pictures[0].scene.visible_points


class Renderer(QThread):
    """Draws requests off the window's thread, and emits `rendered` with each frame."""

    rendered = Signal(object)
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self._requests: Queue[Request] = Queue()

    def request(self, request: Request) -> None:
        """Ask for a frame, in place of any that has not been started."""
        with suppress(ShutDown):  # a closed window may still ask for a frame
            self._requests.put(request)

    def close(self) -> None:
        """Stop the thread and wait for it."""
        self._requests.shutdown(immediate=True)
        self.wait()

    def run(self) -> None:
        frame = None
        while True:
            try:
                request = self._requests.get()
                if self._requests.empty():  # otherwise there is a newer request
                    frame = _render(request, frame)
                    self.rendered.emit(frame)
            except ShutDown:
                return
            except BaseException as error:
                self.failed.emit(error)


def _render(request: Request, before: RenderedFrame | None) -> RenderedFrame:
    bounds = request.scene.cloud.view_bounds(request.width, request.height, request.bounds)
    viewport = Viewport(bounds, request.width, request.height)
    # Panning and zooming move the points but do not recolour them, once all have a colour.
    only_moved = bool(
        before and before.request.scene is request.scene and before.request.panes == request.panes
    )
    scene = request.scene if only_moved else _thinned(request, viewport, before)
    kept = (
        before.pictures if before and only_moved and before.visible_points.index is None else None
    )

    def draw(pane: int) -> tuple[Picture, QImage]:
        picture = kept[pane] if kept else request.panes[pane](scene)
        return picture, rasterise(picture, viewport, request.ratio)

    panes = range(len(request.panes))
    many = scene.cloud.dataset.rows.n > _ROWS_WORTH_THREADS
    pictures, images = zip(*(parallel_map(draw, panes) if many else map(draw, panes)), strict=True)
    return RenderedFrame(request, viewport, pictures, images, *_photos(request, before))


def _photos(
    request: Request, before: RenderedFrame | None
) -> tuple[Sequence[QImage], PhotoPainter | None]:
    scene, dataset = request.scene, request.scene.cloud.dataset
    if not (request.photo_size and dataset.table.photo):
        return (), None
    painter = PhotoPainter(dataset, dataset.table.photo.preview, request.photo_size)
    if before and before.photo_painter and before.photo_painter == painter:
        painter = before.photo_painter
    fits = (None, None) if scene.view.original else pixel_fits(scene)
    return parallel_map(painter.paint, fits), painter


def _thinned(request: Request, viewport: Viewport, before: RenderedFrame | None) -> Scene:
    scene, ratio = request.scene, request.ratio
    if scene.selected is not None:  # unselected points are too faint to hide others
        return scene
    same_view = before and (before.viewport, before.request.ratio) == (viewport, ratio)
    last = before.pictures[0].scene if before and same_view else None
    known = last.thinned if last and last.cloud is scene.cloud else None
    return replace(scene, thinned=known or VisiblePoints.showing(scene.cloud, viewport, ratio))
