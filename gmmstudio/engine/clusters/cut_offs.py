"""The values of a single column at which the likeliest cluster changes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import standard_cdf
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows, standard_log_density

_POINTS = 1025  # across the range, and again across each component, however narrow it is
_ROUNDS, _PARTS = 5, 256  # cuts of the step between two of those points, which leave only rounding
_STRIDES = np.append(0, np.geomspace(4.0**-6, 1, 7))  # shares of the way to a limit
_EVEN_STEPS = 7  # between two strides, over each of which the log odds are nearly straight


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
    for _ in range(_ROUNDS):
        steps = np.linspace(left, right, _PARTS + 1)
        differs = likeliest(steps[1:].ravel()).reshape(_PARTS, -1) != labels[changes]
        left, right = np.take_along_axis(steps, differs.argmax(axis=0) + np.array([[0], [1]]), 0)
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

    sides = [list(grouping.members[c]) for c in (cut.below, cut.above)]
    weights, means, spreads = (x.T[[*sides[0], *sides[1]], None] for x in (weights, means, spreads))
    heights = np.log(weights / spreads)

    def log_odds(values: Floats) -> Floats:
        """Of the cluster above against the one below, at values (P, B)."""
        logs = heights + standard_log_density((values - means) / spreads, dof)
        below, above = (reduce(np.logaddexp, side) for side in np.split(logs, [len(sides[0])]))
        return np.asarray(above - below)

    def first_crossing(steps: Floats) -> tuple[Floats, Floats]:
        """(2, B) each: the steps (P, B) on either side of it, or the last two, and their odds."""
        odds = log_odds(steps)
        crossed = (odds > 0) != (odds[0] > 0)
        pair = np.where(crossed.any(axis=0), crossed.argmax(axis=0), len(steps) - 1) - [[1], [0]]
        return np.take_along_axis(steps, pair, 0), np.take_along_axis(odds, pair, 0)

    # From the old place, stride towards the cluster that has lost ground, then take even steps.
    old = np.full((1, means.shape[2]), cut.value)
    ends, _ = first_crossing(old + (np.where(log_odds(old) > 0, *limits) - old) * _STRIDES[:, None])
    (near, far), (before, after) = first_crossing(np.linspace(ends[0], ends[1], _EVEN_STEPS))
    share = np.divide(before, before - after, np.ones_like(near), where=(before > 0) != (after > 0))
    return np.asarray(near + share * (far - near))
