"""Finds the cluster that a pile of one value belongs to, such as zeros or readings at a limit.

A gap may lie between a pile and the other values of its column, so the other columns decide.
"""

from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Flags
from gmmstudio.engine.clusters.sample import Sample
from gmmstudio.engine.clusters.valley import valley_between
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.split_merge import separations

_MOSTLY = 0.6  # of a cluster's rows on one value; the nearest other values may share its component
_LEAST_ROWS = 5  # fewer could be equal by chance
_SPAN = 1.5  # of a pile's standard deviations, within which lie the clusters that it spans
_LEAST_GROUP = 0.05  # of the rows; a larger pile, with no other column to go by, is a group


def pile_to_join(sample: Sample, grouping: Grouping) -> tuple[int, int] | None:
    """A component each of two clusters that only a pile sets apart, if there are any such."""
    members, clusters = grouping.members, grouping.pooled(sample.mixture)
    labels = grouping.labels_of(sample.labels)
    piled = np.array([_piled_columns(sample, labels == c) for c in range(clusters.k)])
    for c in clusters.by_size[::-1]:
        hosts = np.flatnonzero(~piled[:, piled[c]].all(axis=1))
        if not len(hosts):
            continue
        others = np.flatnonzero(~piled[c])
        apart = separations(clusters.marginal(others) if len(others) else clusters)[c, hosts]
        # A wide pile spans several clusters, and then its own column breaks the tie.
        spanned = hosts[apart <= max(_SPAN, apart.min())]
        host = spanned[separations(clusters)[spanned, c].argmin()]
        if len(others):
            marginal = replace(
                sample,
                mixture=sample.mixture.marginal(others),
                points=sample.points[:, others],
                ties=sample.ties[others],
            )
            belongs = not valley_between(marginal, members[c], members[host]).divides
        else:
            belongs = clusters.weights[c] < _LEAST_GROUP
        if belongs:
            first, second = sorted((members[c][0], members[host][0]))
            return first, second
    return None


def _piled_columns(sample: Sample, own: Flags) -> Flags:
    """(d,): the continuous columns in which most of these rows have one value."""
    points = sample.points[own]
    if len(points) < _LEAST_ROWS:
        return np.zeros(sample.mixture.d, bool)
    return sample.continuous & (np.mean(points == np.median(points, axis=0), axis=0) > _MOSTLY)
