"""What each cluster is like, and which other solutions the search found."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.arrays import Floats
from gmmstudio.words import shortened

_NOTABLE, _STRIKING = 0.4, 1.4  # standard deviations
_UNUSUAL_SPREAD = 1.5  # times that of the other clusters
_MOST_TRAITS = 2


class Outline(NamedTuple):
    size: int  # the rows for which this cluster is the likeliest
    weight: float
    traits: str


@dataclass(frozen=True, eq=False)
class Profiles:
    """In the file's own units, largest cluster first."""

    columns: tuple[str, ...]
    outline: tuple[Outline, ...]  # one for each cluster, then one for any noise
    weights: Floats  # (K,)
    means: Floats  # (K, d)
    spreads: Floats  # (K, d) standard deviations
    contrasts: Floats  # (K, d) from the overall mean, in overall standard deviations


@dataclass(frozen=True)
class Rival:
    bic: float
    reached: int  # by how many starts
    collapsed: bool


def profiles_of(result: Result) -> Profiles:
    mixture, columns = result.model.mixture, result.model.columns
    noise, *sizes = np.bincount(result.scores.labels + 1, minlength=mixture.k + 1).tolist()
    shares = mixture.weights / mixture.weights.sum()
    variances = mixture.variances
    offsets = mixture.means - shares @ mixture.means
    contrasts = offsets / np.sqrt(shares @ (variances + offsets**2))
    widths = np.log(variances).mean(axis=1) / 2
    others = (widths.sum() - widths) / max(mixture.k - 1, 1)
    traits = [
        _traits(columns, contrast, np.exp(width)) if mixture.k > 1 else "the only cluster"
        for contrast, width in zip(contrasts, widths - others, strict=True)
    ]
    outline = [*map(Outline, sizes, mixture.weights.tolist(), traits, strict=False)]
    if mixture.box is not None:
        outline.append(Outline(noise, mixture.noise_weight, "far from every cluster"))
    return Profiles(
        columns, tuple(outline), mixture.weights, mixture.means, np.sqrt(variances), contrasts
    )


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
    """In the order that `Settings.solution` counts them."""
    jacobian = result.dataset.log_jacobian
    return tuple(
        Rival(
            replace(result.criteria, log_likelihood=one.end.log_likelihood - jacobian).bic,
            one.reached,
            one.collapsed,
        )
        for one in result.run.fit.rivals
    )
