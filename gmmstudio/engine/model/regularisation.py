"""Variance floors that keep components from fitting tied values, or the accidents of few rows.

A floor constrains the likelihood and does not change it (Hathaway, 1985), so regularised models
can still be compared by BIC.
"""

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.factor_analysis import MANY_COLUMNS, leading_factors

# The smallest eigenvalues of a sample covariance are too small, the more so with many columns for
# the rows. The floor is this share of each column's variance, times d³/N up to a limit.
_SHARE_PER_COLUMN, _MOST_SHARE = 0.01, 0.1
_MOST_OF_NOISE = 0.5  # of the variance that factors leave, which no group can be much narrower than
_NARROW_COLUMNS = 8  # beyond this many, the floor grows only as d²/N, as the parameters do
_TIED_SHARE, _TIED_ROWS = 0.01, 5  # the least that one value must hold to attract a component
_ISOLATED = 1 / 3  # of the way to the other rows; a shorter gap is only the thinning of a tail
_MOST_TIED = 12  # values of a column that are looked at, the commonest first; bounds the time
_CENTRAL_80 = 2.563  # the width of the central 80% of a Gaussian, in standard deviations


def regularising_floors(rows: Rows) -> Floats:
    """(d,): the least variance that a component should have along each column."""
    n, d = max(rows.n, rows.total_weight), rows.n_measured
    share = _SHARE_PER_COLUMN * min(d, _NARROW_COLUMNS) * d**2 / n
    floors = min(share, _MOST_SHARE) * _spreads(rows) ** 2
    # Strong factors must not raise the floors over the groups that lie beneath them.
    if d >= MANY_COLUMNS and (found := leading_factors(rows)).leave_only_noise:
        floors[:d] = np.minimum(floors[:d], _MOST_OF_NOISE * found.unique)
    return np.maximum(floors, tie_variances(rows))


def _spreads(rows: Rows) -> Floats:
    """(d,): standard deviations, but not as outliers or a small distant cluster inflate them."""
    spreads = rows.scales.copy()
    for j, (levels, counts) in enumerate(rows.levels):
        if len(levels):
            low, high = levels[np.searchsorted(np.cumsum(counts) / counts.sum(), [0.1, 0.9])]
            spreads[j] = min(spreads[j], (high - low) / _CENTRAL_80)
    return spreads


def tie_variances(rows: Rows) -> Floats:
    """(d,): the variance that would smooth each column's tied values into their neighbours.

    On a rating scale that is half a step, squared: so wide a Gaussian gains nothing by sitting on
    one value. A pile of zeros, or of values at a limit, needs more the larger it is.
    """
    reaches = np.array([_reach_of_ties(*column) for column in rows.levels])
    return np.asarray(np.minimum(reaches / 2, rows.scales) ** 2)


def _reach_of_ties(levels: Floats, counts: Integers) -> float:
    """How far from a much-repeated value one must go to meet half as many other rows.

    A wide, empty gap around the value does not count. Bridging it would blur the other groups.
    """
    if len(levels) < 2 or counts.max() < (least := max(_TIED_ROWS, _TIED_SHARE * counts.sum())):
        return 0.0
    reach, step = 0.0, np.median(np.diff(levels))
    for i in np.argsort(-counts, kind="stable")[:_MOST_TIED]:
        if counts[i] >= least:
            distances = np.abs(levels - levels[i])
            nearest = np.argsort(distances, kind="stable")[1:]
            met = np.cumsum(counts[nearest])
            enough = nearest[np.searchsorted(met, min(counts[i], met[-1]) / 2)]
            gap = max(distances[nearest[0]] - step, 0)
            reach = max(reach, distances[enough] - gap * (gap > _ISOLATED * distances[enough]))
    return reach
