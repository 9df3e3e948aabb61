"""Factor-analytic covariances Σ = Ψ + ΛΛᵀ (McLachlan, Peel and Bean, 2003).

Ψ is diagonal, and Λ has the loadings of q factors. By Woodbury's identity Σ⁻¹ = Ψ⁻¹ − BᵀB for a B
of q lines, so nothing here is d × d. The whiteners hold Ψ^-½ and B, each times √½.
"""

import math

from gmmstudio.arrays import Flags, Floats
from gmmstudio.engine.kernels.jit import allocating_subroutine, floats, subroutine
from gmmstudio.engine.kernels.lanes import Lanes, every, load, store
from gmmstudio.engine.kernels.layout import EQUAL, FREE, LEAST_WEIGHT, Constraints
from gmmstudio.engine.kernels.matrices import cholesky, dot, to_precision, whiten

_BLOCK = 64  # columns of a tile (16 kB), which stay in the fastest cache for all the factors
_LEAST_SIZE = 1e-12  # of a component, relative to its last; one row alone would give 0


@subroutine
def _multiply_lines(matrix: Floats, small: Floats, d: int, transposed: bool) -> None:
    """Multiply the q lines after the first by a lower triangle (q, q), or by its transpose."""
    q = len(matrix) - 2
    for step in range(q):
        f = step if transposed else q - 1 - step  # so that a line is read before it is overwritten
        line = matrix[1 + f]
        for j in range(d):
            line[j] *= small[f, f]
        for g in range(f + 1 if transposed else 0, q if transposed else f):
            factor, other = small[g, f] if transposed else small[f, g], matrix[1 + g]
            for j in range(d):
                line[j] += factor * other[j]


@subroutine
def whiten_factors(matrix: Floats, d: int, small: Floats) -> float:
    """Given Ψ^-½ in the first line, turn Λ into B. Gives what Λ adds to the log determinant."""
    q = len(matrix) - 2
    for f in range(q):
        for j in range(d):
            matrix[1 + f, j] *= matrix[0, j]
        for g in range(f + 1):
            small[f, g] = (f == g) + dot(matrix[1 + f], matrix[1 + g], d)
    log_determinant = whiten(small, q, False)
    _multiply_lines(matrix, small, d, False)
    for f in range(q):
        for j in range(d):
            matrix[1 + f, j] *= matrix[0, j]
    return log_determinant


@subroutine
def score_factors(whiteners: Floats, offsets: Floats, k: int, d: int) -> Lanes:
    """Put B·z after component k's d offsets z, and give its squared length."""
    q = offsets.shape[1] - d
    for first in range(0, d, _BLOCK):
        for f in range(q):
            score = load(offsets, k, d + f) if first else every(0.0)
            for j in range(first, first + _BLOCK if first + _BLOCK < d else d):
                score += whiteners[k, 1 + f, j] * load(offsets, k, j)
            store(offsets, k, d + f, score)
    length = every(0.0)
    for f in range(q):
        length += load(offsets, k, d + f) * load(offsets, k, d + f)
    return length


@subroutine
def shift_scores(whiteners: Floats, offsets: Floats, k: int, d: int) -> Lanes:
    """Like `score_factors`, from the first component's scores, where all have one covariance."""
    length = every(0.0)
    for f in range(offsets.shape[1] - d):
        score = load(offsets, 0, d + f) - whiteners[k, 1 + f, d]
        store(offsets, k, d + f, score)
        length += score * score
    return length


@subroutine
def prepare_shifts(whiteners: Floats, k: int, d: int) -> None:
    """Note in the spare column the scores of component k's mean, under the first component."""
    for f in range(1, whiteners.shape[1] - 1):
        shift = 0.0
        for j in range(d):
            shift += whiteners[0, f, j] * (whiteners[k, -1, j] - whiteners[0, -1, j])
        whiteners[k, f, d] = shift


@subroutine
def _update(moments: Floats, whitener: Floats, d: int, small: Floats) -> None:
    """One step of parameter-expanded EM (Liu, Rubin and Wu, 1998), for a scatter matrix S.

    `moments` goes in as the diagonal of S and T = S·Bᵀ, and comes out as Ψ and Λ, where
    ΛΛᵀ = T·(I + B·T)⁻¹·Tᵀ. Of the Λ that fit, this is the one that stays put once EM converges.
    """
    q = len(moments) - 2
    for f in range(q):
        for g in range(f + 1):  # halved, as B and T each carry √½
            small[f, g] = (f == g) / 2 + dot(whitener[1 + f], moments[1 + g], d)
    whiten(small, q, False)
    to_precision(small, q, False)
    cholesky(small, q, False)
    _multiply_lines(moments, small, d, True)
    for f in range(q):
        for j in range(d):
            moments[0, j] -= moments[1 + f, j] * moments[1 + f, j]


@subroutine
def _add_multiple(target: Floats, source: Floats, first: float, rest: float, d: int) -> None:
    """Add a multiple of the first line, and another multiple of each of the factors' lines."""
    for i in range(len(target) - 1):
        factor = rest if i else first
        for j in range(d):
            target[i, j] += factor * source[i, j]


@subroutine
def _set_size(target: Floats, shape: Floats, size: float, d: int) -> None:
    """Make a covariance a multiple of another."""
    for i in range(len(target) - 1):
        factor = math.sqrt(size) if i else size
        for j in range(d):
            target[i, j] = factor * shape[i, j]


@allocating_subroutine
def fit_factors(mixture: Floats, whiteners: Floats, d: int, family: Constraints) -> None:
    """The M-step, from each component's moments as `_update` takes them."""
    count, q = len(mixture) - 1, mixture.shape[1] - 2
    small, pooled, sizes = floats((q, q)), floats((q + 2, d)), floats((count,))
    for k in range(count):
        moments, whitener, weight = mixture[k], whiteners[k], mixture[k, -1, d]
        # Sizes are relative to the first component's last covariance.
        ratio, sizes[k] = whiteners[0, 0, 0] / whitener[0, 0], 1.0
        if weight <= LEAST_WEIGHT:  # an empty component has its last parameters, and no moments
            continue
        if family.shape == FREE:
            _update(moments, whitener, d, small)
            continue
        if family.volume == FREE:
            trace = 0.0
            for j in range(d):
                trace += whitener[0, j] * whitener[0, j] * moments[0, j]
            for f in range(q):
                trace -= dot(whitener[1 + f], moments[1 + f], d)
            sizes[k] = ratio * ratio * (2 * trace / d + _LEAST_SIZE)
        share = weight / (1 - mixture[count, -1, d]) / sizes[k]
        _add_multiple(pooled, moments, share, share * ratio, d)
    if family.shape == EQUAL:
        _update(pooled, whiteners[0], d, small)
        for k in range(count):
            _set_size(mixture[k], pooled, sizes[k], d)


@subroutine
def _raise_to_floors(matrix: Floats, family: Constraints, d: int) -> bool:
    """Apply the ridge or the floors to Ψ. True if a floor binds."""
    floored = False
    for j in range(d):
        matrix[0, j] += family.ridge
        if len(family.floors) and not matrix[0, j] > family.floors[j]:
            matrix[0, j], floored = family.floors[j], True
    return floored


@allocating_subroutine
def constrain_factors(mixture: Floats, d: int, family: Constraints, floored: Flags) -> None:
    """Apply the floors and, since extrapolation can lose it, make covariances proportional again.

    The floors hold for the mean of proportional covariances, and for each on average over columns.
    """
    count = len(mixture) - 1
    if family.shape == FREE or family.volume == EQUAL:
        for k in range(count):
            floored[k] = _raise_to_floors(mixture[k], family, d)
        return
    shape, sizes, mean_size = floats((mixture.shape[1], d)), floats((count,)), 0.0
    for k in range(count):
        for j in range(d):
            sizes[k] += abs(mixture[k, 0, j])
        mean_size += sizes[k] * mixture[k, -1, d] / (1 - mixture[count, -1, d])
    for k in range(count):
        sizes[k] /= mean_size
        share = mixture[k, -1, d] / (1 - mixture[count, -1, d])
        _add_multiple(shape, mixture[k], share / sizes[k], share / math.sqrt(sizes[k]), d)
    any_floored, margin = _raise_to_floors(shape, family, d), 0.0
    for j in range(len(family.floors)):
        margin += shape[0, j] / family.floors[j] / d
    for k in range(count):
        too_small = margin > 0 and sizes[k] * margin < 1
        floored[k] = any_floored or too_small
        _set_size(mixture[k], shape, 1 / margin if too_small else sizes[k], d)
