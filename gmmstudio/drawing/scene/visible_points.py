"""The rows that a picture draws: all of them, or only those that are not hidden by others."""

import math
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.scene.point_cloud import PointCloud
from gmmstudio.engine.data.rows import Rows
lazy from gmmstudio.engine.kernels import compiled

_FEWEST_TO_THIN = 200_000  # with fewer rows, drawing all of them is fast enough
_DEPTH = 10  # under so many of the faintest dots, a dot changes a pixel by less than 1 in 256
_MARGIN = 5  # pixels, as a dot may reach in from outside the frame


@dataclass(frozen=True, eq=False)
class VisiblePoints:
    """Some or all of the rows, with their positions in the plot."""

    rows: Rows
    points: Floats  # (2, N)
    index: Integers | None = None  # (N,) into the dataset's rows; None for all of them

    @classmethod
    def all_of(cls, cloud: PointCloud) -> VisiblePoints:
        """Every row, without copying."""
        return cls(cloud.dataset.rows, cloud.points)

    @classmethod
    def showing(cls, cloud: PointCloud, viewport: Viewport, ratio: float) -> VisiblePoints:
        """Leave out rows outside the viewport or covered by others, to bound a frame's cost."""
        if cloud.dataset.rows.n < _FEWEST_TO_THIN:
            return cls.all_of(cloud)
        sides = np.ceil(ratio * (np.array([viewport.height, viewport.width]) + 2 * _MARGIN))
        # On a denser screen, each dot also covers some of the pixels around its own.
        capacity = np.full(sides.astype(int), math.ceil(_DEPTH / ratio), np.uint8)
        (xs, ys), index = cloud.points, np.empty(cloud.dataset.rows.n, np.intp)
        to_pixels = viewport.transform(ratio, ratio * _MARGIN)
        first = compiled.topmost_points(capacity, xs, ys, to_pixels, index)
        index = index[first:].copy()
        if not len(index):
            return cls.all_of(cloud)
        rows = cloud.dataset.rows
        values, known = rows.values.T.take(index, axis=1).T, rows.known
        shown = Rows(values, None, rows.categories, None if known is None else known[index])
        return cls(shown, cloud.points.take(index, axis=1), index)

    def take(self, values: np.ndarray) -> np.ndarray:
        """Select these points' entries from an array that has one for every row of the dataset."""
        return values if self.index is None else values.take(self.index)
