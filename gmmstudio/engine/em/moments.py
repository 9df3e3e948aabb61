"""Each component's weighted moments: all that a conjugate update needs to know of the rows."""

import math
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import LANES
from gmmstudio.engine.model.component import density_of
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import gather_sums


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums over the rows, where r is a responsibility and z is a row less a component's origin."""

    origins: Floats  # (K, d), near the means so that the sums keep their digits
    counts: Floats  # (K,) Σr
    first: Floats  # (K, d) Σr·z
    second: Floats  # (K, d, d) Σr·zzᵀ

    @classmethod
    def unpacked(cls, sums: Floats, origins: Floats) -> Moments:
        """From the packed sums of an E-step, whose mixture had these means."""
        d = origins.shape[1]
        lower = sums[:-1, :-2, :d]
        lower = lower if lower.shape[1] == d else lower * np.eye(d)  # from variances alone
        return cls(origins, sums[:-1, -2, d], sums[:-1, -2, :d], lower + np.tril(lower, -1).mT)

    @classmethod
    def of_partition(cls, rows: Rows, labels: Integers, centres: Floats) -> Moments:
        """From hard labels (N,). A missing cell has its centre's value and its column's spread."""
        k = len(centres)
        spreads = np.broadcast_to(np.diag(rows.scales**2), (k, rows.d, rows.d))
        density = density_of(Mixture(np.full(k, 1 / k), centres, spreads), rows)
        padded = np.pad(labels.astype(np.int16), (0, -rows.n % LANES))
        return cls.unpacked(gather_sums(rows, density, padded), centres)

    def scatters(self, centres: Floats) -> Floats:
        """(K, d, d): the second moments about other centres (K, d)."""
        shifts = centres - self.origins
        half = shifts[:, :, None] * (self.first - self.counts[:, None] * shifts / 2)[:, None]
        return self.second - (half + half.mT)

    def expected_log_likelihood(self, mixture: Mixture) -> float:
        """Q: that of the rows with their labels, under a mixture of Gaussians."""
        distances = np.linalg.solve(mixture.covariances, self.scatters(mixture.means))
        volumes = np.linalg.slogdet(2 * math.pi * mixture.covariances)[1]
        log_weights = np.log(np.maximum(mixture.weights, np.finfo(float).tiny))
        return float(self.counts @ (log_weights - volumes / 2) - np.einsum("kii->", distances) / 2)
