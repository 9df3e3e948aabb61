"""Fits each component's own covariance to a family (Celeux and Govaert, 1995).

A covariance is volume × orientation × shape × orientationᵀ, and a family says of each whether it
is the identity, equal across components, or free. Orientation comes first: in the right axes,
every family is a matter of sharing volume or shape between diagonal matrices.
"""

import math

from gmmstudio.arrays import Flags, Floats
from gmmstudio.engine.kernels.jit import allocating_subroutine, copy_into, floats, subroutine
from gmmstudio.engine.kernels.layout import EQUAL, FREE, IDENTITY, Constraints
from gmmstudio.engine.kernels.matrices import (
    change_basis,
    cholesky,
    dot,
    eigen,
    line_of,
    rotate,
    scale,
    to_precision,
    whiten,
)

_SHAPE_ROUNDS = 50  # only bounds the time: the tolerance is what should end the iteration
_AXIS_ROUNDS = 3  # each is costly, and the next M-step carries on from where this one stops
_TOLERANCE = 1e-11  # gain per row that ends an inner iteration: far below EM's default of 1e-8
_CLEAR = 1.01  # times the floor
_LEAST_RELATIVE_VARIANCE = 1e-12  # of a component's own, so that Cholesky survives rounding


@allocating_subroutine
def constrain(
    mixture: Floats, previous: Floats, d: int, family: Constraints, floored: Flags
) -> None:
    """Overwrite the covariances of a packed mixture with the family's likeliest ones.

    Where there is no closed form, the iteration starts from `previous`, so it cannot lose ground.
    """
    count, diagonal = len(mixture) - 1, family.orientation == IDENTITY
    work = floats((3, mixture.shape[1], mixture.shape[2]))
    alike = family.volume == EQUAL and family.shape != FREE and family.orientation != FREE
    if alike:
        _pool(mixture, d)
    for k in range(1 if alike else count):
        variance = family.variance if family.variance > 0 else _trace(mixture[k], d, diagonal) / d
        for i in range(d):
            if family.shape == IDENTITY:
                mixture[k, 0, i] = variance
            mixture[k, line_of(i, diagonal), i] += family.ridge
        floored[k] = not _exceeds(mixture[k], family.floors, 1.0, diagonal, work[0])
        if floored[k]:
            _raise_to_floor(mixture[k], family.floors, diagonal, work)
    if alike:
        if family.shape == EQUAL:
            floored[0] = not _exceeds(mixture[0], family.floors, _CLEAR, diagonal, work[0])
        for k in range(1, count):
            scale(mixture[k], mixture[0], 1.0, d)
            floored[k] = floored[0]
        return

    if family.shape == EQUAL and family.orientation == FREE:
        axes = floats(mixture.shape)
        for k in range(count):
            eigen(mixture[k], axes[k])
        _share(mixture, previous, d, family, False, work)
        for k in range(count):
            change_basis(mixture[k], axes[k], False)
    elif family.shape == FREE and family.orientation == EQUAL:
        _share_axes(mixture, previous, family, work)
    else:
        _share(mixture, previous, d, family, diagonal, work)

    if family.shape == EQUAL:  # the shared shape may have raised it clear of the floor
        for k in range(count):
            floored[k] = not _exceeds(mixture[k], family.floors, _CLEAR, diagonal, work[0])


@subroutine
def _trace(matrix: Floats, d: int, diagonal: bool) -> float:
    trace = 0.0
    for i in range(d):
        trace += matrix[line_of(i, diagonal), i]
    return trace


@subroutine
def _floor(variance: float, floor: float) -> float:
    """The least variance allowed along a column."""
    least = _LEAST_RELATIVE_VARIANCE * variance
    return floor if floor > least else least


@subroutine
def _exceeds(matrix: Floats, floors: Floats, margin: float, diagonal: bool, work: Floats) -> bool:
    """Whether the variance exceeds the floor in every direction."""
    copy_into(work, matrix)
    for i in range(len(floors)):
        line = line_of(i, diagonal)
        work[line, i] -= margin * _floor(matrix[line, i], floors[i])
        if not work[line, i] > 0:
            return False
    return diagonal or not math.isnan(cholesky(work, len(floors), False))


@subroutine
def _raise_to_floor(matrix: Floats, floors: Floats, diagonal: bool, work: Floats) -> None:
    """Raise only the directions that lie below the floor: the constrained maximum."""
    d, axes, units = len(floors), work[0], work[1, 0]
    if diagonal:
        for i in range(d):
            if matrix[0, i] < floors[i]:
                matrix[0, i] = floors[i]
        return
    for i in range(d):
        units[i] = math.sqrt(_floor(matrix[i, i], floors[i]))
    for i in range(d):
        for j in range(d):
            matrix[i, j] /= units[i] * units[j]
    eigen(matrix, axes)
    for i in range(d):
        if matrix[i, i] < 1:
            matrix[i, i] = 1.0
    change_basis(matrix, axes, False)
    for i in range(d):
        for j in range(d):
            matrix[i, j] *= units[i] * units[j]


@subroutine
def _pool(mixture: Floats, d: int) -> None:
    """Replace each covariance by the weighted mean of them all."""
    count = len(mixture) - 1
    for i in range(mixture.shape[1] - 1):
        for j in range(d):
            pooled = 0.0
            for k in range(count):
                pooled += mixture[k, -1, d] * mixture[k, i, j]
            pooled /= 1 - mixture[count, -1, d]
            for k in range(count):
                mixture[k, i, j] = pooled


@subroutine
def _share(
    mixture: Floats, previous: Floats, d: int, family: Constraints, diagonal: bool, work: Floats
) -> None:
    """Make the volumes, the shapes or both equal, as the family requires."""
    if family.volume == EQUAL and family.shape == EQUAL:
        _pool(mixture, d)
    elif family.volume == EQUAL and family.shape == FREE:
        _share_volume(mixture, d, diagonal, work[0])
    elif family.shape == EQUAL:
        _share_shape(mixture, previous, d, diagonal, work[0], work[1])


@subroutine
def _share_volume(mixture: Floats, d: int, diagonal: bool, work: Floats) -> None:
    """Scale each covariance to the weighted mean of the volumes, det^(1/d)."""
    count, pooled = len(mixture) - 1, 0.0
    for k in range(count):
        copy_into(work, mixture[k])
        volume = math.exp(cholesky(work, d, diagonal) / d)
        pooled += mixture[k, -1, d] * volume
        scale(mixture[k], mixture[k], 1 / volume, d)
    for k in range(count):
        scale(mixture[k], mixture[k], pooled / (1 - mixture[count, -1, d]), d)


@subroutine
def _share_shape(
    mixture: Floats, previous: Floats, d: int, diagonal: bool, shape: Floats, inverse: Floats
) -> None:
    """Proportional covariances: alternate between the common shape and each one's multiple."""
    count, lines = len(mixture) - 1, mixture.shape[1] - 1
    # The upper right corner of a packed entry is spare, so it holds the multiple.
    for k in range(count):
        mixture[k, 0, d] = _trace(previous[k], d, diagonal)
    for _ in range(_SHAPE_ROUNDS):
        scale(shape, shape, 0.0, d)
        for k in range(count):
            factor = mixture[k, -1, d] / (1 - mixture[count, -1, d]) / mixture[k, 0, d]
            for i in range(lines):
                for j in range(d):
                    shape[i, j] += factor * mixture[k, i, j]
        copy_into(inverse, shape)
        whiten(inverse, d, diagonal)
        to_precision(inverse, d, diagonal)
        change = 0.0
        for k in range(count):
            multiple = 0.0
            for i in range(lines):
                multiple += dot(mixture[k, i], inverse[i], d) / d
            step = multiple / mixture[k, 0, d] - 1
            change += mixture[k, -1, d] * step * step
            mixture[k, 0, d] = multiple
        if change < _TOLERANCE:
            break
    for k in range(count):
        scale(mixture[k], shape, mixture[k, 0, d], d)
        mixture[k, 0, d] = 0.0


@allocating_subroutine
def _share_axes(mixture: Floats, previous: Floats, family: Constraints, work: Floats) -> None:
    """Common principal axes: alternate between the variances along them and plane rotations."""
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    axes, weighted_sum, fitted = work[2], work[1], floats(mixture.shape)
    # A sum of matrices with common axes has those axes. Uneven weights avoid tied eigenvalues.
    scale(weighted_sum, weighted_sum, 0.0, d)
    for k in range(count):
        for i in range(d):
            for j in range(d):
                weighted_sum[i, j] += previous[k, i, j] / (k + math.pi)
    eigen(weighted_sum, axes)
    for k in range(count):
        change_basis(mixture[k], axes, True)
    gain = math.inf
    for remaining in range(_AXIS_ROUNDS, -1, -1):
        for k in range(count + 1):
            for i in range(d + 1):
                fitted[k, i, i] = mixture[k, i, i]
        if family.volume == EQUAL:
            _share_volume(fitted, d, False, work[0])
        if gain < _TOLERANCE or not remaining:
            break
        gain = _rotate_axes(mixture, fitted, axes)
    for k in range(count):
        scale(mixture[k], fitted[k], 1.0, d)
        change_basis(mixture[k], axes, False)


@subroutine
def _rotate_axes(mixture: Floats, fitted: Floats, axes: Floats) -> float:
    """Rotate each pair of axes by the best angle for the fitted variances. Gives the gain."""
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    gain = 0.0
    for i in range(d):
        for j in range(i):
            # The cost of rotating by θ is along·cos 2θ + across·sin 2θ.
            along = across = 0.0
            for k in range(count):
                contrast = mixture[k, d, d] * (1 / fitted[k, i, i] - 1 / fitted[k, j, j])
                along += contrast * (mixture[k, i, i] - mixture[k, j, j]) / 2
                across += contrast * mixture[k, i, j]
            saving = along + math.sqrt(along * along + across * across)
            if saving > 1e-3 * _TOLERANCE:  # below this, rounding would decide the angle
                gain += saving
                angle = math.atan2(-across, -along) / 2
                cos, sin = math.cos(angle), math.sin(angle)
                rotate(axes, i, j, cos, sin, False)
                for k in range(count):
                    rotate(mixture[k], i, j, cos, sin, True)
    return gain
