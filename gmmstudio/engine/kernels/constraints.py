"""Fits each component's own covariance to a family (Celeux and Govaert, 1995).

A covariance is volume × orientation × shape × orientationᵀ, and a family says of each whether it
is the identity, equal across components, or free. Orientation comes first: in the right axes,
every family is a matter of sharing volume or shape between diagonal matrices.
"""

import math

from gmmstudio.arrays import Flags, Floats
from gmmstudio.engine.kernels.jit import allocating_subroutine, floats, subroutine
from gmmstudio.engine.kernels.layout import EQUAL, FREE, IDENTITY, Constraints
from gmmstudio.engine.kernels.matrices import (
    cholesky,
    copy_into,
    eigen,
    sandwich,
    scale,
    square,
    turn,
    whiten,
)

_ROUNDS = 50
_AXIS_ROUNDS = 3  # each is dear, and the next M-step carries on from where this one stops
_SETTLED = 1e-11  # the gain per row below which an inner iteration stops
_CONDITION = 1e-12  # no variance falls below this share of the component's own, in any direction


@allocating_subroutine
def constrain(mixture: Floats, previous: Floats, rules: Constraints, floored: Flags) -> None:
    """Overwrite the covariances of a packed mixture with the family's likeliest ones.

    Where there is no closed form, the iteration starts from `previous`, so it cannot lose ground.
    """
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    diagonal = rules.orientation == IDENTITY
    work = floats((3, d + 1, d + 1))
    if rules.volume == EQUAL and rules.shape != FREE and rules.orientation != FREE:
        _pool(mixture)
    for k in range(count):
        variance = rules.variance if rules.variance > 0 else _trace(mixture[k]) / d
        for i in range(d):
            if rules.shape == IDENTITY:
                mixture[k, i, i] = variance
            mixture[k, i, i] += rules.ridge
        floored[k] = not _clears(mixture[k], rules.floors, 1.0, diagonal, work[0])
        if floored[k]:
            _lift(mixture[k], rules.floors, diagonal, work)

    if rules.shape == EQUAL and rules.orientation == FREE:
        axes = floats(mixture.shape)
        for k in range(count):
            eigen(mixture[k], axes[k])
        _share(mixture, previous, rules, True, work)
        for k in range(count):
            sandwich(mixture[k], axes[k], False)
    elif rules.shape == FREE and rules.orientation == EQUAL:
        _share_axes(mixture, previous, rules, work)
    else:
        _share(mixture, previous, rules, diagonal, work)

    if rules.shape == EQUAL:  # a shape borrowed from the others may have lifted it clear
        for k in range(count):
            floored[k] = not _clears(mixture[k], rules.floors, 1.01, diagonal, work[0])


@subroutine
def _trace(matrix: Floats) -> float:
    trace = 0.0
    for i in range(len(matrix) - 1):
        trace += matrix[i, i]
    return trace


@subroutine
def _floor(matrix: Floats, floors: Floats, i: int) -> float:
    least: float = _CONDITION * matrix[i, i]
    return float(floors[i]) if floors[i] > least else least


@subroutine
def _clears(matrix: Floats, floors: Floats, margin: float, diagonal: bool, work: Floats) -> bool:
    """Whether the variance exceeds the floor in every direction."""
    copy_into(work, matrix)
    for i in range(len(floors)):
        work[i, i] -= margin * _floor(matrix, floors, i)
    return not math.isnan(cholesky(work, len(floors), diagonal))


@subroutine
def _lift(matrix: Floats, floors: Floats, diagonal: bool, work: Floats) -> None:
    """Raise only the directions that lie below the floor: the constrained maximum."""
    d, axes, units = len(floors), work[0], work[1, 0]
    for i in range(d):
        units[i] = math.sqrt(_floor(matrix, floors, i))
    for i in range(d):
        for j in range(d):
            matrix[i, j] /= units[i] * units[j]
    if not diagonal:
        eigen(matrix, axes)
    for i in range(d):
        if matrix[i, i] < 1:
            matrix[i, i] = 1.0
    if not diagonal:
        sandwich(matrix, axes, False)
    for i in range(d):
        for j in range(d):
            matrix[i, j] *= units[i] * units[j]


@subroutine
def _pool(mixture: Floats) -> None:
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    for i in range(d):
        for j in range(d):
            pooled = 0.0
            for k in range(count):
                pooled += mixture[k, d, d] * mixture[k, i, j]
            pooled /= 1 - mixture[count, d, d]
            for k in range(count):
                mixture[k, i, j] = pooled


@subroutine
def _share(
    mixture: Floats, previous: Floats, rules: Constraints, diagonal: bool, work: Floats
) -> None:
    if rules.volume == EQUAL and rules.shape == EQUAL:
        _pool(mixture)
    elif rules.volume == EQUAL and rules.shape == FREE:
        _share_volume(mixture, diagonal, work[0])
    elif rules.shape == EQUAL:
        _share_shape(mixture, previous, diagonal, work[0], work[1])


@subroutine
def _share_volume(mixture: Floats, diagonal: bool, work: Floats) -> None:
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    pooled = 0.0
    for k in range(count):
        copy_into(work, mixture[k])
        volume = math.exp(cholesky(work, d, diagonal) / d)
        pooled += mixture[k, d, d] * volume
        scale(mixture[k], mixture[k], 1 / volume)
    for k in range(count):
        scale(mixture[k], mixture[k], pooled / (1 - mixture[count, d, d]))


@subroutine
def _share_shape(
    mixture: Floats, previous: Floats, diagonal: bool, shape: Floats, inverse: Floats
) -> None:
    """Proportional covariances: alternate between the common shape and each one's multiple."""
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    # The upper right corner of a packed entry is spare, so it holds the multiple.
    for k in range(count):
        mixture[k, 0, d] = _trace(previous[k])
    for _ in range(_ROUNDS):
        scale(shape, shape, 0.0)
        for k in range(count):
            factor = mixture[k, d, d] / (1 - mixture[count, d, d]) / mixture[k, 0, d]
            for i in range(d):
                for j in range(d):
                    shape[i, j] += factor * mixture[k, i, j]
        copy_into(inverse, shape)
        whiten(inverse, d, diagonal)
        square(inverse, d, diagonal)
        change = 0.0
        for k in range(count):
            multiple = 0.0
            for i in range(d):
                for j in range(d):
                    multiple += mixture[k, i, j] * inverse[i, j] / d
            step = multiple / mixture[k, 0, d] - 1
            change += mixture[k, d, d] * step * step
            mixture[k, 0, d] = multiple
        if change < _SETTLED:
            break
    for k in range(count):
        scale(mixture[k], shape, mixture[k, 0, d])
        mixture[k, 0, d] = 0.0


@allocating_subroutine
def _share_axes(mixture: Floats, previous: Floats, rules: Constraints, work: Floats) -> None:
    """Common principal axes: alternate between the variances along them and plane rotations."""
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    axes, blend, fitted = work[2], work[1], floats(mixture.shape)
    # Any uneven blend of matrices with common axes has those axes.
    scale(blend, blend, 0.0)
    for k in range(count):
        for i in range(d):
            for j in range(d):
                blend[i, j] += previous[k, i, j] / (k + math.pi)
    eigen(blend, axes)
    for k in range(count):
        sandwich(mixture[k], axes, True)
    gain = math.inf
    for remaining in range(_AXIS_ROUNDS, -1, -1):
        for k in range(count + 1):
            for i in range(d + 1):
                fitted[k, i, i] = mixture[k, i, i]
        if rules.volume == EQUAL:
            _share_volume(fitted, True, work[0])
        if gain < _SETTLED or not remaining:
            break
        gain = _turn_axes(mixture, fitted, axes)
    for k in range(count):
        scale(mixture[k], fitted[k], 1.0)
        sandwich(mixture[k], axes, False)


@subroutine
def _turn_axes(mixture: Floats, fitted: Floats, axes: Floats) -> float:
    """Turn each pair of axes by the angle that suits the fitted variances. Gives the gain."""
    count, d = len(mixture) - 1, mixture.shape[1] - 1
    gain = 0.0
    for i in range(d):
        for j in range(i):
            # The cost of turning by θ is along·cos 2θ + across·sin 2θ.
            along = across = 0.0
            for k in range(count):
                pull = mixture[k, d, d] * (1 / fitted[k, i, i] - 1 / fitted[k, j, j])
                along += pull * (mixture[k, i, i] - mixture[k, j, j]) / 2
                across += pull * mixture[k, i, j]
            saving = along + math.sqrt(along * along + across * across)
            if saving > 1e-3 * _SETTLED:
                gain += saving
                angle = math.atan2(-across, -along) / 2
                cos, sin = math.cos(angle), math.sin(angle)
                turn(axes, i, j, cos, sin, False)
                for k in range(count):
                    turn(mixture[k], i, j, cos, sin, True)
    return gain
