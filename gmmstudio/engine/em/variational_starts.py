"""The moments from which variational Bayes makes its first posterior, by scikit-learn's names."""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.moments import Moments
from gmmstudio.engine.em.starts import seed_centres
from gmmstudio.engine.kmeans.lloyd import kmeans_plus_plus, nearest_centres
from gmmstudio.options.fit_options import Seeding


def _kmeans(rows: Rows, k: int, random: RandomState, upright: bool) -> Moments:
    centres = seed_centres(rows, k, Seeding.KMEANS, np.random.default_rng(random))
    return Moments.of_partition(rows, nearest_centres(rows, centres), centres, upright)


def _seeds(rows: Rows, k: int, random: RandomState, upright: bool) -> Moments:
    return _one_row_each(kmeans_plus_plus(rows, k, np.random.default_rng(random)), upright)


def _random_rows(rows: Rows, k: int, random: RandomState, upright: bool) -> Moments:
    chosen = random.choice(np.flatnonzero(rows.weights_of()), k, replace=False)
    return _one_row_each(rows.means + _offsets(rows, chosen), upright)


def _random_responsibilities(rows: Rows, k: int, random: RandomState, upright: bool) -> Moments:
    counts, first, second = np.zeros(k), np.zeros((k, rows.d)), _no_scatter(k, rows.d, upright)
    for block in rows.blocks():
        offsets = _offsets(rows, block)
        shares = random.uniform(size=(len(offsets), k))
        shares *= (rows.weights_of(block) / shares.sum(axis=1))[:, None]
        counts += shares.sum(axis=0)
        first += shares.T @ offsets
        if upright:
            second += shares.T @ offsets**2
        else:
            second += [(offsets.T * share) @ offsets for share in shares.T]
    return Moments(np.tile(rows.means, (k, 1)), counts, first, second)


def _offsets(rows: Rows, index: Integers | slice) -> Floats:
    """Some rows less the columns' means, with 0 for a missing cell."""
    return np.nan_to_num(rows.values[index] - rows.means)


def _one_row_each(centres: Floats, upright: bool) -> Moments:
    k, d = centres.shape
    return Moments(centres, np.ones(k), np.zeros((k, d)), _no_scatter(k, d, upright))


def _no_scatter(k: int, d: int, upright: bool) -> Floats:
    return np.zeros((k, d) if upright else (k, d, d))


# The two random starts draw as scikit-learn does, so that a seed gives the same start in both.
STARTS: dict[str, Callable[[Rows, int, RandomState, bool], Moments]] = {
    "kmeans": _kmeans,
    "k-means++": _seeds,
    "random": _random_responsibilities,
    "random_from_data": _random_rows,
}
