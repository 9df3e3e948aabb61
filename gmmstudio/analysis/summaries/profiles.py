"""What each cluster is like, and which other solutions the search found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.profile_lines import Measure, ProfileLine, profile_lines
from gmmstudio.arrays import Floats
from gmmstudio.engine.clusters.cut_offs import CutOff
from gmmstudio.words import shortened

STEADINESS = "how much of a cluster is found again when the rows are resampled"

# These only choose the words that describe a cluster.
_NOTABLE, _STRIKING = 0.4, 1.4  # standard deviations from the overall mean: "high", "very high"
_UNUSUAL_SPREAD = 1.5  # times that of the other clusters: "widely spread"
_MOST_TRAITS = 2  # so that a description fits on one line


class ClusterSummary(NamedTuple):
    """A cluster's size, and a few words on what sets it apart."""

    size: int  # the rows for which this cluster is the likeliest
    weight: float
    traits: str
    steadiness: float = math.nan  # NaN for noise, the only cluster, or one too small to test


@dataclass(frozen=True, eq=False)
class Profiles:
    """What each cluster is like, largest cluster first."""

    outline: tuple[ClusterSummary, ...]  # one for each cluster, then one for any noise
    lines: tuple[ProfileLine, ...]


@dataclass(frozen=True)
class Rival:
    """One of the local optima that the search found, as the list of solutions shows it."""

    bic: float
    reached: int  # by how many starts
    collapsed: bool


def profiles_of(result: Result, least_rows: int = 0) -> Profiles:
    """Describe each cluster by how it differs from the whole, without levels of so few rows."""
    model, rows = result.model, result.dataset.rows
    counts = np.nansum(rows.values[:, rows.n_measured :], axis=0)
    rare = rows.n_measured + np.flatnonzero(counts < least_rows)
    lines = tuple(line for line in profile_lines(result) if line.feature not in rare)
    mixture, fitted = model.mixture, model.grouping.pooled(model.components).measured
    noise, *sizes = np.bincount(result.scores.labels + 1, minlength=mixture.k + 1).tolist()
    widths = np.log(fitted.variances).sum(axis=1) / max(2 * fitted.d, 1)
    others = (widths.sum() - widths) / max(mixture.k - 1, 1)
    traits = [
        _traits(lines, c, np.exp(width)) if mixture.k > 1 else "the only cluster"
        for c, width in enumerate(widths - others)
    ]
    if result.cut_offs:
        traits = [_ranges(result.cut_offs, c) or "nowhere the likeliest" for c in range(mixture.k)]
    steadiness = result.steadiness.tolist() if mixture.k > 1 else [math.nan]
    outline = [
        *map(ClusterSummary, sizes, mixture.weights.tolist(), traits, steadiness, strict=True)
    ]
    if mixture.box is not None:
        outline.append(ClusterSummary(noise, mixture.noise_weight, "far from every cluster"))
    return Profiles(tuple(outline), lines)


def _ranges(cut_offs: Sequence[CutOff], cluster: int) -> str:
    """Where in a single column a cluster is the likeliest, as in "below 8.3 or above 11.4"."""
    values = written_cut_offs(cut_offs)
    ranges = [f"below {values[0]}", *(f"{a} to {b}" for a, b in pairwise(values))]
    ranges.append(f"above {values[-1]}")
    owners = [cut_offs[0].below, *(cut.above for cut in cut_offs)]
    return " or ".join(text for text, c in zip(ranges, owners, strict=True) if c == cluster)


def written_cut_offs(cut_offs: Sequence[CutOff]) -> list[str]:
    """Their values to three digits, or to as many more as it takes to tell them apart."""
    for digits in range(3, 16):
        values = [f"{float(f'{cut.value:.{digits}g}'):.15g}" for cut in cut_offs]
        if len(set(values)) == len(values):
            break
    return values


def _trait(line: ProfileLine, cluster: int, contrast: float) -> str:
    name = shortened(line.name, 24)
    if line.measure is Measure.SHARE:
        return f"{name} in {line.centres[cluster]:.0%}"
    return f"{'very ' * (abs(contrast) > _STRIKING)}{'high' if contrast > 0 else 'low'} {name}"


def _traits(lines: Sequence[ProfileLine], cluster: int, relative_spread: float) -> str:
    contrasts = {line: float(line.standardised(line.centres)[cluster]) for line in lines}
    traits = [
        _trait(line, cluster, contrasts[line])
        for line in sorted(lines, key=lambda line: -abs(contrasts[line]))[:_MOST_TRAITS]
        if abs(contrasts[line]) > _NOTABLE
    ] or ["near the overall mean"]
    if len(traits) < _MOST_TRAITS and relative_spread > _UNUSUAL_SPREAD:
        traits.append("widely spread")
    elif len(traits) < _MOST_TRAITS and relative_spread < 1 / _UNUSUAL_SPREAD:
        traits.append("tightly packed")
    return ", ".join(traits)


def mean_probabilities(result: Result) -> Floats:
    """(C, C): the mean probability of each cluster (across), in the rows of each (down)."""
    rows, count = result.dataset.rows, result.model.mixture.k
    sums, sizes = np.zeros((count + 1, count)), np.zeros(count + 1)
    for block in rows.blocks():
        labels = result.scores.labels[block] + 1
        sizes += np.bincount(labels, rows.weights_of(block), count + 1)
        for c, weights in enumerate(result.memberships(rows.take(block))):
            sums[:, c] += np.bincount(labels, weights, count + 1)
    return sums[1:] / np.where(sizes[1:] > 0, sizes[1:], np.nan)[:, None]


def rivals_of(result: Result) -> tuple[Rival, ...]:
    """The search's solutions, in the order that `Settings.solution` counts them."""
    rivals = []
    for one in result.run.fit.rivals:
        log_likelihood = one.end.log_likelihood - result.dataset.log_jacobian
        criteria = replace(result.criteria, log_likelihood=log_likelihood)
        rivals.append(Rival(criteria.bic, one.reached, one.collapsed))
    return tuple(rivals)
