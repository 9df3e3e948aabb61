"""The rows that a picture draws: all of them, or all that would show."""

import math
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.scene.point_cloud import PointCloud
from gmmstudio.engine.data.rows import Rows
lazy from gmmstudio.engine.kernels import compiled

_FEWEST_TO_THIN = 200_000
_DEPTH = 10  # under so many of the faintest dots, a dot changes a pixel by less than 1 in 256
_MARGIN = 5  # pixels, as a dot may reach in from outside the frame


@dataclass(frozen=True, eq=False)
class VisiblePoints:
    rows: Rows
    points: Floats  # (2, N)
    index: Integers | None = None  # into the cloud's rows; None for all of them

    @classmethod
    def all_of(cls, cloud: PointCloud) -> VisiblePoints:
        return cls(cloud.dataset.rows, cloud.points)

    @classmethod
    def showing(cls, cloud: PointCloud, viewport: Viewport, ratio: float) -> VisiblePoints:
        """Without those that are out of the frame or buried, so that a frame's cost is bounded."""
        if cloud.dataset.rows.n < _FEWEST_TO_THIN:
            return cls.all_of(cloud)
        sides = np.ceil(ratio * (np.array([viewport.height, viewport.width]) + 2 * _MARGIN))
        # On a denser screen, each dot also covers some of the pixels around its own.
        room = np.full(sides.astype(int), math.ceil(_DEPTH / ratio), np.uint8)
        (xs, ys), index = cloud.points, np.empty(cloud.dataset.rows.n, np.intp)
        first = compiled.topmost_points(
            room, xs, ys, viewport.transform(ratio, ratio * _MARGIN), index
        )
        index = index[first:].copy()
        if not len(index):
            return cls.all_of(cloud)
        values = cloud.dataset.rows.values.T.take(index, axis=1).T
        return cls(Rows(values), cloud.points.take(index, axis=1), index)

    def take(self, values: np.ndarray) -> np.ndarray:
        """From one value for each row of the cloud to one for each dot."""
        return values if self.index is None else values.take(self.index)
