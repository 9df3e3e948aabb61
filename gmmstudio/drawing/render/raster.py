"""A picture's points and backdrop, as one image at the screen's resolution."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QImage

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.drawing.scene.point_cloud import PointCloud
from gmmstudio.drawing.theme import RAMP, channels, packed, ramp
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import PHASES
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows
lazy from gmmstudio.engine.kernels import compiled

_OPAQUE = 0xFF00_0000  # the alpha channel
_UNSELECTED_OPACITY = 0.16  # relative to the usual opacity
_LEAST_RADIUS = 0.5  # a dot of one pixel
_MOST_ZOOM_OUT = 3  # the view's area over the data's; dots shrink no more, to stay visible
_REGION_TINT = 0.13  # the share of a cluster's colour in the background of its region
_CONTOURS = 9  # lines; the density halves from each to the next
_STRENGTHS = 32  # of a line
_HEAT_TINT = 0.6  # the share of the ramp's colour at the peak, so that points still show
_BACKDROP_PIXELS = 1_000_000  # a larger backdrop is computed more coarsely, to bound its cost


def dot_style(cloud: PointCloud, viewport: Viewport, n: int | None = None) -> tuple[float, float]:
    """The dots' radius in logical pixels, and their opacity. Both fall as points crowd together.

    `n` is the number of points, if not all the rows are drawn.
    """
    extent, shown = cloud.extent, viewport.bounds
    zoom_out = min(shown.width * shown.height / (extent.width * extent.height), _MOST_ZOOM_OUT)
    crowding = (n or cloud.dataset.rows.n) * zoom_out / (viewport.width * viewport.height)
    radius = min(max(0.62 * crowding**-0.26, _LEAST_RADIUS), 4.2)  # trades visibility for overlap
    return radius, min(0.36 + 0.17 * radius, 0.85)


def rasterise(picture: Picture, viewport: Viewport, ratio: float, points: bool = True) -> QImage:
    """Draw the backdrop and, if `points`, the points. `ratio` is the device pixel ratio."""
    scene, colours = picture.scene, picture.point_colours.colours
    width, height = max(round(viewport.width * ratio), 1), max(round(viewport.height * ratio), 1)
    margin = math.ceil(12 * ratio)  # so that no sprite needs clipping
    background = int(packed([scene.theme.background])[0]) | _OPAQUE
    canvas = np.full((height + 2 * margin, width + 2 * margin), background, np.uint32)
    if picture.regions or picture.density or picture.density_map:
        canvas[margin:-margin, margin:-margin] = _backdrop(picture, viewport, width, height)

    def draw(xy: Floats, point_colours: Integers, radius: float, opacity: float) -> None:
        size, taps = _sprite(round(radius * ratio, 1), round(opacity, 2), canvas.shape[1])
        to_corner = viewport.transform(ratio, margin - (size - 1) / 2)
        compiled.draw_points(canvas, xy[0], xy[1], point_colours, to_corner, size, taps)

    radius, opacity = dot_style(scene.cloud, viewport)
    if points and (new := picture.new_points):
        draw(scene.visible_points.points, colours, radius, _UNSELECTED_OPACITY * opacity)
        own = packed([*(style.colour for style in scene.styles), scene.theme.unfitted])
        radius = min(dot_style(scene.cloud, viewport, max(len(new.labels), 1))[0], radius + 0.8)
        draw(new.points, own[new.labels], radius, 0.95)
    elif points and scene.selected is None:
        draw(scene.visible_points.points, colours, radius, opacity)
    elif points and scene.selected is not None:
        draw(scene.cloud.points, colours, radius, _UNSELECTED_OPACITY * opacity)
        chosen = np.flatnonzero(scene.selected)
        radius = min(dot_style(scene.cloud, viewport, len(chosen))[0], radius + 0.8)
        draw(scene.cloud.points.take(chosen, axis=1), colours[chosen], radius, 0.95)

    whole = QImage(canvas.data, canvas.shape[1], canvas.shape[0], QImage.Format.Format_RGB32)
    image = whole.copy(margin, margin, width, height)
    image.setDevicePixelRatio(ratio)
    return image


@lru_cache(maxsize=16)
def _sprite(radius: float, opacity: float, stride: int) -> tuple[int, Integers]:
    """The side and `taps` for `draw_points`: an anti-aliased disc for each subpixel offset."""
    size = math.ceil(2 * radius) + 1
    centres = (size - 1) / 2 + (np.arange(PHASES) + 0.5) / PHASES
    squares = np.square(np.arange(size) + 0.5 - centres[:, None])
    distances = np.sqrt(squares[:, None, :, None] + squares[None, :, None, :])
    cover = np.clip(radius + 0.5 - distances, 0, 1).reshape(PHASES**2, -1)
    # A disc no larger than a pixel is just that pixel, at a quarter of the cost.
    count = 1 if radius <= _LEAST_RADIUS else (cover > 0.1).sum(axis=1).max()
    used = np.sort(np.argsort(-cover)[:, :count])
    opacities = np.take_along_axis(cover if count > 1 else np.ceil(cover), used, axis=1)
    offsets = used // size * stride + used % size
    return size, np.stack([offsets, opacities * opacity * 256], axis=2).astype(np.uint32)


def _backdrop(picture: Picture, viewport: Viewport, width: int, height: int) -> Integers:
    """(height, width): 0xFFRRGGBB pixels of the regions or the heat map, with any contours."""
    theme, bounds = picture.scene.theme, viewport.bounds
    coarseness = math.ceil(math.sqrt(width * height / _BACKDROP_PIXELS))
    xs = np.linspace(bounds.left, bounds.right, max(width // coarseness, 2))
    ys = np.linspace(bounds.top, bounds.bottom, max(height // coarseness, 2))
    grid = np.array([np.tile(xs, len(ys)), np.repeat(ys, len(xs))]).T
    background, foreground = channels([theme.background, theme.foreground])
    colours = picture.regions.colours if picture.regions else [theme.background]
    tints = background + _REGION_TINT * (channels(colours) - background)
    regions = picture.regions.labels_at(grid) if picture.regions else np.zeros(len(grid), int)
    lines = _contours(picture.density, grid, len(ys)) / 2 if picture.density else np.zeros(1)
    if density := picture.density_map:
        logs = density.at(grid).clip(density.peak - 1e3)  # finite, however far the view reaches
        if density.threshold:
            gaps = (logs - density.level).reshape(len(ys), -1)
            lines = np.maximum(lines, _line_cover(np.abs(gaps), gaps, reach=1.4))
        if picture.scene.view.heat_map:
            tints = _heat_tints(background)
            heat = np.exp(np.minimum(logs - density.peak, 0) / 2)  # the root, to show the tails
            regions = (heat * (len(tints) - 1)).astype(int)
    # Every mix of a tint with a line's strength, to look up and not compute per pixel.
    bases, strengths = tints[:, None], np.linspace(0, 0.8, _STRENGTHS)[:, None]
    mixes = (bases + strengths * (foreground - bases)).astype(np.uint32)
    table = mixes[..., 0] << 16 | mixes[..., 1] << 8 | mixes[..., 2] | _OPAQUE
    coarse = table[regions, (lines * (_STRENGTHS - 1)).astype(int)].reshape(len(ys), len(xs))
    rows, columns = np.arange(height) * len(ys) // height, np.arange(width) * len(xs) // width
    return np.asarray(coarse.take(rows, axis=0).take(columns, axis=1))


def _contours(mixture: Mixture, grid: Floats, height: int) -> Floats:
    """(M,): how much of a contour line covers each point of a grid (M, 2), from 0 to 1."""
    peak = score_rows(mixture, Rows(np.array(mixture.means))).log_density.max()
    halvings = (peak - score_rows(mixture, Rows(grid)).log_density) / math.log(2)
    levels = np.minimum(halvings, 2 * _CONTOURS).astype(np.float32).reshape(height, -1)
    return _line_cover(np.abs(levels % 1 - 0.5), levels, reach=1) * (levels < _CONTOURS).ravel()


def _line_cover(gaps: np.ndarray, field: np.ndarray, reach: float) -> Floats:
    """(h·w,): how much of each pixel is covered by a line along a level of a field (h, w).

    `gaps` are the field's distances from that level, and the line fades out over `reach` pixels.
    """
    down, across = np.gradient(field)
    pixels_away = gaps / (np.sqrt(down * down + across * across) + 1e-9)
    return np.asarray(np.clip(reach - pixels_away, 0, 1).ravel())


def _heat_tints(background: Floats) -> Floats:
    """(256, 3): from the background, where the density is 0, along the ramp."""
    heat = np.linspace(0, 1, 256)
    colours = ramp(heat, RAMP[0])[:, None] >> np.array([16, 8, 0]) & 0xFF
    return np.asarray(background + _HEAT_TINT * np.sqrt(heat)[:, None] * (colours - background))
