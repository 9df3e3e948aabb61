"""Finds the rows that lie far from the others."""

import math

import numpy as np
lazy from scipy.spatial import cKDTree

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows

_TAIL = 0.03
_LEAST_ROWS = 10
_CLUSTER_SHARE = 0.005
_MOST_CANDIDATES = 5000
_REACH = 0.53  # in spans for each column: how near a row's company must be
_NEIGHBOURS = 5
_SPARSE = 3.0  # times the usual distance to a neighbour
_MOST_LANDMARKS = 1000


@np.errstate(over="ignore")  # a row may be so far out that it is infinitely far
def isolated_rows(rows: Rows) -> Integers:
    """Rows far outside the bulk of some column that lack the neighbours to form a cluster.

    Distances are in spans of each column's bulk, so units do not matter.
    """
    if rows.n < _LEAST_ROWS:
        return np.zeros(0, int)
    low, high = _bulk(rows)
    spans = np.where(high > low, high - low, np.inf)
    inside = (low - spans <= rows.box[0]) & (rows.box[1] <= high + spans)
    if inside.all():
        return np.zeros(0, int)
    excess = np.zeros(rows.n)
    for j in np.flatnonzero(~inside):
        column = rows.values[:, j]
        np.fmax(excess, np.fmax(low[j] - column, column - high[j]) / spans[j], out=excess)
    far = np.flatnonzero((excess > 1) & (rows.weights_of() > 0))
    far = far[np.argsort(-excess[far])[:_MOST_CANDIDATES]]
    if not len(far):
        return far

    outer = np.flatnonzero(excess > 0.5)
    outer = outer[np.argsort(-excess[outer])[: 2 * _MOST_CANDIDATES]]

    def placed(index: Integers) -> Floats:
        return np.nan_to_num((rows.values[index] - rows.means) / spans)

    company = min(max(math.ceil(_CLUSTER_SHARE * rows.n), 3), 5)
    distances, _ = cKDTree(placed(outer)).query(placed(far), k=[company])
    return np.sort(far[np.ravel(distances) > _REACH * math.sqrt(max(rows.d, 2))])


def sparse_rows(standardised: Rows) -> Integers:
    """Rows whose neighbours are much farther off than is usual. Many may be sound."""

    points = np.nan_to_num(standardised.values)
    landmarks = points[:: -(-len(points) // _MOST_LANDMARKS)]
    distances = np.ravel(cKDTree(landmarks).query(points, k=[_NEIGHBOURS + 1])[0])
    usual = np.median(distances) or np.inf
    return np.flatnonzero(distances > _SPARSE * usual)


def _bulk(rows: Rows) -> Floats:
    """(2, d): each column's range without its tails."""
    ordered = np.sort(rows.values[rows.sample_indices], axis=0)
    seen = (~np.isnan(ordered)).sum(axis=0)
    trimmed = np.minimum(np.ceil(_TAIL * seen).astype(int), seen // 2)
    return np.take_along_axis(ordered, np.array([trimmed, seen - 1 - trimmed]), axis=0)


def without(rows: Rows, excluded: Integers) -> Rows:
    """The same rows, with the excluded ones weightless."""
    if not len(excluded):
        return rows
    weights = rows.weights_of().copy()
    weights[excluded] = 0
    return Rows(rows.values, weights)
