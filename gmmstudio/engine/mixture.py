"""A Gaussian mixture's parameters, as a value."""

from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers

NOISE = -1  # the label of the noise component


@dataclass(frozen=True, eq=False)
class Mixture:
    packed: Floats  # in the kernels' layout
    box: Floats | None = None  # (2, d): the corners of the uniform noise component, if any

    def __post_init__(self) -> None:
        self.packed.flags.writeable = False

    @classmethod
    def of(
        cls,
        weights: Floats,
        means: Floats,
        covariances: Floats,
        noise_weight: float = 0.0,
        box: Floats | None = None,
    ) -> Mixture:
        """From arrays (K,), (K, d) and (K, d, d)."""
        k, d = means.shape
        packed = np.zeros((k + 1, d + 1, d + 1))
        packed[:k, d, d], packed[:k, d, :d], packed[:k, :d, :d] = weights, means, covariances
        packed[k, d, d] = noise_weight
        return cls(packed, box)

    @property
    def k(self) -> int:
        return len(self.packed) - 1

    @property
    def d(self) -> int:
        return int(self.packed.shape[1]) - 1

    @property
    def weights(self) -> Floats:
        return self.packed[:-1, -1, -1]

    @property
    def means(self) -> Floats:
        return self.packed[:-1, -1, :-1]

    @property
    def covariances(self) -> Floats:
        return self.packed[:-1, :-1, :-1]

    @property
    def noise_weight(self) -> float:
        return float(self.packed[-1, -1, -1])

    @property
    def log_widths(self) -> Floats:
        if self.box is None:
            return np.zeros(self.d)
        widths = self.box[1] - self.box[0]
        return np.log(np.where(widths > 0, widths, 1.0))

    @property
    def by_size(self) -> Integers:
        """The components, largest first. Weights that differ only by rounding keep their order."""
        return np.argsort(-self.weights.round(12), kind="stable")

    def check(self) -> None:
        """Raise ValueError unless this is a mixture. For parameters that come from a file."""
        shares = self.packed[:, -1, -1]
        if not np.isfinite(self.packed).all() or shares.min() < 0 or abs(shares.sum() - 1) > 1e-6:
            raise ValueError("the weights are not shares")
        if not np.allclose(self.covariances, self.covariances.transpose(0, 2, 1), atol=0):
            raise ValueError("a covariance is not symmetric")
        np.linalg.cholesky(self.covariances)

    def reordered(self, order: Integers) -> Mixture:
        return Mixture(self.packed[[*order, self.k]], self.box)

    def marginal(self, columns: Integers) -> Mixture:
        kept = np.append(columns, self.d)
        box = None if self.box is None else self.box[:, columns]
        return Mixture(np.ascontiguousarray(self.packed[:, kept[:, None], kept]), box)

    def with_components(self, weights: Floats, means: Floats, covariances: Floats) -> Mixture:
        """The noise stays as it is, and the weights are scaled to share the rest."""
        weights = weights * (1 - self.noise_weight) / weights.sum()
        return Mixture.of(weights, means, covariances, self.noise_weight, self.box)

    def with_noise(self, weight: float, box: Floats) -> Mixture:
        weights = self.weights * (1 - weight) / self.weights.sum()
        return Mixture.of(weights, self.means, self.covariances, weight, box)

    def rescaled(self, scales: Floats, shifts: Floats) -> Mixture:
        """The mixture of x × scales + shifts."""
        return Mixture.of(
            self.weights,
            self.means * scales + shifts,
            self.covariances * np.outer(scales, scales),
            self.noise_weight,
            None if self.box is None else self.box * scales + shifts,
        )

    def standardised(self, scales: Floats, shifts: Floats) -> Mixture:
        """The mixture of (x − shifts) / scales."""
        return self.rescaled(1 / scales, -shifts / scales)

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """Draw a component by weight, then a point from it, n times."""
        shares = self.packed[:, -1, -1]
        labels = rng.choice(self.k + 1, n, p=shares / shares.sum())
        points = rng.standard_normal((n, self.d))
        for k, factor in enumerate(np.linalg.cholesky(self.covariances)):
            chosen = np.flatnonzero(labels == k)
            points[chosen] = points[chosen] @ factor.T + self.means[k]
        if self.box is not None:
            chosen = np.flatnonzero(labels == self.k)
            points[chosen] = rng.uniform(self.box[0], self.box[1], (len(chosen), self.d))
            labels[chosen] = NOISE
        return points, labels
