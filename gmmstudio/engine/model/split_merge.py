"""Merges and splits: the moves that EM cannot make (Ueda, Nakano, Ghahramani and Hinton, 2000)."""

import math

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.model.covariances import (
    Covariances,
    Factored,
    log_determinants,
    rescaled,
    solve,
)
from gmmstudio.engine.model.mixture import Mixture, padded

_DIP = 0.8  # of the lower peak; nearer to 1, a ripple on a flat top would count as a mode
_MOST_CELLS = 2**20  # of the merged covariances that are compared at once
_SPLIT_SHIFT = 0.75  # standard deviations each way; must be under 1 to leave the halves a variance


def separations(mixture: Mixture, among: Flags | slice = slice(None)) -> Floats:
    """(K, K): how many of component i's standard deviations away mean j lies."""
    offsets = mixture.means.T - mixture.means[among][:, :, None]
    squares: Floats = (offsets * solve(mixture.joint[among], offsets)).sum(axis=1)
    return np.sqrt(np.abs(squares))


def count_modes(mixture: Mixture) -> int:
    """How many components are separated from every taller one by a clear dip in the density."""
    log_heights = np.log(mixture.weights) - log_determinants(mixture.joint) / 2
    along = np.linspace(0, 1, 21)  # points on the line between each two means
    log_densities = log_heights[:, None, None] - (separations(mixture)[:, :, None] * along) ** 2 / 2
    between = np.logaddexp(log_densities, log_densities.transpose(1, 0, 2)[:, :, ::-1])
    separate = between.min(axis=2) < between[:, :, 0] + math.log(_DIP)
    return int((separate | (log_heights <= log_heights[:, None])).all(axis=1).sum())


def merge_down(mixture: Mixture, k: int) -> Mixture:
    """Merge the pair that loses least classification likelihood, until k components are left."""

    cells = mixture.d * (
        mixture.n_factors + 1 if isinstance(mixture.joint, Factored) else mixture.d
    )

    def scores(sets: list[tuple[int, ...]]) -> Floats:
        size = max(_MOST_CELLS // (cells * len(max(sets, key=len))), 1)
        parts = (
            mixture.pooled(padded(each))
            for each in (sets[i : i + size] for i in range(0, len(sets), size))
        )
        return np.concatenate(
            [p.weights * (np.log(p.weights) - log_determinants(p.joint) / 2) for p in parts]
        )

    if mixture.k <= k:
        return mixture
    sets: list[tuple[int, ...]] = [(i,) for i in range(mixture.k)]
    own, merged = scores(sets), np.full((mixture.k, mixture.k), -np.inf)
    later, earlier = np.tril_indices(mixture.k, -1)
    merged[later, earlier] = scores(list(zip(later.tolist(), earlier.tolist(), strict=True)))
    while True:
        i, j = np.unravel_index((own[:, None] + own - merged).argmin(), merged.shape)
        rest = np.delete(np.arange(len(sets)), [i, j])
        sets, own = (
            [*(sets[r] for r in rest), sets[i] + sets[j]],
            np.append(own[rest], merged[i, j]),
        )
        if len(sets) == k:
            break
        merged = np.pad(merged[np.ix_(rest, rest)], (0, 1), constant_values=-np.inf)
        merged[-1, :-1] = scores([sets[-1] + other for other in sets[:-1]])
    result = mixture.pooled(padded(sets))
    return mixture.with_components(result.weights, result.means, result.spreads)


def by_scatter(mixture: Mixture, scales: Floats) -> Integers:
    """The components by total scatter: the first is the likeliest to cover two clusters."""
    variances = mixture.variances / scales**2
    return np.argsort(-mixture.weights * variances.sum(axis=1))


def split_components(mixture: Mixture, sources: Integers, scales: Floats) -> Mixture:
    """Cut components in two across their longest axes. The second halves come last."""
    order = np.append(np.arange(mixture.k), sources)
    weights, means = mixture.weights[order], mixture.means[order]
    # Indicators have correlations, which only matrices show.
    spreads = (mixture.spreads if mixture.n_factors else mixture.joint)[order]
    shifts = _SPLIT_SHIFT * _longest_axes(rescaled(spreads[sources], 1 / scales))
    shifts *= scales[: shifts.shape[1]]
    for half, side in ((sources, -1), (np.arange(mixture.k, len(order)), 1)):
        weights[half] /= 2
        means[half, : shifts.shape[1]] += side * shifts
        if not isinstance(spreads, Factored):
            spreads[half] -= shifts[:, :, None] * shifts[:, None]
        elif not spreads.n_factors:  # loadings may be common to all, so EM is left to shrink them
            spreads.unique[half] -= shifts**2
    return mixture.with_components(weights, means, spreads)


def _longest_axes(covariances: Covariances) -> Floats:
    """(K, d): each one's principal axis, as long as a standard deviation."""
    if not isinstance(covariances, Factored):
        variances, axes = np.linalg.eigh(covariances)
        return np.asarray(np.sqrt(variances[:, -1:]) * axes[:, :, -1])
    unique, loadings = covariances.unique, covariances.loadings
    if covariances.n_factors:
        return np.asarray(np.vecmat(np.linalg.eigh(loadings @ loadings.mT)[1][:, :, -1], loadings))
    widest = unique.shape[1] - 1 - unique[:, ::-1].argmax(axis=1, keepdims=True)
    return np.asarray(np.sqrt(unique) * (np.arange(unique.shape[1]) == widest))


def reseed(mixture: Mixture, failed: Flags, scales: Floats) -> Mixture:
    """Replace each failed component by half of the sound one with the most scatter."""
    failed = failed.copy()
    for target in np.flatnonzero(failed):
        source = next(k for k in by_scatter(mixture, scales) if not failed[k])
        order = np.arange(mixture.k)
        order[target] = mixture.k
        kept = split_components(mixture, np.array([source]), scales).reordered(order)
        mixture = kept.with_components(kept.weights, kept.means, kept.spreads)
        failed[target] = False
    return mixture
