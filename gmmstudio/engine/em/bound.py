"""Jensen's lower bound on the log-likelihood, which each M-step maximises."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import density_of
from gmmstudio.engine.model.covariances import Factored, diagonals_of, log_determinants, solve
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import gather_sums, score_rows

_TINY = np.finfo(float).tiny  # so that a log is finite


@dataclass(frozen=True, eq=False)
class Bound:
    """The bound that the E-step at θ₀ sets: F(θ) = ℓ(θ₀) + Q(θ) − Q(θ₀)."""

    origin: Mixture
    rows: Rows
    sums: Floats  # of the E-step, packed

    @classmethod
    def at(cls, mixture: Mixture, rows: Rows) -> Bound:
        """The bound that touches the log-likelihood at this mixture. It costs one E-step."""
        return cls(mixture, rows, gather_sums(rows, density_of(mixture, rows)))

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
        origin = self.origin
        same_form = type(mixture.spreads) is type(origin.spreads)
        summed = same_form and not (mixture.n_factors or origin.n_factors)
        densities = self._from_sums if summed else self._from_rows
        counts = self.sums[:, -2, origin.n_measured]  # with that of the noise

        def expected(each: Mixture) -> float:
            """Q: the expected log-likelihood of the rows with their labels, less a constant."""
            return float(counts @ np.log(np.maximum(each.all_weights, _TINY)) + densities(each))

        return self.log_likelihood + expected(mixture) - expected(origin)

    def _from_sums(self, mixture: Mixture) -> float:
        """The components' part of Q."""
        d, sums, measured = mixture.n_measured, self.sums[:-1], mixture.measured
        first_moments, shifts = sums[:, -2, :d], measured.means - self.origin.means[:, :d]
        masses = sums[:, -1, :1]  # the counts, but for t components with each row's weight
        if isinstance(measured.spreads, Factored):
            traces = sums[:, 0, :d] / measured.spreads.unique
        else:
            lower = sums[:, :d, :d]
            traces = diagonals_of(solve(measured.spreads, lower + np.tril(lower, -1).mT))
        solved = solve(measured.spreads, shifts[:, :, None])[:, :, 0]
        distances = np.sum(traces + solved * (masses * shifts - 2 * first_moments))
        spreads = self.counts @ log_determinants(measured.spreads) + distances
        levels = np.sum(sums[:, -2, d + 1 :] * np.log(np.maximum(mixture.means[:, d:], _TINY)))
        return float(levels - spreads / 2)

    def _from_rows(self, mixture: Mixture) -> float:
        """Likewise, where the sums do not suffice: with factors, they suit only the origin's."""
        total, rows = 0.0, self.rows
        for k, shares in enumerate(self._responsibilities[: mixture.k]):
            alone = replace(
                mixture.reordered(np.array([k])),
                weights=np.ones(1),
                noise_weight=0.0,
                box=None,
                classes=(),
            )
            total += float(shares @ score_rows(alone, rows).log_density)
        return total

    @cached_property
    def _responsibilities(self) -> Floats:
        """(K, N), and any noise's after those: each times its row's weight."""
        return score_rows(self.origin, self.rows, True).probabilities.T * self.rows.weights_of()
