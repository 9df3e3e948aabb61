"""The values of a single column at which the likeliest cluster changes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows

_POINTS = 1025  # across the range, and again across each component, however narrow it is
_HALVINGS = 40  # of the step between two of those points, which leaves only rounding


class CutOff(NamedTuple):
    """Where two clusters are equally likely."""

    value: float
    below: int  # the likelier cluster on each side
    above: int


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
    return list(map(CutOff, left.tolist(), *sides, strict=True))
