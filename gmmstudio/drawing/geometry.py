"""Rectangles, ellipses and K-means' boundaries, in the plot's own coordinates."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.model.component import squared_radius

MARGIN = 1.14  # the size of a view over that of its data: 7% spare on each side

_ANGLES = np.linspace(0, 2 * math.pi, 65)  # 64 segments, enough for an ellipse to look smooth
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Bounds(NamedTuple):
    """A rectangle in plot coordinates, with y running up."""

    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def around(cls, points: Floats) -> Bounds:
        """The bounds of points (2, N) with a margin. Never empty, even if all are equal or NaN."""
        lows, highs = np.nan_to_num([np.fmin.reduce(points, 1), np.fmax.reduce(points, 1)])
        padding = np.where(highs > lows, 0, np.maximum(1, 1e-6 * np.abs(lows)))
        (left, bottom), (right, top) = lows - padding, highs + padding
        return cls(left, right, bottom, top).grown(MARGIN, MARGIN)

    @property
    def width(self) -> float:
        """The extent in x."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """The extent in y."""
        return self.top - self.bottom

    def grown(self, x_factor: float, y_factor: float) -> Bounds:
        """These bounds scaled about their centre."""
        dx, dy = self.width * (x_factor - 1) / 2, self.height * (y_factor - 1) / 2
        return Bounds(self.left - dx, self.right + dx, self.bottom - dy, self.top + dy)

    def with_aspect(self, width: float, height: float) -> Bounds:
        """These bounds enlarged so that x and y have the same scale in a frame of this size."""
        ratio = (width / height) / (self.width / self.height)
        return self.grown(max(ratio, 1), max(1 / ratio, 1))


@dataclass(frozen=True)
class Viewport:
    """Maps `bounds` to a frame of `width` × `height` logical pixels, with y running down."""

    bounds: Bounds
    width: float
    height: float

    @cached_property
    def scale(self) -> Floats:
        """(2,): pixels per unit of x and of y. The second is negative."""
        return np.array([self.width / self.bounds.width, -self.height / self.bounds.height])

    def to_pixels(self, points: Floats) -> Floats:
        """Convert points (..., 2) from plot coordinates to pixels."""
        return np.asarray((points - (self.bounds.left, self.bounds.top)) * self.scale)

    def transform(self, ratio: float, margin: float) -> tuple[float, float, float, float]:
        """The scale and shift of x, then of y, into an image with this ratio and margin.

        `ratio` is the device pixel ratio, and `margin` is in device pixels.
        """
        scale = self.scale * ratio
        shift = margin - scale * (self.bounds.left, self.bounds.top)
        return scale[0], shift[0], scale[1], shift[1]

    def to_plot(self, pixels: Floats) -> Floats:
        """Convert points (..., 2) from pixels to plot coordinates."""
        return np.asarray(pixels / self.scale + (self.bounds.left, self.bounds.top))


def ellipse(mean: Floats, covariance: Floats, share: float, dof: float = math.inf) -> Floats:
    """(M, 2): the closed outline that encloses `share` of a two-dimensional Gaussian or t."""
    radius = math.sqrt(squared_radius(share, dof))
    # Cholesky by hand, since a collapsed component may not quite be positive definite.
    across = math.sqrt(covariance[0, 0])
    shear = covariance[0, 1] / across
    factor = [[across, shear], [0, math.sqrt(max(covariance[1, 1] - shear * shear, 0))]]
    return np.asarray(mean + radius * _CIRCLE @ factor)


def ellipsoid_arcs(covariance: Floats, share: float, dof: float) -> Floats:
    """(3, M, 2): the near halves of the principal sections of a 3-D Gaussian's ellipsoid.

    It is centred on the origin and seen along the third axis, where its outline is `ellipse`.
    """
    variances, axes = np.linalg.eigh(covariance)
    spreads = np.sqrt(np.maximum(variances, 1e-300))
    half_axes = math.sqrt(squared_radius(share, dof)) * (axes * spreads).T[:, :2]
    facing = axes[2] / spreads  # the line of sight, where the ellipsoid is a sphere
    first, second = [0, 0, 1], [1, 2, 2]
    nearest = np.arctan2(facing[second], facing[first])
    angles = (nearest[:, None] + np.linspace(-np.pi / 2, np.pi / 2, 33))[..., None]
    return np.asarray(
        np.cos(angles) * half_axes[first, None] + np.sin(angles) * half_axes[second, None]
    )


def boundaries(centres: Floats, reach: float) -> Floats:
    """(S, 2, 2): the ends of the Voronoi edges of centres (K, 2), cut off at distance `reach`."""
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
    """(M,): distances from points (M, 2) to one segment, or from one point to M segments."""
    along, offsets = ends - starts, points - starts
    shares = (offsets * along).sum(axis=-1) / (np.square(along).sum(axis=-1) + 1e-12)
    return np.asarray(np.hypot(*(offsets - shares.clip(0, 1)[:, None] * along).T))
