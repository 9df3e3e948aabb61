"""Finds the rows that lie far from the others."""

import math

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
lazy from gmmstudio.engine.kernels import compiled

_TAIL = 0.03  # cut from each end of a column to leave its bulk, which rarer outliers cannot stretch
_LEAST_ROWS = 10  # with fewer, the bulk is too uncertain to call any row far from it
_CLUSTER_SHARE = 0.005  # a distant group of this share of the rows is a cluster, not outliers
_MOST_CANDIDATES = 5000  # bounds the time of the neighbour search; the farthest rows come first
_RADIUS = 0.53  # in spans for each column: 2 standard deviations, as a Gaussian's span is 3.76
_NEIGHBOURS = 5  # more would steady the distance, but make small clusters look sparse
_SPARSE = 3.0  # times the median distance; low, since this only gives a search one more start
_MOST_REFERENCE_ROWS = 1000  # neighbours are sought among this many, to bound the time


@np.errstate(over="ignore")  # a row may be so far out that it is infinitely far
def isolated_rows(rows: Rows) -> Integers:
    """The indices of rows far outside the bulk of some column, and too few to form a cluster.

    A span is the width of a column's bulk, and far means over one span beyond it. Distances are in
    spans, so units do not matter.
    """
    if rows.n < _LEAST_ROWS or not rows.n_measured:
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

    outer = np.flatnonzero(excess > 0.5)  # the rows that may be neighbours of the far ones
    outer = outer[np.argsort(-excess[outer])[: 2 * _MOST_CANDIDATES]]

    def scaled(index: Integers) -> Floats:
        return np.nan_to_num((rows.values[index] - rows.means) / spans)

    # Two outliers may lie together by chance, but five are a cluster in a table of any size.
    group_size = min(max(math.ceil(_CLUSTER_SHARE * rows.n), 3), 5)
    distances = _neighbour_distances(scaled(far), scaled(outer), group_size)
    return np.sort(far[distances > _RADIUS * math.sqrt(max(rows.d, 2))])


def sparse_rows(standardised: Rows) -> Integers:
    """The indices of rows with unusually distant neighbours. Many may not be outliers."""
    points = np.nan_to_num(standardised.values)
    reference = points[:: -(-len(points) // _MOST_REFERENCE_ROWS)]
    distances = _neighbour_distances(points, reference, _NEIGHBOURS + 1)
    usual = np.median(distances) or np.inf
    return np.flatnonzero(distances > _SPARSE * usual)


def _neighbour_distances(points: Floats, others: Floats, rank: int) -> Floats:
    """With copies in the one layout that the kernel is compiled for."""
    return compiled.neighbour_distances(
        np.array(points, order="C"), np.array(others, order="C"), rank
    )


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
    return rows.with_weights(weights)
