"""The covariances of K components, as matrices or in a form that has no d × d array."""

from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers

_BLOCK_CELLS = 2**22  # of the matrices that are solved at once, which bounds the memory


@dataclass(frozen=True, eq=False)
class Factored:
    """Each covariance is Ψ + ΛΛᵀ, where Ψ is diagonal. An upright one has no factors."""

    unique: Floats  # (K, d) the diagonal of Ψ
    loadings: Floats  # (K, q, d) Λᵀ

    @classmethod
    def upright(cls, variances: Floats) -> Factored:
        """With these variances (K, d), and no correlation."""
        return cls(variances, np.zeros((len(variances), 0, variances.shape[1])))

    @property
    def n_factors(self) -> int:
        """q."""
        return int(self.loadings.shape[1])

    def __getitem__(self, components: Integers | Flags | slice) -> Factored:
        return Factored(self.unique[components], self.loadings[components])


type Covariances = Floats | Factored  # as an array, they are (K, d, d)


def as_matrices(covariances: Covariances) -> Floats:
    """(K, d, d)."""
    if not isinstance(covariances, Factored):
        return covariances
    (k, d), loadings = covariances.unique.shape, covariances.loadings
    matrices = loadings.mT @ loadings if covariances.n_factors else np.zeros((k, d, d))
    np.einsum("kii->ki", matrices)[:] += covariances.unique
    return matrices


def upright_if_diagonal(covariances: Covariances) -> Covariances:
    """The same covariances, without their matrices if those hold nothing but variances."""
    if isinstance(covariances, Factored):
        return covariances
    diagonals = diagonals_of(covariances)
    diagonal = np.count_nonzero(covariances) == np.count_nonzero(diagonals)
    return Factored.upright(diagonals.copy()) if diagonal else covariances


def diagonals_of(covariances: Covariances) -> Floats:
    """(K, d): the variances."""
    if not isinstance(covariances, Factored):
        return np.diagonal(covariances, axis1=1, axis2=2)
    if not covariances.n_factors:
        return covariances.unique
    return np.asarray(covariances.unique + np.square(covariances.loadings).sum(axis=1))


def of_columns(covariances: Covariances, columns: Integers) -> Covariances:
    """Those of some columns alone."""
    if not isinstance(covariances, Factored):
        return covariances[:, columns[:, None], columns]
    return Factored(covariances.unique[:, columns], covariances.loadings[:, :, columns])


def rescaled(covariances: Covariances, scales: Floats) -> Covariances:
    """With each column multiplied by a scale: (d,), or (K, 1) for one scale to each component."""
    if not isinstance(covariances, Factored):
        return covariances * (scales[..., :, None] * scales[..., None, :])
    scales = scales[..., : covariances.unique.shape[1]]  # any others are of indicators
    return Factored(covariances.unique * scales**2, covariances.loadings * scales[..., None, :])


def projected(covariances: Covariances, matrix: Floats) -> Floats:
    """(K, m, m): those of the rows' products with a matrix (m, d)."""
    if not isinstance(covariances, Factored):
        return matrix @ covariances @ matrix.T
    loadings = covariances.loadings @ matrix.T
    return (matrix * covariances.unique[:, None]) @ matrix.T + loadings.mT @ loadings


def _inner(loadings: Floats, precisions: Floats) -> Floats:
    """(K, q, q): I + ΛᵀΨ⁻¹Λ, through which Woodbury's identity inverts a factored covariance."""
    return np.eye(loadings.shape[1]) + (loadings * precisions[:, None]) @ loadings.mT


def solve(covariances: Covariances, vectors: Floats) -> Floats:
    """(K, d, m): each covariance's inverse times its vectors (K, d, m)."""
    if not isinstance(covariances, Factored):
        spreads = np.sqrt(diagonals_of(covariances))[:, :, None]  # or mixed units would lose digits
        return np.linalg.solve(covariances / (spreads * spreads.mT), vectors / spreads) / spreads
    unique, loadings = covariances.unique[:, :, None], covariances.loadings
    if covariances.n_factors:
        inner = _inner(loadings, 1 / covariances.unique)
        vectors = vectors - loadings.mT @ np.linalg.solve(inner, loadings @ (vectors / unique))
    return vectors / unique


def log_determinants(covariances: Covariances) -> Floats:
    """(K,)."""
    if not isinstance(covariances, Factored):
        return np.asarray(np.linalg.slogdet(covariances)[1])
    inner = _inner(covariances.loadings, 1 / covariances.unique)
    return np.asarray(np.log(covariances.unique).sum(axis=1) + np.linalg.slogdet(inner)[1])


def pooled(
    covariances: Covariances, members: Integers, shares: Floats, offsets: Floats
) -> Covariances:
    """The covariance of each of C sets of components.

    Each set has `members` (C, m) in these `shares` (C, m), at `offsets` (C, m, d) from its mean.
    """
    count, size, d = offsets.shape
    between = offsets * np.sqrt(shares)[:, :, None]
    if isinstance(covariances, Factored) and size * (covariances.n_factors + 1) < d:
        within = covariances.loadings[members] * np.sqrt(shares)[:, :, None, None]
        loadings = np.concatenate([within.reshape(count, -1, d), between], axis=1)
        return Factored(np.einsum("cm,cmj->cj", shares, covariances.unique[members]), loadings)
    within = np.einsum("cm,cmij->cij", shares, as_matrices(covariances)[members])
    return np.asarray(within + between.mT @ between)


def interpolated(first: Covariances, second: Covariances, share: float) -> Covariances:
    """The parameters on the straight line from the first (0) to the second (1)."""

    def between(a: Floats, b: Floats) -> Floats:
        return (1 - share) * a + share * b

    match first, second:
        case Factored(a, loadings_a), Factored(b, loadings_b) if (
            loadings_a.shape == loadings_b.shape
        ):
            return Factored(between(a, b), between(loadings_a, loadings_b))
    return between(as_matrices(first), as_matrices(second))


def correlate(
    covariances: Covariances, labels: Integers, normals: Floats, rng: np.random.Generator
) -> None:
    """Give independent standard normals (n, d) the covariances of their components (n,)."""
    for k in range(len(diagonals_of(covariances))):
        own = np.flatnonzero(labels == k)
        if isinstance(covariances, Factored):
            normals[own] *= np.sqrt(covariances.unique[k])
            if covariances.n_factors:
                factors = rng.standard_normal((len(own), covariances.n_factors))
                normals[own] += factors @ covariances.loadings[k]
        else:
            normals[own] = normals.take(own, axis=0) @ np.linalg.cholesky(covariances[k]).T


def conditional_means(covariances: Covariances, labels: Integers, offsets: Floats) -> Floats:
    """(n, d): offsets from the means of components (n,), with each NaN at its expected value."""
    seen, d = ~np.isnan(offsets), offsets.shape[1]
    known, expected = np.where(seen, offsets, 0), np.empty(offsets.shape)
    lines = covariances.n_factors if isinstance(covariances, Factored) else d
    for rows in np.array_split(np.arange(len(labels)), 1 + offsets.size * lines // _BLOCK_CELLS):
        own = covariances[labels[rows]]
        if isinstance(own, Factored):
            precisions = seen[rows] / own.unique
            scores = np.matvec(own.loadings, precisions * known[rows])[..., None]
            factors = np.linalg.solve(_inner(own.loadings, precisions), scores)[..., 0]
            expected[rows] = np.vecmat(factors, own.loadings)
        else:
            observed = np.where(seen[rows, :, None] & seen[rows, None], own, np.eye(d))
            expected[rows] = np.matvec(own, np.linalg.solve(observed, known[rows, :, None])[..., 0])
    return np.where(seen, known, expected)
