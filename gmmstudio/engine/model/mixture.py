"""A mixture's parameters, by name. Only the kernels see them packed into one array."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, zip_longest

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.model.covariances import (
    Covariances,
    Factored,
    as_matrices,
    diagonals_of,
    interpolated,
    of_columns,
    pooled,
    rescaled,
)
from gmmstudio.options.parsing import MixtureValues

NOISE = -1  # the label of the noise component
_INDICATOR_VARIANCE = 0.01  # added to each indicator's, since those of one column add up to 1
_SMOOTHING = 0.1  # the share of a start's probabilities that is spread evenly over the levels
_FEWEST_FOR_LINES = 20  # columns; with fewer, `values` has whole matrices
_PER_COMPONENT = ("weights", "means", "spreads")  # the fields whose first axis is K


def padded(sets: Sequence[Sequence[int]]) -> Integers:
    """(C, m): sets of components, as `Mixture.pooled` takes them."""
    return np.array(list(zip_longest(*sets, fillvalue=-1))).T


@dataclass(frozen=True, eq=False)
class Mixture:
    """K Gaussian or t components and, if there is a `box`, a uniform one. Arrays never change.

    The last columns may be indicators, as in `Rows`. An indicator's mean is the probability of its
    level. Its covariances follow from the means, and serve only to draw and compare components.
    """

    weights: Floats  # (K,), which with the noise weight add up to 1
    means: Floats  # (K, d)
    # The covariances or, for t components, the scale matrices. If factored, they are of the
    # measurements alone.
    spreads: Covariances
    noise_weight: float = 0.0
    box: Floats | None = None  # (2, d): the corners of the noise component
    dof: float = math.inf  # the degrees of freedom that t components share; infinite for Gaussians
    categories: tuple[int, ...] = ()  # how many levels each categorical column has
    classes: tuple[int, ...] = ()  # (K,) each component's known class, or -1; empty if none has one

    @classmethod
    def from_values(cls, values: MixtureValues) -> Mixture:
        """The inverse of `values`."""
        means, lines = np.array(values.means), np.array(values.covariances)
        d = means.shape[-1]
        factored = d >= _FEWEST_FOR_LINES and lines.shape[2:] == (d,) and lines.shape[1] < d
        spreads = Factored(lines[:, 0], lines[:, 1:]) if factored else lines
        return cls(np.array(values.weights), means, spreads)

    @property
    def values(self) -> MixtureValues:
        """The weights, means and covariances alone, in the form that settings hold.

        With many columns, a factored covariance is a line of variances and a line for each factor.
        """
        joint = self.joint
        if isinstance(joint, Factored) and self.d >= max(_FEWEST_FOR_LINES, joint.n_factors + 2):
            joint = np.concatenate([joint.unique[:, None], joint.loadings], axis=1)
        return MixtureValues.of(self.weights / self.weights.sum(), self.means, as_matrices(joint))

    @property
    def k(self) -> int:
        """The number of components, without the noise."""
        return len(self.weights)

    @property
    def d(self) -> int:
        """The number of columns."""
        return int(self.means.shape[1])

    @property
    def n_measured(self) -> int:
        """The number of columns that are not indicators."""
        return self.d - sum(self.categories)

    @property
    def n_factors(self) -> int:
        """How many the covariances are stored with; 0 for matrices and for variances alone."""
        return self.spreads.n_factors if isinstance(self.spreads, Factored) else 0

    @property
    def measured(self) -> Mixture:
        """The mixture of the measurements alone."""
        return self.marginal(np.arange(self.n_measured)) if self.categories else self

    @property
    def probabilities(self) -> list[Floats]:
        """For each categorical column, (K, levels): the probability of each of its levels."""
        edges = accumulate(self.categories, initial=self.n_measured)
        return [self.means[:, first:last] for first, last in pairwise(edges)]

    @property
    def all_weights(self) -> Floats:
        """(K + 1,), with that of the noise last."""
        return np.append(self.weights, self.noise_weight)

    @property
    def joint(self) -> Covariances:
        """The covariances of all the columns, with any indicators."""
        factored = isinstance(self.spreads, Factored)
        return self._with_indicators(self.spreads) if factored and self.categories else self.spreads

    @property
    def covariances(self) -> Floats:
        """(K, d, d). With many columns, work on `joint` instead."""
        return as_matrices(self.joint)

    @property
    def variances(self) -> Floats:
        """(K, d): the diagonals of the covariances."""
        variances = diagonals_of(self.spreads)
        if variances.shape[1] == self.d:
            return variances
        p = self.means[:, self.n_measured :]
        return np.hstack([variances, p * (1 - p) + _INDICATOR_VARIANCE])

    @property
    def as_gaussians(self) -> Mixture:
        """Gaussians with the same means and covariances. A t's exceed its scale matrices."""
        if math.isinf(self.dof):
            return self
        scales = np.ones(self.d)
        scales[: self.n_measured] = math.sqrt(self.dof / (self.dof - 2))
        return replace(self, spreads=rescaled(self.spreads, scales), dof=math.inf)

    @property
    def by_size(self) -> Integers:
        """The components, largest first. Weights that differ only by rounding keep their order."""
        return np.argsort(-self.weights.round(12), kind="stable")

    def check(self) -> None:
        """Raise ValueError unless this is a mixture. For parameters that come from outside."""
        shares, covariances = self.all_weights, self.spreads
        if isinstance(covariances, Factored):  # these have an inverse if Ψ has
            if not (covariances.unique > 0).all() or not np.isfinite(self.variances).all():
                raise ValueError("a variance is not positive and finite")
            covariances = np.ones((self.k, 1, 1))
        elif covariances.shape != (self.k, self.d, self.d):
            raise ValueError("the arrays do not match")
        if self.means.shape != (self.k, self.d):
            raise ValueError("the arrays do not match")
        if not all(np.isfinite(each).all() for each in (shares, self.means, covariances)):
            raise ValueError("a parameter is not finite")
        if shares.min() < 0 or abs(shares.sum() - 1) > 1e-6:  # allows for rounded weights
            raise ValueError("the weights are not shares")
        if not np.allclose(covariances, covariances.transpose(0, 2, 1), atol=0):
            raise ValueError("a covariance is not symmetric")
        if not self.dof > 2:
            raise ValueError("a t has no covariance")
        if any(p.min() < 0 or abs(p.sum(axis=1) - 1).max() > 1e-6 for p in self.probabilities):
            raise ValueError("the probabilities are not shares")
        np.linalg.cholesky(covariances)

    def reordered(self, order: Integers) -> Mixture:
        """These components, in this order."""
        arrays = {name: getattr(self, name)[order] for name in _PER_COMPONENT}
        classes = self.classes and tuple(self.classes[k] for k in order)
        return replace(self, **arrays, classes=classes)

    def marginal(self, columns: Integers) -> Mixture:
        """The mixture of these columns alone, with any indicators taken for measurements."""
        measured = columns.max(initial=-1) < self.n_measured
        spreads = of_columns(self.spreads if measured else self.joint, columns)
        box = None if self.box is None else self.box[:, columns]
        means = self.means[:, columns]
        return replace(self, means=means, spreads=spreads, box=box, categories=())

    def pooled(self, members: Integers) -> Mixture:
        """One component with the weight, mean and covariance of each set of these.

        `members` (C, m) lists each set, and −1 fills up the shorter lists.
        """
        weights = np.where(members < 0, 0, self.weights[members])
        shares = weights / weights.sum(axis=1, keepdims=True)
        means = np.vecmat(shares, self.means[members])
        spreads = pooled(self.joint, members, shares, self.means[members] - means[:, None])
        return replace(self, weights=weights.sum(axis=1), means=means, spreads=spreads, classes=())

    def with_probabilities(self, probabilities: Sequence[Floats]) -> Mixture:
        """The same measurements, and categorical columns with these probabilities (K, levels)."""
        if not probabilities:
            return self
        means = np.hstack([self.means[:, : self.n_measured], *probabilities])
        changed = replace(self, means=means, categories=tuple(p.shape[1] for p in probabilities))
        if isinstance(self.spreads, Factored):
            return changed
        return replace(changed, spreads=changed._with_indicators(self.spreads))

    def _with_indicators(self, spreads: Covariances) -> Floats:
        """(K, d, d): these of the measurements, and the indicators' from their means."""
        first, covariances = self.n_measured, np.zeros((self.k, self.d, self.d))
        covariances[:, :first, :first] = as_matrices(spreads)[:, :first, :first]
        for p in self.probabilities:
            own = slice(first, first := first + p.shape[1])
            diagonal = (p + _INDICATOR_VARIANCE)[:, None] * np.eye(p.shape[1])
            covariances[:, own, own] = diagonal - p[:, None] * p[:, :, None]
        return covariances

    def smoothed(self) -> Mixture:
        """With every probability well above 0, as a start needs: EM raises a tiny one slowly."""
        clipped = (np.maximum(p, 1e-9) for p in self.probabilities)
        shares = (p / p.sum(axis=1, keepdims=True) for p in clipped)
        return self.with_probabilities([p + _SMOOTHING * (1 / p.shape[1] - p) for p in shares])

    def with_components(self, weights: Floats, means: Floats, spreads: Covariances) -> Mixture:
        """A start with other components. The noise stays, and the weights share the rest."""
        weights = weights * (1 - self.noise_weight) / weights.sum()
        changed = replace(self, weights=weights, means=means, spreads=spreads, classes=())
        return changed.smoothed()

    def with_noise(self, weight: float, box: Floats) -> Mixture:
        """With a noise component, whose weight is taken from the others in proportion."""
        weights = self.weights * (1 - weight) / self.weights.sum()
        return replace(self, weights=weights, noise_weight=weight, box=box)

    def towards(self, other: Mixture, share: float) -> Mixture:
        """The parameters on the straight line from these (0) to the other's (1)."""
        between = {
            name: (1 - share) * getattr(self, name) + share * getattr(other, name)
            for name in ("weights", "means", "noise_weight")
        }
        return replace(self, **between, spreads=interpolated(self.spreads, other.spreads, share))
