"""Where each row lies in the plot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.summaries.projection import Projection, project
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.drawing.geometry import MARGIN, Bounds, Viewport, distances_to_segments
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.options.view import TURN, Plane, View

_JITTER = 0.1  # the standard deviation by which an indicator is moved, in the plot alone
_PICK_RADIUS = 8  # pixels from the pointer within which a point counts as under it


@dataclass(frozen=True, eq=False)
class PointCloud:
    """The rows projected on the plot's plane. Computed on first use, off the GUI thread."""

    dataset: Dataset
    plane: Plane
    axes: tuple[str, str]
    guide: Mixture | None = None  # the fit whose clusters the projection should separate
    turn: tuple[float, float] = TURN

    @cached_property
    def projection(self) -> Projection:
        """The affine map from the fitted columns to plot coordinates."""
        return project(self.dataset, View(self.plane, self.axes, turn=self.turn), self.guide)

    def differs_only_by_turn(self, other: PointCloud) -> bool:
        """Whether both show the same rows in the same way, at any turn of the 3-D view."""
        own, others = ((x.dataset, x.plane, x.axes, x.guide) for x in (self, other))
        return own == others

    @property
    def has_one_column(self) -> bool:
        """Whether there is one column. Points then get random heights within their histogram."""
        return self.dataset.rows.d == 1

    @property
    def titles(self) -> tuple[str, str]:
        """The titles of the x and y axes."""
        names, functions = (*self.projection.titles, "Density"), self.projection.functions
        across, up = (
            f"{name} ({function.name} scale)" if function else name
            for name, function in zip(names, functions, strict=False)
        )
        return across, up

    @cached_property
    def points(self) -> Floats:
        """(2, N): each row's position. A row that lacks a plotted column is NaN, and not drawn."""
        return self.place(self.dataset.rows)

    def place(self, rows: Rows) -> Floats:
        """(2, n): the positions of the dataset's rows, or of others in its units."""
        projection, rng = self.projection, np.random.default_rng(0)
        points = np.empty((2, rows.n))
        if projection.columns:
            for axis, j in enumerate(projection.columns):
                np.multiply(rows.values[:, j], projection.matrix[axis, j], out=points[axis])
        else:
            np.matmul(projection.matrix, self._imputed(rows).T, out=points)
        points[: len(projection.shift)] += projection.shift[:, None]
        if rows.categories:  # or all the rows with the same answers would be one dot
            reach = np.linalg.norm(projection.matrix[:, rows.n_measured :], axis=1, keepdims=True)
            points += _JITTER * reach * rng.standard_normal(points.shape)
        if self.has_one_column:
            edges, heights = self.histogram
            bins = np.clip(np.searchsorted(edges, points[0], side="right") - 1, 0, len(heights) - 1)
            points[1] = heights[bins] * rng.random(rows.n)
        return points

    def _imputed(self, rows: Rows) -> Floats:
        """(N, d): the values, with missing cells filled from the nearest component's mean."""
        if not rows.has_missing:
            return rows.values
        centres = rows.means[None] if self.guide is None else self.guide.means
        return np.where(np.isnan(rows.values), centres[nearest_centres(rows, centres)], rows.values)

    def _histogram(self, xs: Floats) -> tuple[Floats, Floats]:
        inliers = np.delete(xs, self.dataset.isolated)
        low, high = inliers.min(), inliers.max()
        width = (high - low) / np.clip(2.2 * len(inliers) ** 0.4, 8, 120)
        # Rounded values need a whole number of their steps in each bin, or the bars form a comb.
        distinct = np.unique(xs[self.dataset.rows.sample_indices])
        step = np.diff(distinct).min(initial=high - low) or 1.0
        width = step * max(1, round(width / step))
        edges = np.arange(low - step / 2, high + width, width)
        weights = self.dataset.rows.weights
        counts, _ = np.histogram(xs, len(edges) - 1, (edges[0], edges[-1]), weights=weights)
        return edges, counts / (width * self.dataset.rows.total_weight)

    @cached_property
    def histogram(self) -> tuple[Floats, Floats]:
        """For one column: the bins' edges (B + 1,), and their heights (B,) as a density."""
        return self._histogram(self.projection.of_points(self.dataset.rows.values)[:, 0])

    @cached_property
    def extent(self) -> Bounds:
        """The bounds of the data without isolated rows, so that a far outlier cannot squash it."""
        if self.has_one_column:
            edges, heights = self.histogram
            return Bounds(edges[0], edges[-1], 0, 1.25 * heights.max()).grown(MARGIN, 1.02)
        if self.projection.space:  # the same however it is turned
            return Bounds(-1, 1, -1, 1).grown(MARGIN, MARGIN)
        isolated = self.dataset.isolated
        inliers = np.delete(self.points, isolated, axis=1) if len(isolated) else self.points
        return Bounds.around(inliers)

    def view_bounds(self, width: float, height: float, wanted: Bounds | None = None) -> Bounds:
        """The bounds that show all the data, or those wanted, in a frame of this size.

        Where the plot's distances are those that K-means sees, circles are drawn as circles.
        """
        extent, bounds = self.extent, wanted or self.extent
        squarish = 0.2 < extent.width / extent.height < 5  # or else the data would be a thin strip
        comparable = self.projection.space or (squarish and not self.dataset.settings.standardize)
        return (
            bounds.with_aspect(width, height) if comparable and not self.has_one_column else bounds
        )

    def row_at(self, viewport: Viewport, pixel: Floats, points: Floats | None = None) -> int | None:
        """The index of the row nearest to a pixel (2,), or None if no row is close.

        Given `points` (2, n), the positions of only some rows, it is an index into those.
        """
        points = self.points if points is None else points
        (x, y), reach = viewport.to_plot(pixel), np.abs(_PICK_RADIUS / viewport.scale)
        near = _within(points, Bounds(x - reach[0], x + reach[0], y - reach[1], y + reach[1]))
        if not len(near):
            return None
        xs, ys = points.take(near, axis=1)
        return int(near[(((xs - x) / reach[0]) ** 2 + ((ys - y) / reach[1]) ** 2).argmin()])

    def rows_near(self, viewport: Viewport, path: Floats, radius: float) -> Integers:
        """The indices of the rows within `radius` of a path (M, 2), both in pixels."""
        corners = viewport.to_plot(np.array([path.min(axis=0) - radius, path.max(axis=0) + radius]))
        near = _within(self.points, Bounds(*np.sort(corners, axis=0).T.ravel()))
        pixels, hit = viewport.to_pixels(self.points[:, near].T), np.zeros(len(near), bool)
        for start, end in zip(path, [*path[1:], path[-1]], strict=True):
            hit |= distances_to_segments(pixels, start, end) <= radius
        return near[hit]

    def rows_in(self, outline: Floats) -> Flags:
        """(N,): whether each row lies inside a closed outline (M, 2), by the even-odd rule."""
        (left, bottom), (right, top) = outline.min(axis=0), outline.max(axis=0)
        near = _within(self.points, Bounds(left, right, bottom, top))
        near = near[np.argsort(self.points[1, near])]
        xs, ys = self.points[:, near]
        inside = np.zeros(len(near), bool)
        for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
            band = slice(*np.searchsorted(ys, sorted((y0, y1))))
            if y0 != y1:
                inside[band] ^= xs[band] < x0 + (ys[band] - y0) * ((x1 - x0) / (y1 - y0))
        chosen = np.zeros(self.dataset.rows.n, bool)
        chosen[near[inside]] = True
        return chosen


def _within(points: Floats, box: Bounds) -> Integers:
    xs, ys = points
    band = np.flatnonzero((xs >= box.left) & (xs <= box.right))
    heights = ys[band]
    return band.compress((heights >= box.bottom) & (heights <= box.top))


@dataclass(frozen=True, eq=False)
class NewPoints:
    """Where another table's rows lie in the plot. Computed on first use, off the GUI thread."""

    cloud: PointCloud
    new: NewRows

    @cached_property
    def points(self) -> Floats:
        """(2, n)."""
        return self.cloud.place(self.new.rows)[:, : len(self.labels)].copy()

    @cached_property
    def labels(self) -> Integers:
        """(n,): each row's cluster, largest first, or -1 for noise."""
        return self.new.labels

    @cached_property
    def atypical(self) -> Floats:
        """(2, m): the positions of the atypical rows."""
        return self.points[:, self.new.atypical]
