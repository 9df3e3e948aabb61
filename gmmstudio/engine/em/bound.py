"""Jensen's lower bound on the log-likelihood, which each M-step maximises."""

from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import density_of
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import gather_sums

_TINY = np.finfo(float).tiny  # so that a log is finite


@dataclass(frozen=True, eq=False)
class Bound:
    """The bound that the E-step at θ₀ sets: F(θ) = ℓ(θ₀) + Q(θ) − Q(θ₀)."""

    origin: Mixture
    sums: Floats  # of the E-step, packed

    @classmethod
    def at(cls, mixture: Mixture, rows: Rows) -> Bound:
        """The bound that touches the log-likelihood at this mixture. It costs one E-step."""
        full = replace(
            mixture, spreads=mixture.covariances
        )  # for the sums of every pair of columns
        return cls(mixture, gather_sums(rows, density_of(full, rows)))

    @property
    def log_likelihood(self) -> float:
        """ℓ(θ₀), where the bound equals the log-likelihood."""
        return float(self.sums[-1, -1, 0])

    @property
    def counts(self) -> Floats:
        """(K,): the sum of each component's responsibilities."""
        return self.sums[:-1, -2, self.origin.n_measured]

    def __call__(self, mixture: Mixture) -> float:
        """F(θ) at the parameters of a mixture."""
        return self.log_likelihood + self._expected(mixture) - self._expected(self.origin)

    def _expected(self, mixture: Mixture) -> float:
        """Q: the expected log-likelihood of the rows with their labels, less a constant."""
        d, sums, measured = mixture.n_measured, self.sums[:-1], mixture.measured
        lower, first_moments = sums[:, :d, :d], sums[:, d, :d]
        shifts = measured.means - self.origin.means[:, :d]
        crossed = first_moments[:, :, None] * shifts[:, None]
        scatters = (
            lower + np.tril(lower, -1).transpose(0, 2, 1) - crossed - crossed.transpose(0, 2, 1)
        )
        masses = sums[:, -1, 0]  # the counts, but for t components with each row's weight
        scatters += masses[:, None, None] * shifts[:, :, None] * shifts[:, None]
        distances = np.trace(np.linalg.solve(measured.covariances, scatters), axis1=1, axis2=2)
        log_weights = np.log(np.maximum(mixture.all_weights, _TINY))
        spreads = self.counts @ np.linalg.slogdet(measured.covariances)[1] + distances.sum()
        levels = np.sum(sums[:, d, d + 1 :] * np.log(np.maximum(mixture.means[:, d:], _TINY)))
        return float(self.sums[:, d, d] @ log_weights - spreads / 2 + levels)
