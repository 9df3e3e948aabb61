"""Quick estimates of the factors in some rows, by iterated principal axes."""

import math
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.families import most_factors

MANY_COLUMNS = 20  # from which the default fit looks for factors; with fewer, matrices are cheap

_MOST_FACTORS = 20  # each adds to the cost of every pass
_FEW = 0.4  # factors for each column; more could describe nearly any correlations
_ROWS_PER_FACTOR = 5
_MOST_ROWS = 2000  # from which factors are estimated; they only start EM, and count the factors
_SPARE_AXES = 3  # subspace iteration finds the leading axes sooner if it carries a few more
_ROUNDS = 2  # of re-estimating the unique variances
_LEAST_UNIQUE = 1e-6  # of a column's variance, so that one which others determine can be divided by
_LEAST_UNEXPLAINED = 0.05  # of a column that has a factor to itself; bounds a correction
_MARGIN = 1.1  # over the edge of the noise, which is exact only for very large tables
_LEAST_LOADING = 0.01  # squared, over the unique variance; EM could never raise one from 0


class Factors(NamedTuple):
    """The leading principal axes of some rows, once each column is divided by its unique spread."""

    unique: Floats  # (d,) the variances that the factors leave
    axes: Floats  # (q, d) orthonormal
    variances: Floats  # (q,) along the axes, largest first; noise alone gives about 1
    n_clear: int  # how many of them stand clear of the noise
    n_rows: int

    @property
    def loadings(self) -> Floats:
        """(q, d): the likeliest, given the unique variances."""
        lengths = np.sqrt(np.maximum(self.variances - 1, _LEAST_LOADING))
        return np.asarray(lengths[:, None] * self.axes * np.sqrt(self.unique))

    @property
    def leave_only_noise(self) -> bool:
        """Whether the clear factors are few, and account for every correlation."""
        return self.n_clear < min(len(self.axes), _FEW * len(self.unique))

    @property
    def n_by_bic(self) -> int:
        """How many factors gain more likelihood than BIC charges for their loadings."""
        variances = np.maximum(self.variances, 1)
        gains = self.n_rows * (variances - 1 - np.log(variances))
        parameters = len(self.unique) - np.arange(len(variances))
        return int(np.count_nonzero(gains > parameters * math.log(self.n_rows)))


def leading_factors(rows: Rows) -> Factors:
    """Those of the measurements about their means, which include the differences between groups."""
    most = min(_MOST_FACTORS, most_factors(rows.n_measured), rows.n // _ROWS_PER_FACTOR)
    return factors_within(rows, np.zeros(rows.n, int), rows.means[None], max(most, 1), rows.floors)


def factors_within(rows: Rows, labels: Integers, means: Floats, q: int, floors: Floats) -> Factors:
    """q factors of the rows' offsets from the means (K, D) of their labels (N,).

    A missing cell has no offset, and a row whose label has no mean is left out.
    """
    index = np.flatnonzero((labels >= 0) & (labels < len(means)) & (rows.weights_of() > 0))
    index, d = index[:: max(-(-len(index) // _MOST_ROWS), 1)], rows.n_measured
    offsets = rows.values[index, :d] - means[labels[index], :d]
    offsets *= np.sqrt(rows.weights_of(index) / rows.weights_of(index).sum())[:, None]
    if rows.has_missing:
        np.nan_to_num(offsets, copy=False)
    least = _LEAST_UNIQUE * rows.scales[:d] ** 2
    return _factors(offsets, q, np.maximum(floors[:d], least) if len(floors) else least)


def _factors(offsets: Floats, q: int, floors: Floats) -> Factors:
    """From rows (n, d) whose outer products add up to a covariance."""
    (n, d), totals = offsets.shape, np.einsum("nj,nj->j", offsets, offsets)
    unique = most = np.maximum(totals, floors)
    guess = _random_sums(offsets, min(q + _SPARE_AXES, d))
    for remaining in range(_ROUNDS, -1, -1):
        spreads = np.sqrt(unique)
        axes, variances, guess = _subspace_step(offsets, guess, spreads)
        clear = _count_clear(variances[:q], float((totals / unique).sum()), n, d)
        if remaining:
            # What the clear factors leave of each column, allowing for its leverage on them. At
            # first that counts twice, as in leave-one-out, so that no column passes for a factor.
            squares = axes[:clear] ** 2
            crossed = (axes * guess)[:clear].sum(axis=0) * spreads
            left = totals - 2 * crossed + variances[:clear] @ squares * unique
            unexplained = np.maximum(1 - squares.sum(axis=0), _LEAST_UNEXPLAINED)
            unique = np.clip(left / unexplained ** min(remaining, 2), floors, most)
    return Factors(unique, axes[:q], variances[:q], clear, n)


def principal_axes(points: Floats, count: int) -> Floats:
    """(count, d): roughly the leading axes of points (n, d) through the origin."""
    guess, spreads = _random_sums(points, count), np.ones(points.shape[1])
    for _ in range(_ROUNDS + 1):
        axes, _, guess = _subspace_step(points, guess, spreads)
    return axes


def _random_sums(points: Floats, count: int) -> Floats:
    """(count, d): a first guess at the axes, which does not depend on the order of the columns."""
    return np.random.default_rng(0).standard_normal((count, len(points))) @ points


def _subspace_step(points: Floats, guess: Floats, spreads: Floats) -> tuple[Floats, Floats, Floats]:
    """A step of subspace iteration (Halko, Martinsson and Tropp, 2011) on points over spreads (d,).

    Gives the best axes within a guess (m, d), the sums of squares along them, and a better guess.
    """
    basis = np.linalg.qr((guess / spreads).T)[0].T
    scores = (basis / spreads) @ points.T
    squares, rotation = np.linalg.eigh(scores @ scores.T)
    rotation = rotation.T[::-1]
    return rotation @ basis, np.maximum(squares[::-1], 0), (rotation @ scores) @ points


def _count_clear(variances: Floats, total: float, n: int, d: int) -> int:
    """How many of the leading variances exceed what noise reaches (Marchenko and Pastur, 1967)."""
    taken = np.arange(len(variances))
    noise = (total - np.cumsum(variances) + variances) / (d - taken)
    edges = _MARGIN * noise * (1 + np.sqrt((d - taken) / np.maximum(n - 1 - taken, 1))) ** 2
    return int(np.max(taken[variances > edges], initial=-1)) + 1
