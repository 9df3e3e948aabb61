"""A mixture's parameters, by name. Only the kernels see them packed into one array."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.options.parsing import MixtureValues

NOISE = -1  # the label of the noise component
_PER_COMPONENT = ("weights", "means", "covariances")  # the fields whose first axis is K


@dataclass(frozen=True, eq=False)
class Mixture:
    """K Gaussian or t components and, if there is a `box`, a uniform one. Arrays never change."""

    weights: Floats  # (K,), which with the noise weight add up to 1
    means: Floats  # (K, d)
    covariances: Floats  # (K, d, d); for t components, their scale matrices
    noise_weight: float = 0.0
    box: Floats | None = None  # (2, d): the corners of the noise component
    dof: float = math.inf  # the degrees of freedom that t components share; infinite for Gaussians

    @classmethod
    def from_values(cls, values: MixtureValues) -> Mixture:
        """The inverse of `values`."""
        return cls(np.array(values.weights), np.array(values.means), np.array(values.covariances))

    @property
    def values(self) -> MixtureValues:
        """The weights, means and covariances alone, in the form that settings hold."""
        return MixtureValues.of(self.weights / self.weights.sum(), self.means, self.covariances)

    @property
    def k(self) -> int:
        """The number of components, without the noise."""
        return len(self.weights)

    @property
    def d(self) -> int:
        """The number of columns."""
        return int(self.means.shape[1])

    @property
    def all_weights(self) -> Floats:
        """(K + 1,), with that of the noise last."""
        return np.append(self.weights, self.noise_weight)

    @property
    def variances(self) -> Floats:
        """(K, d): the diagonals of the covariances."""
        return np.diagonal(self.covariances, axis1=1, axis2=2)

    @property
    def as_gaussians(self) -> Mixture:
        """Gaussians with the same means and covariances. A t's exceed its scale matrices."""
        if math.isinf(self.dof):
            return self
        covariances = self.covariances * self.dof / (self.dof - 2)
        return replace(self, covariances=covariances, dof=math.inf)

    @property
    def by_size(self) -> Integers:
        """The components, largest first. Weights that differ only by rounding keep their order."""
        return np.argsort(-self.weights.round(12), kind="stable")

    def check(self) -> None:
        """Raise ValueError unless this is a mixture. For parameters that come from outside."""
        shares, covariances = self.all_weights, self.covariances
        if covariances.shape != (self.k, self.d, self.d) or self.means.shape != (self.k, self.d):
            raise ValueError("the arrays do not match")
        if not all(np.isfinite(each).all() for each in (shares, self.means, covariances)):
            raise ValueError("a parameter is not finite")
        if shares.min() < 0 or abs(shares.sum() - 1) > 1e-6:  # allows for rounded weights
            raise ValueError("the weights are not shares")
        if not np.allclose(covariances, covariances.transpose(0, 2, 1), atol=0):
            raise ValueError("a covariance is not symmetric")
        if not self.dof > 2:
            raise ValueError("a t has no covariance")
        np.linalg.cholesky(covariances)

    def reordered(self, order: Integers) -> Mixture:
        """These components, in this order."""
        return replace(self, **{name: getattr(self, name)[order] for name in _PER_COMPONENT})

    def marginal(self, columns: Integers) -> Mixture:
        """The mixture of these columns alone."""
        covariances = self.covariances[:, columns[:, None], columns]
        box = None if self.box is None else self.box[:, columns]
        return replace(self, means=self.means[:, columns], covariances=covariances, box=box)

    def with_components(self, weights: Floats, means: Floats, covariances: Floats) -> Mixture:
        """The noise stays as it is, and the weights are scaled to share the rest."""
        weights = weights * (1 - self.noise_weight) / weights.sum()
        return replace(self, weights=weights, means=means, covariances=covariances)

    def with_noise(self, weight: float, box: Floats) -> Mixture:
        """With a noise component, whose weight is taken from the others in proportion."""
        weights = self.weights * (1 - weight) / self.weights.sum()
        return replace(self, weights=weights, noise_weight=weight, box=box)

    def towards(self, other: Mixture, share: float) -> Mixture:
        """The parameters on the straight line from these (0) to the other's (1)."""
        between = {
            name: (1 - share) * getattr(self, name) + share * getattr(other, name)
            for name in (*_PER_COMPONENT, "noise_weight")
        }
        return replace(self, **between)
