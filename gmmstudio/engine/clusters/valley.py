"""Looks for a valley in the density of the rows between two sets of components."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.clusters.sample import Sample
from gmmstudio.engine.model.covariances import pooled, projected, solve
from gmmstudio.engine.model.mixture import Mixture

_BINS = 96  # of the histogram, which spans twice the range that is searched
SHALLOW = 0.7  # of the lower peak: as between two equal Gaussians 2.9 standard deviations apart
_SIGNIFICANT = 3.0  # standard errors; high, since EM put the boundary where the rows were thinnest
_CHANCE = 1.0  # standard errors; a few rows in a tail leave deep dips that mean nothing


class Valley(NamedTuple):
    """The lowest point between two peaks."""

    height: float  # over that of the lower peak; 1 where there is no dip
    z: float  # its depth, in standard errors
    separation: float  # of the two means, in their pooled standard deviations

    @property
    def divides(self) -> bool:
        """Whether it is deep, or else too clear to be chance."""
        return self.z > (_CHANCE if self.height < SHALLOW else _SIGNIFICANT)


def discriminant(pair: Mixture) -> Floats:
    """(d,): Fisher's direction, from the first of two components towards the second."""
    within = pooled(pair.joint, np.array([[0, 1]]), np.full((1, 2), 0.5), np.zeros((1, 2, pair.d)))
    return solve(within, (pair.means[1] - pair.means[0])[None, :, None]).ravel()


def spreads_along(mixture: Mixture, direction: Floats) -> Floats:
    """(K,): each component's standard deviation when projected on a direction (d,)."""
    return np.sqrt(projected(mixture.joint, direction[None])).ravel()


def valley_between(sample: Sample, first: Sequence[int], second: Sequence[int]) -> Valley:
    """Project the rows of two sets of components on Fisher's discriminant, and smooth them."""
    pair = sample.pair(first, second)
    offset = pair.means[1] - pair.means[0]
    direction = discriminant(pair)
    separation = math.sqrt(max(direction @ offset, 0))
    if separation < 1e-6:
        return Valley(1.0, 0.0, 0.0)
    direction /= separation**2  # so that the means lie at 0 and 1
    spreads = spreads_along(pair, direction)
    counts = [sample.counts * sample.shares[:, list(side)].sum(axis=1) for side in (first, second)]
    low, high = -min(spreads[0], 1), 1 + min(spreads[1], 1)  # a peak may lie beyond its mean
    span = (low - (high - low) / 2, high + (high - low) / 2)
    places = np.einsum("nj,j->n", sample.points - pair.means[0], direction)
    histogram, edges = np.histogram(places, _BINS, span, weights=counts[0] + counts[1])
    # Scott's rule for the finer side, but never so fine as to see the steps of tied values.
    bandwidth = float((spreads * np.maximum(np.sum(counts, axis=1), 1) ** -0.2).min())
    bandwidth = max(bandwidth, math.sqrt(direction**2 @ sample.ties), edges[1] - edges[0])
    centres = (edges[1:] + edges[:-1]) / 2
    at = centres[(centres >= low) & (centres <= high)]
    # Scaled so that its variance is its mean, as for a count.
    kernel = math.sqrt(2) * np.exp(-0.5 * ((at[:, None] - centres) / bandwidth) ** 2)
    height, z = _deepest(np.einsum("ab,b->a", kernel, histogram), (at >= 0) & (at <= 1))
    return Valley(height, z, separation)


def _deepest(density: Floats, between: Floats) -> tuple[float, float]:
    """The height and z of the clearest dip in a density (M,), among the places `between`."""
    density = density + 1e-9
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    z = between * (peaks - density) / np.sqrt(peaks + density)
    deepest = z.argmax()
    return (float(density[deepest] / peaks[deepest]), float(z[deepest])) if z.any() else (1.0, 0.0)
