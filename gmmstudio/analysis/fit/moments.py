"""Each cluster's mean, covariance and quantiles in the file's units, from its rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows

_NEGLIGIBLE = 1e-30  # of a cluster's greatest share of a row; less is lost to rounding


def observed_moments(dataset: Dataset, mixture: Mixture, grouping: Grouping) -> Mixture:
    """The clusters of a scaled mixture, as its rows describe them when weighted by probability.

    A pair of columns counts in the rows that have both.
    """
    rows, transform, pooled = dataset.rows, dataset.transform, grouping.pooled(mixture)
    origins = transform.to_file(pooled.means)  # near the means, so that squares lose no digits

    # Without gaps, every pair of columns has the same rows, and one column can stand for the rest.
    pairs = rows.d if rows.has_missing else 1
    weights, firsts = np.zeros((2, pooled.k, rows.d, pairs))
    seconds = np.zeros((pooled.k, rows.d, rows.d))
    for block in rows.blocks():
        scores = score_rows(mixture, rows.take(block), True, grouping)
        values = transform.to_file(rows.values[block])
        for c, shares in enumerate(scores.probabilities.T[: pooled.k] * rows.weights_of(block)):
            own = np.flatnonzero(shares > _NEGLIGIBLE * shares.max())
            offsets, roots = values[own] - origins[c], np.sqrt(shares[own, None])
            seen = ~np.isnan(offsets) * roots
            offsets = np.where(seen > 0, offsets, 0) * roots
            weights[c] += seen.T @ seen[:, :pairs]
            firsts[c] += offsets.T @ seen[:, :pairs]
            seconds[c] += offsets.T @ offsets
    weights += np.finfo(float).tiny
    shifts = np.broadcast_to(firsts / weights, seconds.shape)
    seconds /= weights
    for c in range(pooled.k):
        seconds[c] -= shifts[c] * shifts[c].T
    return replace(
        pooled,
        means=origins + np.diagonal(shifts, axis1=1, axis2=2),
        spreads=seconds,
        box=None if pooled.box is None else transform.to_file(pooled.box),
        dof=math.inf,
    )


def memberships(mixture: Mixture, grouping: Grouping, rows: Rows, weights: Floats) -> Floats:
    """(C, N): each row's weight (N,), shared among the clusters by its probabilities."""
    probabilities = score_rows(mixture, rows, True, grouping).probabilities
    return np.asarray(probabilities.T[: grouping.n_clusters] * weights)


class SortedColumn:
    """A column (N,) that is sorted once, to give quantiles under many sets of weights."""

    def __init__(self, values: Floats) -> None:
        self._order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        self._values = values[self._order]

    def quantiles(self, weights: Floats, shares: Sequence[float]) -> Floats:
        """(C, Q): the values under which lie these shares of each of the weights (C, N)."""
        cumulative = np.cumsum(weights.take(self._order, axis=1), axis=1)
        places = [np.searchsorted(each, np.multiply(shares, each[-1])) for each in cumulative]
        return np.asarray(self._values[np.array(places)])
