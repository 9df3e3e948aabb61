"""Merges and splits: the moves that EM cannot make (Ueda, Nakano, Ghahramani and Hinton, 2000)."""

import math

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.model.mixture import Mixture

_DIP = 0.8  # of the lower peak; nearer to 1, a ripple on a flat top would count as a mode
_SPLIT_SHIFT = 0.75  # standard deviations each way; must be under 1 to leave the halves a variance


def separations(mixture: Mixture, among: Flags | slice = slice(None)) -> Floats:
    """(K, K): how many of component i's standard deviations away mean j lies."""
    covariances = mixture.covariances[among]
    spreads = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))[:, :, None]
    offsets = (mixture.means.T - mixture.means[among][:, :, None]) / spreads
    correlations = covariances / (spreads * spreads.transpose(0, 2, 1))
    squares: Floats = (offsets * np.linalg.solve(correlations, offsets)).sum(axis=1)
    return np.sqrt(np.abs(squares))


def count_modes(mixture: Mixture) -> int:
    """How many components are separated from every taller one by a clear dip in the density."""
    log_heights = np.log(mixture.weights) - np.linalg.slogdet(mixture.covariances)[1] / 2
    along = np.linspace(0, 1, 21)  # points on the line between each two means
    log_densities = log_heights[:, None, None] - (separations(mixture)[:, :, None] * along) ** 2 / 2
    between = np.logaddexp(log_densities, log_densities.transpose(1, 0, 2)[:, :, ::-1])
    separate = between.min(axis=2) < between[:, :, 0] + math.log(_DIP)
    return int((separate | (log_heights <= log_heights[:, None])).all(axis=1).sum())


def _merged_covariances(mixture: Mixture, i: int, others: Integers) -> Floats:
    weights, offsets = mixture.weights, mixture.means[others] - mixture.means[i]
    share = (weights[i] / (weights[i] + weights[others]))[:, None, None]
    own = share * mixture.covariances[i] + (1 - share) * mixture.covariances[others]
    return np.asarray(own + share * (1 - share) * offsets[:, :, None] * offsets[:, None])


def _merging_losses(mixture: Mixture, i: int, others: Integers) -> Floats:
    """The classification log-likelihood lost by merging component i with each of the others."""

    def score(weights: Floats, covariances: Floats) -> Floats:
        return np.asarray(weights * (np.log(weights) - np.linalg.slogdet(covariances)[1] / 2))

    weights, covariances = mixture.weights, mixture.covariances
    apart = score(weights[[i]], covariances[[i]]) + score(weights[others], covariances[others])
    return apart - score(weights[i] + weights[others], _merged_covariances(mixture, i, others))


def merge_down(mixture: Mixture, k: int) -> Mixture:
    """Merge the pair that costs least to merge, until k components are left."""
    losses = np.full((mixture.k, mixture.k), np.inf)
    for i in range(1, mixture.k):
        losses[i, :i] = _merging_losses(mixture, i, np.arange(i))
    while mixture.k > k:
        i, j = (int(index) for index in np.unravel_index(losses.argmin(), losses.shape))
        rest = np.delete(np.arange(mixture.k), [i, j])
        weights = mixture.weights[[i, j]]
        mixture = mixture.with_components(
            np.append(mixture.weights[rest], weights.sum()),
            np.vstack([mixture.means[rest], weights @ mixture.means[[i, j]] / weights.sum()]),
            np.vstack([mixture.covariances[rest], _merged_covariances(mixture, i, np.array([j]))]),
        )
        losses = np.pad(losses[np.ix_(rest, rest)], (0, 1), constant_values=np.inf)
        losses[-1, :-1] = _merging_losses(mixture, len(rest), np.arange(len(rest)))
    return mixture


def by_scatter(mixture: Mixture, scales: Floats) -> Integers:
    """The components by total scatter: the first is the likeliest to cover two clusters."""
    variances = mixture.variances / scales**2
    return np.argsort(-mixture.weights * variances.sum(axis=1))


def split_components(mixture: Mixture, sources: Integers, scales: Floats) -> Mixture:
    """Cut components in two across their longest axes. The second halves come last."""
    order = [*range(mixture.k), *sources]
    weights, means = mixture.weights[order], mixture.means[order]
    covariances = mixture.covariances[order]
    variances, axes = np.linalg.eigh(covariances[sources] / np.outer(scales, scales))
    shifts = _SPLIT_SHIFT * np.sqrt(variances[:, -1:]) * axes[:, :, -1] * scales
    for half, side in ((sources, -1), (np.arange(mixture.k, len(order)), 1)):
        weights[half] /= 2
        means[half] += side * shifts
        covariances[half] -= shifts[:, :, None] * shifts[:, None]
    return mixture.with_components(weights, means, covariances)


def reseed(mixture: Mixture, failed: Flags, scales: Floats) -> Mixture:
    """Replace each failed component by half of the sound one with the most scatter."""
    failed = failed.copy()
    for target in np.flatnonzero(failed):
        source = next(k for k in by_scatter(mixture, scales) if not failed[k])
        order = np.arange(mixture.k)
        order[target] = mixture.k
        kept = split_components(mixture, np.array([source]), scales).reordered(order)
        mixture = kept.with_components(kept.weights, kept.means, kept.covariances)
        failed[target] = False
    return mixture
