"""The values of a single column at which the likeliest cluster changes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import standard_cdf
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows, standard_log_density

_POINTS = 1025  # across the range, and again across each component, however narrow it is
_HALVINGS = 40  # of the step between two of those points, which leaves only rounding
_STRIDES = np.geomspace(2**-20, 1, 21)  # shares of the way to a limit, each twice the last
_SIMILAR_HALVINGS = 8  # which give a cut-off's shift to within 0.2%


class CutOff(NamedTuple):
    """Where two clusters are equally likely."""

    value: float
    below: int  # the likelier cluster on each side
    above: int
    too_high: float  # the share of the cluster `below` that lies beyond, up to any next cut-off
    too_low: float  # likewise, the share of the cluster `above` that falls short


def cut_offs(mixture: Mixture, grouping: Grouping, low: float, high: float) -> list[CutOff]:
    """Those of a one-dimensional mixture between two values, in order. Noise is left aside."""
    clusters = replace(mixture, noise_weight=0.0, box=None)

    def likeliest(values: Floats) -> Integers:
        return score_rows(clusters, Rows(values[:, None]), grouping=grouping).labels

    near_means = mixture.means + np.sqrt(mixture.variances) * np.linspace(-5, 5, _POINTS)
    grid = np.union1d(np.linspace(low, high, _POINTS), near_means.clip(low, high))
    labels = likeliest(grid)
    (changes,) = np.nonzero(np.diff(labels))
    if not len(changes):
        return []
    left, right = grid[changes], grid[changes + 1]
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        same = likeliest(middle) == labels[changes]
        left, right = np.where(same, middle, left), np.where(same, right, middle)
    sides = labels[changes].tolist(), labels[changes + 1].tolist()
    edges = [-math.inf, *left.tolist(), math.inf]
    return [
        CutOff(
            edges[i + 1],
            below,
            above,
            _share_between(clusters, grouping.members[below], edges[i + 1], edges[i + 2]),
            _share_between(clusters, grouping.members[above], edges[i], edges[i + 1]),
        )
        for i, (below, above) in enumerate(zip(*sides, strict=True))
    ]


def _share_between(mixture: Mixture, members: Sequence[int], low: float, high: float) -> float:
    """Of the cluster with these components, the share that lies between two values."""
    own = mixture.reordered(np.array(members))
    z = (np.array([low, high]) - own.means) / np.sqrt(own.variances)
    return float(np.average(np.diff(standard_cdf(z, own.dof))[:, 0], weights=own.weights))


def moved_cut_off(
    cut: CutOff,
    grouping: Grouping,
    weights: Floats,
    means: Floats,
    spreads: Floats,
    dof: float,
    limits: Floats,
) -> Floats:
    """(B,): where a cut-off lies in B similar mixtures, whose parameters are each (B, K).

    It is at one of the `limits` (2,) where the two clusters do not change places within them.
    """

    def above_wins(values: Floats) -> Flags:
        """(B, P), for values (B, P)."""
        z = (values[:, None] - means[:, :, None]) / spreads[:, :, None]
        logs = standard_log_density(z, dof) + np.log(weights / spreads)[:, :, None]
        below, above = (logs[:, list(grouping.members[c])] for c in (cut.below, cut.above))
        return np.asarray(np.logaddexp.reduce(above, axis=1) > np.logaddexp.reduce(below, axis=1))

    # From the old place, step towards the cluster that wins less, in ever longer strides.
    near = np.full((len(means), 1), cut.value)
    first = above_wins(near)
    steps = near + (np.where(first, *limits) - near) * np.append(0, _STRIDES)
    crossed = above_wins(steps) != first
    last = np.where(crossed.any(axis=1), crossed.argmax(axis=1), len(_STRIDES))[:, None]
    near, far = (np.take_along_axis(steps, index, axis=1) for index in (last - 1, last))
    for _ in range(_SIMILAR_HALVINGS):
        middle = (near + far) / 2
        same = above_wins(middle) == first
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return np.asarray((near + far)[:, 0] / 2)
