"""Rectangles, ellipses and K-means' boundaries, in the plot's own coordinates."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats

MARGIN = 1.14

_TURN = np.linspace(0, 2 * math.pi, 65)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Bounds(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def around(cls, points: Floats) -> Bounds:
        """Of points (2, N), with room to spare even if they are all alike or all missing."""
        lows, highs = np.nan_to_num([np.fmin.reduce(points, 1), np.fmax.reduce(points, 1)])
        room = np.where(highs > lows, 0, np.maximum(1, 1e-6 * np.abs(lows)))
        (left, bottom), (right, top) = lows - room, highs + room
        return cls(left, right, bottom, top).grown(MARGIN, MARGIN)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def grown(self, across: float, up: float) -> Bounds:
        dx, dy = self.width * (across - 1) / 2, self.height * (up - 1) / 2
        return Bounds(self.left - dx, self.right + dx, self.bottom - dy, self.top + dy)

    def with_aspect(self, width: float, height: float) -> Bounds:
        """Grown until a unit is as long across as it is up, in a frame of this size."""
        ratio = (width / height) / (self.width / self.height)
        return self.grown(max(ratio, 1), max(1 / ratio, 1))


@dataclass(frozen=True)
class Viewport:
    """Bounds shown in a frame of so many logical pixels, with y running down."""

    bounds: Bounds
    width: float
    height: float

    @cached_property
    def scale(self) -> Floats:
        return np.array([self.width / self.bounds.width, -self.height / self.bounds.height])

    def to_pixels(self, points: Floats) -> Floats:
        return np.asarray((points - (self.bounds.left, self.bounds.top)) * self.scale)

    def transform(self, ratio: float, margin: float) -> tuple[float, float, float, float]:
        """The scale and shift of x, then of y, into an image of `ratio` pixels to each of ours."""
        scale = self.scale * ratio
        shift = margin - scale * (self.bounds.left, self.bounds.top)
        return scale[0], shift[0], scale[1], shift[1]

    def to_plot(self, pixels: Floats) -> Floats:
        return np.asarray(pixels / self.scale + (self.bounds.left, self.bounds.top))


def ellipse(mean: Floats, covariance: Floats, share: float) -> Floats:
    """The outline that encloses `share` of a two-dimensional Gaussian."""
    radius = math.sqrt(-2 * math.log1p(-share))
    # Cholesky by hand, since a collapsed component may be a hair short of positive definite.
    across = math.sqrt(covariance[0, 0])
    lean = covariance[0, 1] / across
    factor = [[across, lean], [0, math.sqrt(max(covariance[1, 1] - lean * lean, 0))]]
    return np.asarray(mean + radius * _CIRCLE @ factor)


def boundaries(centres: Floats, reach: float) -> Floats:
    """(S, 2, 2): the edges between the centres' Voronoi cells, cut off at `reach`."""
    first, second = np.triu_indices(len(centres), 1)
    middles, across = (centres[first] + centres[second]) / 2, centres[second] - centres[first]
    along = across[:, ::-1] * (1, -1)
    # Along a bisector, each other centre takes over on one side of where margin + t·slope = 0.
    to_others = centres - centres[first, None]
    margins = (to_others * (centres + centres[first, None] - 2 * middles[:, None])).sum(axis=2)
    slopes = -2 * (to_others * along[:, None]).sum(axis=2)
    pairs = np.arange(len(first))
    margins[pairs, second], slopes[pairs, second] = 0, 0
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings, limit = -margins / slopes, reach / np.hypot(*along.T)
    lows = np.maximum(np.where(slopes > 0, crossings, -np.inf).max(axis=1), -limit)
    highs = np.minimum(np.where(slopes < 0, crossings, np.inf).min(axis=1), limit)
    real = (lows < highs) & np.isfinite(limit) & ~((slopes == 0) & (margins < 0)).any(axis=1)
    ends = np.column_stack([lows, highs])[real]
    return np.asarray(middles[real, None] + ends[:, :, None] * along[real, None])


def distances_to_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """Many points to one segment, or one point to many."""
    along, offsets = ends - starts, points - starts
    shares = (offsets * along).sum(axis=-1) / (np.square(along).sum(axis=-1) + 1e-12)
    return np.asarray(np.hypot(*(offsets - shares.clip(0, 1)[:, None] * along).T))
