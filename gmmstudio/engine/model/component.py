"""The types of component: each one's constraints, count of parameters, samples and tails.

Densities and M-steps run in the kernels, which take a `Density` and `Constraints` made here.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
lazy from scipy.special import betainc, chdtrc, stdtr

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import Constraints, Density
from gmmstudio.engine.model.covariances import Covariances, Factored, correlate
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.errors import InputError
lazy from gmmstudio.engine.kernels import compiled


class SingularCovariance(InputError):
    """A covariance has no inverse, as can happen with the variance floors off."""

    def __init__(self) -> None:
        super().__init__(
            "A component's covariance is singular; use fewer components, a simpler covariance "
            "family or the automatic variance floor."
        )


@dataclass(frozen=True)
class Gaussian:
    """Gaussian components, whose covariances are constrained to a family."""

    family: Family
    ridge: float | None = None  # added to every variance; None to use the rows' floors instead
    variance: float = 0.0  # if not zero, what a spherical family's variance is held at
    floors: tuple[float, ...] = ()  # (d,) regularising variance floors, above those of the rows

    dof = math.inf  # a t with infinite degrees of freedom is a Gaussian

    def n_parameters(self, k: int, d: int) -> int:
        """The free parameters in the means and covariances of K components."""
        return k * d + self.family.n_covariance_parameters(k, d) - bool(self.variance)

    def constraints(self, rows: Rows) -> Constraints:
        """What the M-step kernel needs to fit the covariances of these rows."""
        if self.ridge is not None:
            return Constraints(*self.family.freedoms, np.zeros(0), float(self.ridge), self.variance)
        floors = np.maximum(rows.floors, self.floors or 0)[: rows.n_measured]
        floors = np.full_like(floors, floors.max(initial=0)) if self.family.spherical else floors
        return Constraints(*self.family.freedoms, floors, 0.0, self.variance)


@dataclass(frozen=True)
class StudentT(Gaussian):
    """t components, whose scale matrices are constrained as a Gaussian's covariances are."""

    dof: float = 4.0  # the degrees of freedom, which all the components share

    def n_parameters(self, k: int, d: int) -> int:
        """Those of Gaussians, and the degrees of freedom."""
        return super().n_parameters(k, d) + 1


def with_dof(component: Gaussian, dof: float) -> Gaussian:
    """The same constraints on t components or, if `dof` is infinite, on Gaussians."""
    shared = component.family, component.ridge, component.variance, component.floors
    return StudentT(*shared, dof) if math.isfinite(dof) else Gaussian(*shared)


def tail_shares(falls: Floats, d: int | Integers, dof: float) -> Floats:
    """The share of a component that lies where its log density has fallen further, in d columns."""
    if math.isinf(dof):
        return np.asarray(chdtrc(d, 2 * falls))
    return np.asarray(betainc(dof / 2, d / 2, np.exp(-2 * falls / (dof + d))))


def standard_cdf(z: Floats, dof: float) -> Floats:
    """The share of a standard Gaussian or t that lies below each of a few values."""
    if math.isinf(dof):  # without SciPy, which is slow to import
        return np.asarray(np.vectorize(math.erfc)(-z / math.sqrt(2)) / 2)
    return np.asarray(stdtr(dof, z))


def squared_radius(share: float, dof: float) -> float:
    """The squared Mahalanobis distance that encloses a share of a two-dimensional component."""
    gaussian = -2 * math.log1p(-share)
    return gaussian if math.isinf(dof) else dof * math.expm1(gaussian / dof)


def n_categorical_parameters(k: int, categories: tuple[int, ...]) -> int:
    """The free probabilities of K components, in columns with these numbers of levels."""
    return k * (sum(categories) - len(categories))


class Uniform:
    """The noise component. Its box is that of the rows, so the M-step fits only its weight."""

    N_PARAMETERS = 2  # its weight and its volume, as mclust counts them

    @staticmethod
    def log_widths(mixture: Mixture) -> Floats:
        """(d,): the log density is minus their sum, over the measurements that a row has."""
        if mixture.box is None:
            return np.zeros(mixture.n_measured)
        widths = (mixture.box[1] - mixture.box[0])[: mixture.n_measured]
        return np.log(np.where(widths > 0, widths, 1.0))


def pack(mixture: Mixture) -> Floats:
    """(K + 1, h + 1, D + 1): the layout that `kernels.layout` describes."""
    k, d, spreads = mixture.k, mixture.n_measured, mixture.spreads
    lines = spreads.n_factors + 1 if isinstance(spreads, Factored) else d
    packed = np.zeros((k + 1, lines + 1, mixture.d + 1))
    if isinstance(spreads, Factored):
        packed[:k, 0, :d], packed[:k, 1:-1, :d] = spreads.unique, spreads.loadings
    else:
        packed[:k, :d, :d] = spreads[:, :d, :d]
    packed[:k, -1, :d] = mixture.means[:, :d]
    packed[:k, -1, d], packed[k, -1, d] = mixture.weights, mixture.noise_weight
    if sizes := mixture.categories:
        packed[:k, -1, d + 1 :] = mixture.means[:, d:]
        packed[k, -1, d + 1 :] = 1 / np.repeat(sizes, sizes)
    return packed


def pack_with_means(mixture: Mixture, means: Floats) -> Floats:
    """(B, …): a mixture, packed with each of several sets of means (B, K, d)."""
    packed = np.repeat(pack(mixture)[None], len(means), axis=0)
    packed[:, :-1, -1, : mixture.n_measured] = means
    return packed


def unpack_spreads(entries: Floats, like: Mixture) -> Covariances:
    """The measurements' covariances in some packed entries (K, h + 1, D + 1)."""
    lines = entries[:, :-1, : like.n_measured]
    return Factored(lines[:, 0], lines[:, 1:]) if isinstance(like.spreads, Factored) else lines


def unpack(packed: Floats, like: Mixture) -> Mixture:
    """The inverse of `pack`. What EM does not fit is taken from another mixture of that form."""
    packed.flags.writeable = False
    d, last = like.n_measured, packed[:-1, -1]
    parts = last[:, d], last[:, :d], unpack_spreads(packed[:-1], like)
    mixture = Mixture(*parts, float(packed[-1, -1, d]), like.box, like.dof, (), like.classes)
    edges = accumulate(like.categories, initial=d + 1)
    return mixture.with_probabilities([last[:, a:b] for a, b in pairwise(edges)])


def density_of(mixture: Mixture, rows: Rows, family: Family | None = None) -> Density:
    """A mixture in the form that the kernels evaluate on these rows, for any EM in this family."""
    packed = pack(mixture)
    tied = mixture.n_factors > 0 and (
        family.tied if family else (packed[:-1, :-1] == packed[0, :-1]).all()
    )
    density = Density(
        np.zeros(packed.shape),
        np.zeros(packed.shape if rows.has_missing else (0, 0, 0)),
        Uniform.log_widths(mixture),
        isinstance(mixture.spreads, Factored),
        bool(tied),
        float(mixture.dof),
        _peak_excess(mixture.dof, mixture.n_measured),
        np.array(mixture.categories, np.int64),
        np.array(mixture.classes and (*mixture.classes, -1), float),
    )
    if not compiled.factorise(packed, density):
        raise SingularCovariance
    return density


@cache
def _peak_excess(dof: float, d: int) -> Floats:
    """`Density.peak_excess`: the log of a t's normalising constant over a Gaussian's."""
    half = dof / 2
    seen = range(d, -1, -1) if math.isfinite(dof) else ()
    return np.array(
        [math.lgamma(half + n / 2) - math.lgamma(half) - n / 2 * math.log(half) for n in seen]
    )


def sample_from(mixture: Mixture, n: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """Points (n, d), and the component (n,) that each was drawn from."""
    shares, measured = mixture.all_weights, mixture.measured
    labels = rng.choice(mixture.k + 1, n, p=shares / shares.sum())
    points = rng.standard_normal((n, measured.d))
    correlate(measured.spreads, labels, points, rng)
    if math.isfinite(mixture.dof):
        points /= np.sqrt(rng.chisquare(mixture.dof, (n, 1)) / mixture.dof)
    points += measured.means.take(labels, axis=0, mode="clip")
    noise = np.flatnonzero(labels == mixture.k)
    if measured.box is not None:
        points[noise] = rng.uniform(measured.box[0], measured.box[1], (len(noise), measured.d))
    indicators = [_sample_levels(each, labels, rng) for each in mixture.probabilities]
    labels[noise] = NOISE
    return np.hstack([points, *indicators]) if indicators else points, labels


def _sample_levels(probabilities: Floats, labels: Integers, rng: np.random.Generator) -> Floats:
    """(n, levels): indicators drawn for these components (n,), of which K is the noise."""
    size = probabilities.shape[1]
    cumulative = np.vstack([probabilities, np.full(size, 1 / size)]).cumsum(axis=1)
    levels = (cumulative[labels, :-1] < rng.random((len(labels), 1))).sum(axis=1)
    return np.asarray(np.eye(size)[levels])
