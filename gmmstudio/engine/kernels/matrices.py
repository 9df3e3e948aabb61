"""Small symmetric matrices, each in the top left of one entry of a packed array.

These run thousands of times a second on matrices of a few entries, where a call into LAPACK costs
more than the arithmetic. With `diagonal` set, the matrix is its diagonal, in the first line.
"""

import math

from numba import types

from gmmstudio.arrays import Floats
from gmmstudio.engine.kernels.jit import allocating_subroutine, copy_into, floats, subroutine

# LAPACK's eigensolver, by way of Numba. It works in place, and np.linalg.eigh is slow to compile.
_CHAR, _POINTER = types.char, types.CPointer(types.float64)
# Arguments: data type, job, triangle, size, matrix, row stride, eigenvalues.
_syevd = types.ExternalFunction(
    "numba_ez_xxxevd", types.intc(*[_CHAR] * 3, types.intp, _POINTER, types.intp, _POINTER)
)
_DOUBLE, _VECTORS_TOO, _UPPER = b"dVU"
_SMALL = 1e-100  # a product within this and its inverse survives one more standard deviation


@subroutine
def line_of(i: int, diagonal: bool) -> int:
    """The line that holds entry i of the diagonal."""
    return 0 if diagonal else i


@subroutine
def dot(a: Floats, b: Floats, d: int) -> float:
    """The inner product of the first d entries of two lines."""
    even = odd = 0.0  # two sums, since each addition waits for the last
    for j in range(1, d, 2):
        even += a[j - 1] * b[j - 1]
        odd += a[j] * b[j]
    return float(even + odd + (a[d - 1] * b[d - 1] if d % 2 else 0.0))


@subroutine
def cholesky(matrix: Floats, d: int, diagonal: bool) -> float:
    """Overwrite the lower triangle with its factor. Gives the log determinant, NaN if singular."""
    log_determinant, product = 0.0, 1.0
    for i in range(d):
        line = line_of(i, diagonal)
        rest = matrix[line, i]
        for j in range(line):
            entry = matrix[i, j]
            for m in range(j):
                entry -= matrix[i, m] * matrix[j, m]
            matrix[i, j] = entry = entry / matrix[j, j]
            rest -= entry * entry
        if not rest > 0:
            return math.nan
        matrix[line, i] = math.sqrt(rest)
        product *= matrix[line, i]
        if not _SMALL < product < 1 / _SMALL:  # a log for each entry would cost more than the rest
            log_determinant, product = log_determinant + math.log(product), 1.0
    return 2 * (log_determinant + math.log(product))


@subroutine
def whiten(matrix: Floats, d: int, diagonal: bool) -> float:
    """Like `cholesky`, but leaves the factor's inverse W: |W·z|² is the Mahalanobis distance."""
    log_determinant = cholesky(matrix, d, diagonal)
    for i in range(d):
        line = line_of(i, diagonal)
        pivot = 1 / matrix[line, i]
        for j in range(line):
            entry = 0.0
            for m in range(j, i):
                entry -= matrix[i, m] * matrix[m, j]
            matrix[i, j] = entry * pivot
        matrix[line, i] = pivot
    return log_determinant


@subroutine
def to_precision(matrix: Floats, d: int, diagonal: bool) -> None:
    """Turn a whitener W into WᵀW, the inverse of the matrix that it whitens."""
    for i in range(d):
        if diagonal:
            matrix[0, i] *= matrix[0, i]
        for j in range(0 if diagonal else i + 1):
            entry = 0.0
            for m in range(i, d):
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
def scale(target: Floats, source: Floats, factor: float, d: int) -> None:
    """Set the matrix in `target` to a multiple of that in `source`, leaving mean and weight."""
    for i in range(len(target) - 1):
        for j in range(d):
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
