"""The types of component: each one's constraints, count of parameters, samples and tails.

Densities and M-steps run in the kernels, which take a `Density` and `Constraints` made here.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import Constraints, Density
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

    def n_parameters(self, k: int, d: int) -> int:
        """The free parameters in the means and covariances of K components."""
        return k * d + self.family.n_covariance_parameters(k, d) - bool(self.variance)

    def constraints(self, rows: Rows) -> Constraints:
        """What the M-step kernel needs to fit the covariances of these rows."""
        if self.ridge is not None:
            return Constraints(*self.family.freedoms, np.zeros(0), float(self.ridge), self.variance)
        floors = np.full(rows.d, rows.floors.max()) if self.family.spherical else rows.floors
        return Constraints(*self.family.freedoms, floors, 0.0, self.variance)

    @staticmethod
    def sample(mixture: Mixture, k: int, standard_normal: Floats) -> Floats:
        """Points (n, d) of component k, from as many standard normal ones."""
        factor = np.linalg.cholesky(mixture.covariances[k])
        return np.asarray(standard_normal @ factor.T + mixture.means[k])

    @staticmethod
    def tail(squared_distances: Floats, d: int | Integers) -> Floats:
        """The share of a component beyond each squared Mahalanobis distance, in d columns."""
        return np.asarray(chdtrc(d, squared_distances))


class Uniform:
    """The noise component. Its box is that of the rows, so the M-step fits only its weight."""

    N_PARAMETERS = 2  # its weight and its volume, as mclust counts them

    @staticmethod
    def log_widths(mixture: Mixture) -> Floats:
        """(d,): the log density is minus their sum, over the cells that a row has."""
        if mixture.box is None:
            return np.zeros(mixture.d)
        widths = mixture.box[1] - mixture.box[0]
        return np.log(np.where(widths > 0, widths, 1.0))


def pack(mixture: Mixture) -> Floats:
    """(K + 1, d + 1, d + 1): the layout that `kernels.layout` describes."""
    k, d = mixture.means.shape
    packed = np.zeros((k + 1, d + 1, d + 1))
    packed[:k, :d, :d], packed[:k, d, :d] = mixture.covariances, mixture.means
    packed[:k, d, d], packed[k, d, d] = mixture.weights, mixture.noise_weight
    return packed


def unpack(packed: Floats, box: Floats | None) -> Mixture:
    """The inverse of `pack`. The mixture's arrays are views of the packed one."""
    packed.flags.writeable = False
    parts = packed[:-1, -1, -1], packed[:-1, -1, :-1], packed[:-1, :-1, :-1]
    return Mixture(*parts, float(packed[-1, -1, -1]), box)


def density_of(mixture: Mixture, rows: Rows, diagonal: bool | None = None) -> Density:
    """A mixture in the form that the kernels evaluate on these rows."""
    if diagonal is None:
        diagonal = np.count_nonzero(mixture.covariances) == mixture.k * mixture.d
    packed = pack(mixture)
    precisions = np.zeros(packed.shape if rows.has_missing else (0, 0, 0))
    log_widths = Uniform.log_widths(mixture)
    density = Density(np.zeros(packed.shape), precisions, log_widths, bool(diagonal))
    if not compiled.factorise(packed, density):
        raise SingularCovariance
    return density


def sample_from(mixture: Mixture, n: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """Points (n, d), and the component (n,) that each was drawn from."""
    shares = mixture.all_weights
    labels = rng.choice(mixture.k + 1, n, p=shares / shares.sum())
    points = rng.standard_normal((n, mixture.d))
    for k in range(mixture.k):
        chosen = np.flatnonzero(labels == k)
        points[chosen] = Gaussian.sample(mixture, k, points[chosen])
    if mixture.box is not None:
        chosen = np.flatnonzero(labels == mixture.k)
        points[chosen] = rng.uniform(mixture.box[0], mixture.box[1], (len(chosen), mixture.d))
        labels[chosen] = NOISE
    return points, labels
