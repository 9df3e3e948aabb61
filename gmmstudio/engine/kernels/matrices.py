"""Small symmetric matrices, each in the top left of one entry of a packed array.

These run thousands of times a second on matrices of a few entries, where a call into LAPACK costs
more than the arithmetic. With `diagonal` set they skip the entries that are known to be zero.
"""

import math

from numba import types

from gmmstudio.arrays import Floats
from gmmstudio.engine.kernels.jit import allocating_subroutine, floats, subroutine

# LAPACK's eigensolver, by way of Numba. It works in place, and np.linalg.eigh is slow to compile.
_CHAR, _POINTER = types.char, types.CPointer(types.float64)
# Arguments: data type, job, triangle, size, matrix, row stride, eigenvalues.
_syevd = types.ExternalFunction(
    "numba_ez_xxxevd", types.intc(*[_CHAR] * 3, types.intp, _POINTER, types.intp, _POINTER)
)
_DOUBLE, _VECTORS_TOO, _UPPER = b"dVU"


@subroutine
def copy_into(target: Floats, source: Floats) -> None:
    """Copy a 2-D array. Numba's own slice assignment is slow to compile."""
    for i in range(source.shape[0]):
        for j in range(source.shape[1]):
            target[i, j] = source[i, j]


@subroutine
def cholesky(matrix: Floats, d: int, diagonal: bool) -> float:
    """Overwrite the lower triangle with its factor. Gives the log determinant, NaN if singular."""
    log_determinant = 0.0
    for i in range(d):
        first = i if diagonal else 0
        for j in range(first, i + 1):
            rest = matrix[i, j]
            for m in range(first, j):
                rest -= matrix[i, m] * matrix[j, m]
            if j < i:
                matrix[i, j] = rest / matrix[j, j]
            elif rest > 0:
                matrix[i, i] = math.sqrt(rest)
                log_determinant += math.log(rest)
            else:
                return math.nan
    return log_determinant


@subroutine
def whiten(matrix: Floats, d: int, diagonal: bool) -> float:
    """Like `cholesky`, but leaves the factor's inverse W: |W·z|² is the Mahalanobis distance."""
    log_determinant = cholesky(matrix, d, diagonal)
    for i in range(d):
        pivot = 1 / matrix[i, i]
        for j in range(i if diagonal else 0, i):
            entry = 0.0
            for m in range(j, i):
                entry -= matrix[i, m] * matrix[m, j]
            matrix[i, j] = entry * pivot
        matrix[i, i] = pivot
    return log_determinant


@subroutine
def to_precision(matrix: Floats, d: int, diagonal: bool) -> None:
    """Turn a whitener W into WᵀW, the inverse of the matrix that it whitens."""
    for i in range(d):
        for j in range(i if diagonal else 0, i + 1):
            entry = 0.0
            for m in range(i, i + 1 if diagonal else d):
                entry += matrix[m, i] * matrix[m, j]
            matrix[i, j] = matrix[j, i] = entry


@allocating_subroutine
def change_basis(matrix: Floats, axes: Floats, inward: bool) -> None:
    """Re-express a matrix in the axes that are the rows of A (A·M·Aᵀ), or back out (Aᵀ·M·A)."""
    d = len(matrix) - 1
    half = floats((d, d))
    for i in range(d):
        for m in range(d):
            factor = axes[i, m] if inward else axes[m, i]
            for j in range(d):
                half[i, j] += factor * matrix[m, j]
    for i in range(d):
        for j in range(i + 1):
            entry = 0.0
            for m in range(d):
                entry += half[i, m] * (axes[j, m] if inward else axes[m, j])
            matrix[i, j] = matrix[j, i] = entry


@subroutine
def eigen(matrix: Floats, axes: Floats) -> None:
    """Put the eigenvectors in the rows of `axes`, and leave the eigenvalues on the diagonal."""
    d = len(matrix) - 1
    copy_into(axes, matrix)
    _syevd(_DOUBLE, _VECTORS_TOO, _UPPER, d, axes.ctypes, axes.shape[1], axes[d].ctypes)
    for i in range(d):
        for j in range(d):
            matrix[i, j] = axes[d, i] if i == j else 0.0


@subroutine
def scale(target: Floats, source: Floats, factor: float) -> None:
    """Set the matrix in `target` to a multiple of that in `source`, leaving mean and weight."""
    for i in range(len(target) - 1):
        for j in range(len(target) - 1):
            target[i, j] = factor * source[i, j]


@subroutine
def rotate(matrix: Floats, i: int, j: int, cos: float, sin: float, columns_too: bool) -> None:
    """Apply a Givens rotation to rows i and j."""
    for m in range(len(matrix) - 1):
        a, b = matrix[i, m], matrix[j, m]
        matrix[i, m], matrix[j, m] = cos * a + sin * b, cos * b - sin * a
    for m in range(len(matrix) - 1 if columns_too else 0):
        a, b = matrix[m, i], matrix[m, j]
        matrix[m, i], matrix[m, j] = cos * a + sin * b, cos * b - sin * a
