"""Rows with missing cells, made to fit the formulas for complete ones.

Given the cells that a row has, those it lacks are Gaussian with precision Λₘₘ (the block of the
component's precision). Filled with their conditional mean, the row has the Mahalanobis distance of
its observed cells alone. What remains is a constant in the density, and the conditional
covariance Λₘₘ⁻¹ in the M-step's sums (Ghahramani and Jordan, 1994).
"""

import math

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.jit import subroutine
from gmmstudio.engine.kernels.matrices import square, whiten

LOG_2PI = math.log(2 * math.pi)


@subroutine
def find_gaps(tiles: Floats, tile: int, lane: int, missing: Integers) -> int:
    """List a row's missing columns in `missing`, and count them."""
    count = 0
    for j in range(tiles.shape[1] - 1):
        if math.isnan(tiles[tile, j, lane]):
            missing[count] = j
            count += 1
    return count


@subroutine
def condition(
    precision: Floats, missing: Integers, count: int, diagonal: bool, spread: Floats
) -> float:
    """Put the missing cells' covariance in `spread`, and give the density's log correction."""
    for a in range(count):
        for b in range(count):
            spread[a, b] = precision[missing[a], missing[b]]
    log_determinant = whiten(spread, count, diagonal)
    square(spread, count, diagonal)
    return 0.5 * (count * LOG_2PI - log_determinant)


@subroutine
def fill(
    cells: Floats,
    lane: int,
    precision: Floats,
    missing: Integers,
    count: int,
    diagonal: bool,
    spread: Floats,
) -> None:
    """Replace a row's missing cells by their conditional mean."""
    d = len(cells)
    mean, pull = precision[d], spread[d]
    for a in range(count):
        cells[missing[a], lane] = mean[missing[a]]
    if diagonal:  # the other cells say nothing about these
        return
    for a in range(count):
        pulled, line = 0.0, precision[missing[a]]
        for j in range(d):
            pulled += line[j] * (cells[j, lane] - mean[j])
        pull[a] = pulled
    for a in range(count):
        for b in range(count):
            cells[missing[a], lane] -= spread[a, b] * pull[b]
