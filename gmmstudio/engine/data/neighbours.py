"""The graph that links each row to its nearest neighbours, which follows bends and rings."""

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import depth_first_order, minimum_spanning_tree
lazy from scipy.spatial import cKDTree

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows

MOST_COLUMNS = 3  # with more, the nearest rows are too far away to trace a shape

_LEAST_ROWS = 100  # fewer cannot show a shape
_PILE = 0.25  # of the rows on one value, which would pass for a thin band
_NEIGHBOURS = 8  # with fewer, chance gaps break a curve into many pieces


def has_shapes(rows: Rows) -> bool:
    """Whether nearest neighbours can trace shapes in these rows: a few continuous columns."""
    smooth = rows.continuous & (rows.mode_shares < _PILE)
    traceable = 1 < rows.d <= MOST_COLUMNS and rows.n >= _LEAST_ROWS and bool(smooth.all())
    return traceable and rows.known is None  # a known class is one component, which cannot bend


class Stretches:
    """Cuts the minimum spanning tree of some points into stretches, which then span no gap."""

    def __init__(self, points: Floats) -> None:
        n = len(points)
        distances, nearest = cKDTree(points).query(points, _NEIGHBOURS + 1)
        # A chain of very long links joins any separate pieces. A length of 0 would be no link.
        starts = np.append(np.repeat(np.arange(n), _NEIGHBOURS + 1), np.arange(n - 1))
        ends = np.append(nearest, np.arange(1, n))
        lengths = np.append(distances + 1e-12, np.full(n - 1, n * (distances.max() + 1)))
        tree = minimum_spanning_tree(csr_array((lengths, (starts, ends)), (n, n)))
        self._order, parents = depth_first_order(tree, 0, directed=False)
        # From here on, points are in that order, where each is followed by its descendants.
        self._lengths = np.append(0, (tree + tree.T)[self._order[1:], parents[self._order[1:]]])
        sizes = np.ones(n, int)
        for point in self._order[:0:-1]:
            sizes[parents[point]] += sizes[point]
        self._ends = np.arange(n) + sizes[self._order]

    def labels(self, k: int) -> Integers:
        """(N,): K stretches. Each cut is where length × points on the lesser side is most."""
        labels, scores = np.zeros(len(self._order), int), np.zeros(len(self._order))
        changed = [0]
        for new in range(1, k):
            for label in changed:
                own = labels == label
                before = np.append(0, np.cumsum(own))
                below = before[self._ends] - before[:-1]
                lesser = np.minimum(below, before[-1] - below)
                scores[own] = (self._lengths * lesser * (lesser >= _NEIGHBOURS))[own]
            cut = int(scores.argmax())
            changed, subtree = [labels[cut], new], labels[cut : self._ends[cut]]
            subtree[subtree == changed[0]] = new
        return labels[np.argsort(self._order)]
