"""Variational Bayes for a Gaussian mixture (Bishop, 2006, section 10.2), on EM's own E-step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.special import betaln, digamma, gammaln

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.moments import Moments, as_spreads, diagonal, each_times
from gmmstudio.engine.model.component import SingularCovariance, density_of
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import gather_sums
from gmmstudio.options.fit_options import Ending

_LEAST_COUNT = 10 * np.finfo(float).eps  # so that the ridge also reaches an empty component


@dataclass(frozen=True, eq=False)
class Prior:
    """A Dirichlet prior on the weights, and one Gaussian-Wishart prior for every component."""

    family: Family  # full, tied, diag or spherical
    stick_breaking: bool  # a Dirichlet process cut off at K, rather than a Dirichlet distribution
    concentration: float  # α₀
    mean: Floats  # (d,) m₀
    mean_precision: float  # β₀
    dof: float  # ν₀
    scatter: Floats  # W₀⁻¹: (d, d) or, for an upright family, its diagonal (d,)
    ridge: float = 0.0  # added to each variance of a component's rows

    def updated(self, moments: Moments) -> Posterior:
        """The M-step: equations 10.58 and 10.60 to 10.63."""
        counts = moments.counts + _LEAST_COUNT
        pulls = moments.first + self.mean_precision * (self.mean - moments.origins)
        means = moments.origins + pulls / (self.mean_precision + counts)[:, None]
        offsets = means - self.mean
        ridges = np.multiply.outer(
            counts, diagonal(np.full(len(self.mean), self.ridge), moments.upright)
        )
        scatters = (
            moments.scatters(means)
            + self.mean_precision * moments.products(offsets, offsets)
            + ridges
        )
        dofs = self.dof + counts
        if self.family.alias == "tied":
            scatters[:], dofs = scatters.mean(axis=0), np.full_like(dofs, dofs.mean())
        covariances = each_times(1 / dofs, self.scatter + as_spherical(scatters, self.family))
        return Posterior(self, counts, means, dofs, covariances)


def as_spherical(variances: Floats, family: Family) -> Floats:
    """Variances (…, d), each replaced by their mean if the family is spherical."""
    if not family.spherical:
        return variances
    return np.repeat(variances.mean(axis=-1, keepdims=True), variances.shape[-1], axis=-1)


@dataclass(frozen=True, eq=False)
class Posterior:
    """The variational distribution of the weights, means and precisions."""

    prior: Prior
    counts: Floats  # (K,) Nₖ
    means: Floats  # (K, d) mₖ
    dofs: Floats  # (K,) νₖ
    covariances: Floats  # the inverses of the expected precisions νₖWₖ, each shaped as W₀⁻¹

    @property
    def mean_precisions(self) -> Floats:
        """(K,): βₖ."""
        return self.prior.mean_precision + self.counts

    @cached_property
    def concentrations(self) -> Floats:
        """The Dirichlet's parameters (K,) or, for stick breaking, each Beta's two (2, K)."""
        if not self.prior.stick_breaking:
            return self.prior.concentration + self.counts
        later_counts = np.append(np.cumsum(self.counts[:0:-1])[::-1], 0)
        return np.array([1 + self.counts, self.prior.concentration + later_counts])

    @property
    def mixture(self) -> Mixture:
        """The mixture with the expected weights, means and precisions."""
        weights = self.concentrations / self.concentrations.sum(axis=0)
        if self.prior.stick_breaking:
            weights = weights[0] * np.append(1, np.cumprod(weights[1, :-1]))
        return Mixture(weights / weights.sum(), self.means, as_spreads(self.covariances))

    @cached_property
    def effective(self) -> tuple[Mixture, float]:
        """The mixture whose E-step is the variational one, and what to add to its log density.

        Equation 10.67 differs from a weighted Gaussian density by a factor for each component,
        which goes into the weight. The largest weight is 1, so that they cannot all underflow.
        """
        d, concentrations = self.means.shape[1], self.concentrations
        logs = digamma(concentrations) - digamma(concentrations.sum(axis=0))
        if self.prior.stick_breaking:
            logs = logs[0] + np.append(0, np.cumsum(logs[1, :-1]))
        # The expected log determinant of each precision, less that of the expected precision.
        excess = digamma(self._half_dofs).sum(axis=1) - d * np.log(self.dofs / 2)
        logs = logs + (excess - d / self.mean_precisions) / 2
        return Mixture(np.exp(logs - logs.max()), self.means, as_spreads(self.covariances)), float(
            logs.max()
        )

    @property
    def log_normaliser(self) -> float:
        """The log of the integral of its unnormalised density, less a constant."""
        d, concentrations = self.means.shape[1], self.concentrations
        if self.prior.stick_breaking:
            weights = betaln(concentrations[0], concentrations[1]).sum()
        else:
            weights = gammaln(concentrations).sum() - gammaln(concentrations.sum())
        try:
            pivots = self.covariances
            if not self.prior.family.diagonal:
                pivots = np.diagonal(np.linalg.cholesky(pivots), axis1=1, axis2=2) ** 2
        except np.linalg.LinAlgError:
            raise SingularCovariance from None
        if not (pivots > 0).all():
            raise SingularCovariance
        log_scales = d / 2 * np.log(2 / self.dofs) - np.log(pivots).sum(axis=1) / 2
        precisions = self.dofs @ log_scales + gammaln(self._half_dofs).sum()
        return float(weights + precisions - d / 2 * np.log(self.mean_precisions).sum())

    @property
    def _half_dofs(self) -> Floats:
        """(K, d): the arguments of the gamma functions in a Wishart's normaliser."""
        return (self.dofs[:, None] - np.arange(self.means.shape[1])) / 2


@dataclass(frozen=True, eq=False)
class VariationalStep:
    """One iteration of variational Bayes."""

    iteration: int  # 0 for the start
    posterior: Posterior
    lower_bound: float  # on the log evidence, less a constant that depends on N, K and the prior
    ending: Ending | None = None  # set on the last step of a run

    @property
    def mixture(self) -> Mixture:
        """The mixture with the expected weights, means and precisions."""
        return self.posterior.mixture


def variational_steps(
    rows: Rows,
    prior: Prior,
    start: Posterior,
    tolerance: float,
    max_iterations: int,
    lower_bound: float = -math.inf,
) -> Iterator[VariationalStep]:
    """The start, then each iteration, until the bound changes by less than `tolerance`.

    `lower_bound` is the start's, if it is known. The rows must have only measurements.
    """
    step = VariationalStep(0, start, lower_bound, None if max_iterations else Ending.CAP)
    yield step
    while not step.ending:
        mixture = step.posterior.effective[0]
        sums = gather_sums(rows, density_of(mixture, rows))
        moments = Moments.unpacked(sums, mixture)
        # The log-likelihood is Q plus the entropy of the responsibilities, which are not kept.
        entropy = float(sums[-1, -1, 0]) - moments.expected_log_likelihood(mixture)
        posterior, iteration = prior.updated(moments), step.iteration + 1
        lower_bound = entropy + posterior.log_normaliser  # after an M-step, the other terms cancel
        ending = Ending.CAP if iteration == max_iterations else None
        if abs(lower_bound - step.lower_bound) < tolerance:
            ending = Ending.LIKELIHOOD
        step = VariationalStep(iteration, posterior, lower_bound, ending)
        yield step
