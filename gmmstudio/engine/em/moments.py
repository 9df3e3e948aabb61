"""Each component's weighted moments: all that a conjugate update needs to know of the rows."""

import math
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import LANES
from gmmstudio.engine.model.component import density_of
from gmmstudio.engine.model.covariances import Covariances, Factored, log_determinants
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import gather_sums


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums over the rows, where r is a responsibility and z is a row less a component's origin.

    For an upright family, each matrix (d, d) is only its diagonal (d,).
    """

    origins: Floats  # (K, d), near the means so that the sums keep their digits
    counts: Floats  # (K,) Σr
    first: Floats  # (K, d) Σr·z
    second: Floats  # (K, d, d) Σr·zzᵀ

    @classmethod
    def unpacked(cls, sums: Floats, mixture: Mixture) -> Moments:
        """From the packed sums of an E-step with this mixture, which has no factors."""
        d = mixture.d
        lower = sums[:-1, :-2, :d]
        upright = isinstance(mixture.spreads, Factored)
        second = lower[:, 0] if upright else lower + np.tril(lower, -1).mT
        return cls(mixture.means, sums[:-1, -2, d], sums[:-1, -2, :d], second)

    @classmethod
    def of_partition(cls, rows: Rows, labels: Integers, centres: Floats, upright: bool) -> Moments:
        """From hard labels (N,). A missing cell has its centre's value and its column's spread."""
        k = len(centres)
        spreads = np.array([diagonal(rows.scales**2, upright)] * k)
        mixture = Mixture(np.full(k, 1 / k), centres, as_spreads(spreads))
        padded = np.pad(labels.astype(np.int16), (0, -rows.n % LANES))
        return cls.unpacked(gather_sums(rows, density_of(mixture, rows), padded), mixture)

    @property
    def upright(self) -> bool:
        """Whether the second moments are those of each column alone."""
        return self.second.ndim == 2

    def products(self, a: Floats, b: Floats) -> Floats:
        """Like `second`: the outer products of some vectors (K, d), made symmetric."""
        if self.upright:
            return a * b
        outer = a[:, :, None] * b[:, None]
        return (outer + outer.mT) / 2

    def scatters(self, centres: Floats) -> Floats:
        """The second moments about other centres (K, d)."""
        shifts = centres - self.origins
        return self.second - self.products(shifts, 2 * self.first - self.counts[:, None] * shifts)

    def expected_log_likelihood(self, mixture: Mixture) -> float:
        """Q: that of the rows with their labels, under a mixture of Gaussians."""
        scatters = self.scatters(mixture.means)
        if self.upright:
            distances = np.sum(scatters / mixture.variances)
        else:
            distances = np.einsum("kii->", np.linalg.solve(mixture.covariances, scatters))
        volumes = log_determinants(mixture.spreads) + mixture.d * math.log(2 * math.pi)
        log_weights = np.log(np.maximum(mixture.weights, np.finfo(float).tiny))
        return float(self.counts @ (log_weights - volumes / 2) - distances / 2)


def diagonal(variances: Floats, upright: bool) -> Floats:
    """A diagonal matrix (d, d) or, for an upright family, its diagonal (d,)."""
    return variances if upright else np.diag(variances)


def as_spreads(covariances: Floats) -> Covariances:
    """A mixture's `spreads`, from matrices (K, d, d) or from their diagonals (K, d)."""
    return Factored.upright(covariances) if covariances.ndim == 2 else covariances


def each_times(factors: Floats, values: Floats) -> Floats:
    """Each component's matrix or diagonal (K, …) times its factor (K,)."""
    return (factors * values.T).T
