"""What each cluster is like, and which other solutions the search found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gmmstudio.analysis.fit.result import Result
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
    """Each cluster's mean and spread in the file's own units, largest cluster first."""

    columns: tuple[str, ...]
    outline: tuple[ClusterSummary, ...]  # one for each cluster, then one for any noise
    weights: Floats  # (K,)
    means: Floats  # (K, d)
    spreads: Floats  # (K, d) standard deviations
    contrasts: Floats  # (K, d) from the overall mean, in overall standard deviations


@dataclass(frozen=True)
class Rival:
    """One of the local optima that the search found, as the list of solutions shows it."""

    bic: float
    reached: int  # by how many starts
    collapsed: bool


def profiles_of(result: Result) -> Profiles:
    """Describe each cluster of a result by how it differs from the whole."""
    mixture, columns = result.model.mixture, result.model.columns
    if result.run.fit.problem.rests_on_floors(result.end.em.mixture):
        mixture = result.observed  # a floor would overstate the spreads
    noise, *sizes = np.bincount(result.scores.labels + 1, minlength=mixture.k + 1).tolist()
    shares = mixture.weights / mixture.weights.sum()
    variances = np.maximum(mixture.variances, 0)
    offsets = mixture.means - shares @ mixture.means
    contrasts = offsets / np.sqrt(shares @ (variances + offsets**2) + np.finfo(float).tiny)
    widths = (
        np.log(result.model.grouping.pooled(result.model.components).variances).mean(axis=1) / 2
    )
    others = (widths.sum() - widths) / max(mixture.k - 1, 1)
    traits = [
        _traits(columns, contrast, np.exp(width)) if mixture.k > 1 else "the only cluster"
        for contrast, width in zip(contrasts, widths - others, strict=True)
    ]
    if result.cut_offs:
        traits = [_ranges(result.cut_offs, c) or "nowhere the likeliest" for c in range(mixture.k)]
    steadiness = result.steadiness.tolist() if mixture.k > 1 else [math.nan]
    outline = [
        *map(ClusterSummary, sizes, mixture.weights.tolist(), traits, steadiness, strict=True)
    ]
    if mixture.box is not None:
        outline.append(ClusterSummary(noise, mixture.noise_weight, "far from every cluster"))
    spreads = np.sqrt(variances)
    return Profiles(columns, tuple(outline), mixture.weights, mixture.means, spreads, contrasts)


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


def _traits(columns: tuple[str, ...], contrasts: Floats, relative_spread: float) -> str:
    traits = [
        f"{'very ' * bool(abs(contrasts[j]) > _STRIKING)}{'high' if contrasts[j] > 0 else 'low'} "
        + shortened(columns[j], 24)
        for j in np.argsort(-np.abs(contrasts), kind="stable")[:_MOST_TRAITS]
        if abs(contrasts[j]) > _NOTABLE
    ] or ["near the overall mean"]
    if len(traits) < _MOST_TRAITS and relative_spread > _UNUSUAL_SPREAD:
        traits.append("widely spread")
    elif len(traits) < _MOST_TRAITS and relative_spread < 1 / _UNUSUAL_SPREAD:
        traits.append("tightly packed")
    return ", ".join(traits)


def rivals_of(result: Result) -> tuple[Rival, ...]:
    """The search's solutions, in the order that `Settings.solution` counts them."""
    rivals = []
    for one in result.run.fit.rivals:
        log_likelihood = one.end.log_likelihood - result.dataset.log_jacobian
        criteria = replace(result.criteria, log_likelihood=log_likelihood)
        rivals.append(Rival(criteria.bic, one.reached, one.collapsed))
    return tuple(rivals)
