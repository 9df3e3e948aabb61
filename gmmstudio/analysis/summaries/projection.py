"""The plane on which data with many columns is shown."""

from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Floats
from gmmstudio.engine.model.covariances import (
    Covariances,
    Factored,
    as_matrices,
    pooled,
    projected,
    solve,
)
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.options.view import Plane, View
from gmmstudio.words import shortened

_FEWEST_FOR_ROW_SPACE = 20  # rows; fewer might not span the axes that are wanted


@dataclass(frozen=True, eq=False)
class Space:
    """The three axes of the 3-D view, on which most of the data lies within 1 of the origin."""

    axes: Floats  # (3, d)
    titles: tuple[str, ...]
    rotation: Floats  # (3, 3): from those axes to rightward, upward and towards the viewer

    @property
    def matrix(self) -> Floats:
        """(3, d): from scaled rows to rightward, upward and towards the viewer."""
        return self.rotation @ self.axes


@dataclass(frozen=True, eq=False)
class Projection:
    """Takes scaled rows to the plot's coordinates: one axis for one column, else two."""

    matrix: Floats  # (axes, d)
    shift: Floats  # (axes,)
    titles: tuple[str, ...]
    columns: tuple[int, ...] = ()  # the columns that the axes are, if they are columns
    functions: tuple[Function, ...] = (Function(), Function())  # of those columns, for x and y
    space: Space | None = None  # in the 3-D view

    def of_points(self, points: Floats) -> Floats:
        """The plot's coordinates (N, axes) of scaled points (N, d)."""
        return np.asarray(points @ self.matrix.T + self.shift)

    def to_scaled(self, points: Floats) -> Floats:
        """The inverse of `of_points` for points (N, 2), where every fitted column is an axis."""
        return np.asarray(
            (points[:, : len(self.shift)] - self.shift) @ np.linalg.inv(self.matrix).T
        )

    def to_file(self, points: Floats) -> Floats:
        """Points of the plot (N, 2) in the file's units, where an axis is a transformed column."""
        return np.column_stack(
            [f.inverse(x) for f, x in zip(self.functions, points.T, strict=True)]
        )

    def of_mixture(self, mixture: Mixture) -> Mixture:
        """The marginal. A linear image of a Gaussian or a t is another, so this is exact."""
        covariances = projected(mixture.joint, self.matrix)
        weights = mixture.weights / mixture.weights.sum()
        return Mixture(weights, self.of_points(mixture.means), covariances, dof=mixture.dof)


def axis_columns(columns: tuple[str, ...], view: View) -> tuple[str, ...]:
    """The two columns to plot: those that the view names, or else the first."""
    chosen = [name for name in view.axes if name in columns]
    return tuple(dict.fromkeys([*chosen, *columns]))[:2]


def project(dataset: Dataset, view: View, guide: Mixture | None) -> Projection:
    """The projection that a view asks for. A separating plane parts the clusters of `guide`."""
    rows, transform = dataset.rows, dataset.transform
    if rows.d <= 2 or view.plane is Plane.COLUMNS:
        names = axis_columns(dataset.features, view)
        index = [dataset.features.index(name) for name in names]
        matrix = np.diag(transform.scales)[index]
        functions = (*(transform.functions.get(j, Function()) for j in index), Function())[:2]
        return Projection(matrix, transform.shifts[index], names, tuple(index), functions)

    sample = rows.values[np.setdiff1d(rows.sample_indices, dataset.isolated)]
    sample = np.where(np.isnan(sample), rows.means, sample)
    mean = sample.mean(axis=0)
    offsets = (sample - mean) / np.sqrt(len(sample) - 1)  # whose products sum to the covariance
    variances = np.einsum("nj,nj->j", offsets, offsets)
    if view.plane is Plane.SPACE:
        space = _space(dataset, sample - mean, offsets, view.turn)
        matrix = space.matrix[:2]
        return Projection(matrix, -matrix @ mean, ("", ""), space=space)
    if view.plane is Plane.SEPARATING and guide is not None and guide.k > 1:
        matrix, kinds = _separating(guide, offsets), ["Separation 1", "Separation 2"]
    else:
        matrix, kinds = _principal(offsets, 2)
    loadings = matrix * np.sqrt(variances)
    heaviest = np.abs(loadings).argmax(axis=1)
    matrix = matrix * np.sign(loadings[[0, 1], heaviest])[:, None]
    titles = (
        f"{kind}, led by {shortened(dataset.features[j], 22)}"
        for kind, j in zip(kinds, heaviest, strict=True)
    )
    return Projection(matrix, -matrix @ mean, tuple(titles))


def _space(dataset: Dataset, centred: Floats, offsets: Floats, turn: tuple[float, float]) -> Space:
    """Three columns as they are or, of more, the first three principal components."""
    if dataset.rows.d == 3:
        axes = np.diag(1 / dataset.rows.scales)
        titles = [shortened(name, 22) for name in dataset.features]
    else:
        axes, titles = _principal(offsets, 3)
    reach = np.quantile(np.linalg.norm(centred @ axes.T, axis=1), 0.995)
    (cos_a, cos_b), (sin_a, sin_b) = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    about_upright = np.array([[cos_a, 0, sin_a], [0, 1, 0], [-sin_a, 0, cos_a]])
    tilt = np.array([[1, 0, 0], [0, cos_b, -sin_b], [0, sin_b, cos_b]])
    return Space(axes / (reach or 1), tuple(titles), tilt @ about_upright)


def _principal(offsets: Floats, count: int) -> tuple[Floats, list[str]]:
    """The first principal axes (count, d) of centred rows (n, d), and their titles."""
    axes = _leading_axes(offsets, Factored.upright(np.ones((1, offsets.shape[1]))), count)
    shares = np.square(offsets @ axes.T).sum(axis=0) / np.vdot(offsets, offsets)
    return axes, [f"PC {i} ({share:.0%})" for i, share in enumerate(shares, 1)]


def _separating(mixture: Mixture, offsets: Floats) -> Floats:
    """Fisher's directions: the most spread between clusters for the spread within them."""
    weights, means = mixture.weights / mixture.weights.sum(), mixture.means
    every = np.arange(mixture.k)[None]
    within = pooled(mixture.joint, every, weights[None], np.zeros_like(means)[None])
    between = (means - weights @ means) * np.sqrt(weights)[:, None]
    # Two clusters give one direction. A little of the total spread picks the second.
    return _leading_axes(np.vstack([between, 1e-3 * offsets]), within, 2)


def _leading_axes(offsets: Floats, unit: Covariances, count: int) -> Floats:
    """(count, d): where offsets (n, d) are largest, measured against one covariance."""
    n, d = offsets.shape
    if not _FEWEST_FOR_ROW_SPACE <= n < d:
        whitener = np.linalg.inv(np.linalg.cholesky(as_matrices(unit)[0]))
        _, vectors = np.linalg.eigh(whitener @ (offsets.T @ offsets) @ whitener.T)
        return np.asarray(vectors.T[::-1][:count] @ whitener)
    # An n × n matrix has the same eigenvalues as the d × d one, but for zeros.
    solved = solve(unit, offsets.T[None])[0]
    _, vectors = np.linalg.eigh(offsets @ solved)
    axes = vectors.T[::-1][:count] @ solved.T
    lengths = np.sqrt(np.diagonal(projected(unit, axes)[0]))
    return np.asarray(axes / np.where(lengths > 0, lengths, 1)[:, None])
