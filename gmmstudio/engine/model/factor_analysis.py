"""Factor analysis of one group of rows, by iterated principal axes. EM starts from it."""

from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats

_SPARE_AXES = 3  # subspace iteration finds the leading axes sooner if it carries a few more
_LEAST_LOADING = 0.01  # squared, over the unique variance; EM could never raise one from 0


class Factors(NamedTuple):
    """The leading principal axes of some rows, once each column is divided by its unique spread."""

    unique: Floats  # (d,) the variances that the factors leave
    axes: Floats  # (q, d) orthonormal
    variances: Floats  # (q,) along the axes, largest first; noise alone gives about 1

    @property
    def loadings(self) -> Floats:
        """(q, d): the likeliest, given the unique variances."""
        lengths = np.sqrt(np.maximum(self.variances - 1, _LEAST_LOADING))
        return np.asarray(lengths[:, None] * self.axes * np.sqrt(self.unique))


def principal_axes(
    points: Floats, count: int, rounds: int, guess: Floats | None = None
) -> tuple[Floats, Floats]:
    """The leading axes (count, d) of points (n, d) through the origin, and the sums of squares.

    By subspace iteration (Halko, Martinsson and Tropp, 2011), from a guess or from random sums of
    the points, so that the order of the columns does not matter.
    """
    if guess is None:
        guess = np.random.default_rng(0).standard_normal((count, len(points))) @ points
    for _ in range(rounds):
        guess = (np.linalg.qr(guess.T)[0].T @ points.T) @ points
    basis = np.linalg.qr(guess.T)[0].T
    scores = basis @ points.T
    squares, rotation = np.linalg.eigh(scores @ scores.T)
    return rotation.T[::-1] @ basis, np.maximum(squares[::-1], 0)


def factor_analysis(residuals: Floats, q: int, floors: Floats, rounds: int = 2) -> Factors:
    """Rough estimates for q factors, from rows (n, d) whose outer products add up to a covariance."""
    count = min(q + _SPARE_AXES, residuals.shape[1])
    totals = np.einsum("nj,nj->j", residuals, residuals)
    unique, guess = np.maximum(totals, floors), None
    for remaining in range(rounds, -1, -1):
        axes, variances = principal_axes(residuals / np.sqrt(unique), count, 0, guess)
        found = Factors(unique, axes[:q], variances[:q])
        if remaining:
            # At first Ψ is the whole variance, and too large to subtract from the factors' part.
            common = np.maximum(found.variances - (guess is not None), 0) @ found.axes**2 * unique
            unique = np.maximum(totals - common, floors)
            guess = ((axes / np.sqrt(found.unique)) @ residuals.T) @ residuals / np.sqrt(unique)
    return found
