"""A picture's points and backdrop, as one image at the screen's resolution."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QImage

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.scene.colouring import component_colours
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.drawing.scene.point_cloud import PointCloud
from gmmstudio.drawing.theme import channels, packed
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import PHASES
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows
lazy from gmmstudio.engine.kernels import compiled

UNSELECTED_OPACITY = 0.16

_OPAQUE = 0xFF00_0000
_LEAST_RADIUS, _MOST_SQUEEZE = 0.5, 3
_REGION_TINT = 0.13
_CONTOURS = 9
_BACKDROP_PIXELS = 1_000_000


def dot_style(cloud: PointCloud, viewport: Viewport, n: int | None = None) -> tuple[float, float]:
    """Radius in logical pixels, and opacity. Both shrink as the points crowd together."""
    extent, shown = cloud.extent, viewport.bounds
    # Points that fill only a corner of the view are drawn no smaller for it, past a point.
    squeeze = min(shown.width * shown.height / (extent.width * extent.height), _MOST_SQUEEZE)
    crowding = (n or cloud.dataset.rows.n) * squeeze / (viewport.width * viewport.height)
    radius = min(max(0.62 * crowding**-0.26, _LEAST_RADIUS), 4.2)
    return radius, min(0.36 + 0.17 * radius, 0.85)


def rasterise(picture: Picture, viewport: Viewport, ratio: float, points: bool = True) -> QImage:
    """`ratio` is device pixels to a logical pixel."""
    scene, colours = picture.scene, picture.point_colours.colours
    width, height = max(round(viewport.width * ratio), 1), max(round(viewport.height * ratio), 1)
    margin = math.ceil(12 * ratio)  # so that no sprite needs clipping
    paper = int(packed([scene.theme.paper])[0]) | _OPAQUE
    canvas = np.full((height + 2 * margin, width + 2 * margin), paper, np.uint32)
    if picture.regions or picture.density:
        canvas[margin:-margin, margin:-margin] = _backdrop(picture, viewport, width, height)

    def lay(xy: Floats, point_colours: Integers, radius: float, opacity: float) -> None:
        size, taps = _sprite(round(radius * ratio, 1), round(opacity, 2), canvas.shape[1])
        to_corner = viewport.transform(ratio, margin - (size - 1) / 2)
        compiled.draw_points(canvas, xy[0], xy[1], point_colours, to_corner, size, taps)

    radius, opacity = dot_style(scene.cloud, viewport)
    if points and scene.selected is None:
        lay(scene.dots.points, colours, radius, opacity)
    elif points and scene.selected is not None:
        lay(scene.cloud.points, colours, radius, UNSELECTED_OPACITY * opacity)
        chosen = np.flatnonzero(scene.selected)
        radius = min(dot_style(scene.cloud, viewport, len(chosen))[0], radius + 0.8)
        lay(scene.cloud.points.take(chosen, axis=1), colours[chosen], radius, 0.95)

    whole = QImage(canvas.data, canvas.shape[1], canvas.shape[0], QImage.Format.Format_RGB32)
    image = whole.copy(margin, margin, width, height)
    image.setDevicePixelRatio(ratio)
    return image


@lru_cache(maxsize=16)
def _sprite(radius: float, opacity: float, stride: int) -> tuple[int, Integers]:
    """An anti-aliased disc for each position within a pixel, as the taps that `splat` takes."""
    size = math.ceil(2 * radius) + 1
    centres = (size - 1) / 2 + (np.arange(PHASES) + 0.5) / PHASES
    squares = np.square(np.arange(size) + 0.5 - centres[:, None])
    distances = np.sqrt(squares[:, None, :, None] + squares[None, :, None, :])
    cover = np.clip(radius + 0.5 - distances, 0, 1).reshape(PHASES**2, -1)
    # A disc no larger than a pixel is just that pixel, at a quarter of the cost.
    count = 1 if radius <= _LEAST_RADIUS else (cover > 0.1).sum(axis=1).max()
    used = np.sort(np.argsort(-cover)[:, :count])
    opacities = (
        np.take_along_axis(cover if count > 1 else np.ceil(cover), used, axis=1) * opacity * 256
    )
    return size, np.stack([used // size * stride + used % size, opacities], axis=2).astype(
        np.uint32
    )


def _backdrop(picture: Picture, viewport: Viewport, width: int, height: int) -> Integers:
    theme, bounds = picture.scene.theme, viewport.bounds
    coarseness = math.ceil(math.sqrt(width * height / _BACKDROP_PIXELS))
    xs = np.linspace(bounds.left, bounds.right, max(width // coarseness, 2))
    ys = np.linspace(bounds.top, bounds.bottom, max(height // coarseness, 2))
    grid = np.array([np.tile(xs, len(ys)), np.repeat(ys, len(xs))]).T
    paper, ink = channels([theme.paper, theme.ink])
    tints = paper + _REGION_TINT * (channels(component_colours(picture.scene)) - paper)
    regions = picture.regions(grid) if picture.regions else np.zeros(len(grid), int)
    lines = _contour_lines(picture.density, grid, len(ys)) if picture.density else 0
    # Every mix of a region's tint with a line's strength, to look up and not compute per pixel.
    bases = (tints if picture.regions else paper[None])[:, None]
    mixes = (bases + np.linspace(0, 0.4, 16)[:, None] * (ink - bases)).astype(np.uint32)
    table = mixes[..., 0] << 16 | mixes[..., 1] << 8 | mixes[..., 2] | _OPAQUE
    coarse = table[regions, lines].reshape(len(ys), len(xs))
    rows, columns = np.arange(height) * len(ys) // height, np.arange(width) * len(xs) // width
    return np.asarray(coarse.take(rows, axis=0).take(columns, axis=1))


def _contour_lines(mixture: Mixture, grid: Floats, height: int) -> Integers:
    """From 0 to 15: how much of a line each pixel holds. The density halves from line to line."""
    peak = score_rows(mixture, Rows(np.array(mixture.means))).log_density.max()
    halvings = (peak - score_rows(mixture, Rows(grid)).log_density) / math.log(2)
    levels = np.minimum(halvings, 2 * _CONTOURS).astype(np.float32).reshape(height, -1)
    down, across = np.gradient(levels)
    pixels_away = np.abs(levels % 1 - 0.5) / (np.sqrt(down * down + across * across) + 1e-9)
    return np.asarray(
        (np.clip(1 - pixels_away, 0, 1) * 15 * (levels < _CONTOURS)).astype(int).ravel()
    )
