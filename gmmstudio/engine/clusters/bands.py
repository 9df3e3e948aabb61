"""Finds the components that continue one another along a band, a ring or a shell.

Two thin components that meet at an angle show a valley along any straight line. So here rows are
linked to their neighbours, and the links that cross from one component to the next are compared
with those that cross each one's own middle (Karypis, Han and Kumar, 1999).
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components
lazy from scipy.spatial import cKDTree

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.agreement import contingency
from gmmstudio.engine.clusters.sample import Sample

_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 6, 24  # more steady the counts, but reach across gaps
_ROWS_PER_NEIGHBOUR = 2  # of a typical component, so that a neighbourhood lies well within one
_BELL = 3.0  # the kurtosis of a Gaussian
_FLAT = 2.5  # kurtosis: about halfway from a uniform's 1.8 to a Gaussian's 3
_ELONGATED = 1.8  # the ratio of the longest axis to the shortest
_END = 1.0  # standard deviations along a band, beyond which lie the outer two fifths of it
_LEAST_POINTS = 100  # fewer rows cannot show a shape
_LEAST_ROWS = 6  # from which a kurtosis says anything
_LEAST_PIECE = 0.25  # of a component; a chance gap may cut one into halves or thirds
_LEAST_IN_BANDS = 0.35  # of the rows; any fewer are in components that are flat by chance


@dataclass(frozen=True, eq=False)
class Links:
    """Counts of the pairs of rows that are among each other's nearest neighbours."""

    across: Floats  # (K, K) from one component to another
    within: Floats  # (K,) across the middle of each
    from_ends: Floats  # (K, K) those of `across` that leave from the end of a long, flat component


def count_links(sample: Sample, scales: Floats) -> Links | None:
    """Link the rows, in columns with these scales (d,). None if they do not form bands."""
    k, labels, mixture = sample.mixture.k, sample.labels, sample.mixture
    points = sample.points / scales
    variances, axes = np.linalg.eigh(mixture.covariances / np.outer(scales, scales))
    along, kurtoses = np.vecdot(points, axes[labels, :, -1]), np.full(k, _BELL)
    for i in np.unique(labels):  # by its own rows, since a family may make a component too long
        own = along[labels == i] - along[labels == i].mean()
        along[labels == i] = own = own / (own.std() or 1)
        kurtoses[i] = np.mean(own**4) if len(own) >= _LEAST_ROWS else _BELL
    elongated = variances[:, -1] > _ELONGATED**2 * variances[:, 0]
    if (
        len(points) < _LEAST_POINTS
        or mixture.weights @ (elongated & (kurtoses < _FLAT)) < _LEAST_IN_BANDS
    ):
        return None
    wanted = len(points) // (k * _ROWS_PER_NEIGHBOUR)
    count = min(max(wanted, _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)
    distances, nearest = cKDTree(points).query(points, count + 1)
    a, rank = np.nonzero(distances <= distances[nearest, -1])
    b = nearest[a, rank]
    same = labels[a] == labels[b]
    strays = _strays(a[same], b[same], labels)
    leaving = ~(same | strays[a] | strays[b])
    at_end = (elongated & (kurtoses < _BELL))[labels] & (np.abs(along) > _END)
    across, from_ends = (
        contingency(labels[a[chosen]], labels[b[chosen]], (k, k))
        for chosen in (leaving, leaving & (at_end[a] | at_end[b]))
    )
    crossing = same & (along[a] < 0) & (along[b] >= 0)
    within = np.bincount(labels[a[crossing]], minlength=k).astype(float)
    return Links(across, within, from_ends)


def _strays(a: Integers, b: Integers, labels: Integers) -> Flags:
    """(n,): the rows that no chain of links a–b ties to the bulk of their own component.

    A component that reaches over a gap for a few rows must not bridge it.
    """
    graph = csr_array((np.ones(len(a)), (a, b)), (len(labels),) * 2)
    pieces = connected_components(graph, directed=False)[1]
    return np.asarray(np.bincount(pieces)[pieces] < _LEAST_PIECE * np.bincount(labels)[labels])
