"""Mixtures that are placed by hand: moving, reshaping, adding and removing components."""

import numpy as np

from gmmstudio.analysis.summaries.projection import Projection
from gmmstudio.arrays import Floats
from gmmstudio.engine.model.factor_analysis import MANY_COLUMNS
from gmmstudio.engine.model.mixture import Mixture


def _unproject(projection: Projection, offset: Floats) -> Floats:
    """The shortest move among all the columns that looks like `offset` in the plot."""
    return np.asarray(np.linalg.pinv(projection.matrix) @ offset[: len(projection.matrix)])


def moved(mixture: Mixture, k: int, projection: Projection, offset: Floats) -> Mixture:
    """Move component k's mean by an offset (2,) in the plot."""
    means = mixture.means.copy()
    means[k] += _unproject(projection, offset)
    return mixture.with_components(mixture.weights, means, mixture.spreads)


def reshaped(mixture: Mixture, k: int, projection: Projection, transform: Floats) -> Mixture:
    """Apply a linear map of the plot (2, 2) to one component, about its mean."""
    matrix = projection.matrix
    whole = np.eye(mixture.d) + np.linalg.pinv(matrix) @ (transform - np.eye(2)) @ matrix
    covariances = mixture.covariances.copy()
    changed = whole @ covariances[k] @ whole.T
    covariances[k] = (changed + changed.T) / 2
    return mixture.with_components(mixture.weights, mixture.means, covariances)


def reweighted(mixture: Mixture, weights: Floats) -> Mixture:
    """The same components, with weights in proportion to these (K,)."""
    return mixture.with_components(weights, mixture.means, mixture.spreads)


def with_component(mixture: Mixture, projection: Projection, point: Floats) -> Mixture:
    """One more component at a point of the plot: diagonal, small, and of average weight.

    With many columns a small one would win no rows, so it has the nearest one's covariance.
    """
    projected = projection.of_points(mixture.means)
    offsets = point[: projected.shape[1]] - projected
    nearest = int(np.square(offsets / np.abs(projection.matrix).sum(axis=1)).sum(axis=1).argmin())
    mean = mixture.means[nearest] + _unproject(projection, offsets[nearest])
    if mixture.n_measured >= MANY_COLUMNS:
        spreads = mixture.spreads[np.append(np.arange(mixture.k), nearest)]
    else:
        variances = mixture.weights @ mixture.variances
        spreads = np.vstack([mixture.covariances, np.diag(variances / 3)[None]])
    return mixture.with_components(
        np.append(mixture.weights, mixture.weights.mean()),
        np.vstack([mixture.means, mean]),
        spreads,
    )


def without_component(mixture: Mixture, k: int) -> Mixture:
    """Remove component k, and share its weight among the others in proportion."""
    kept = mixture.reordered(np.delete(np.arange(mixture.k), k))
    return reweighted(kept, kept.weights)
