"""Rows with gaps (missing cells), made to fit the formulas for complete ones.

Given the cells that a row has, those it lacks are Gaussian with precision Λₘₘ (the block of the
component's precision). Filled with their conditional mean, the row has the Mahalanobis distance of
its observed cells alone. What remains is a constant in the density, and the conditional covariance
Λₘₘ⁻¹ in the M-step's sums (Ghahramani and Jordan, 1994).
"""

import math
from typing import NamedTuple

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.jit import inlined_subroutine, subroutine
from gmmstudio.engine.kernels.layout import LANES, Density
from gmmstudio.engine.kernels.matrices import to_precision, whiten

LOG_2PI = math.log(2 * math.pi)  # in a Gaussian's normalising constant


class MissingCells(NamedTuple):
    """The missing cells of the current tile, and room to work on one row's."""

    columns: Integers  # (LANES, d + 1): those that a row lacks, and at the end how many
    covariance: Floats  # (d + 1, d): their conditional covariance, and at the end Λₘₒ·zₒ


@inlined_subroutine
def find_gaps(cells: Floats, tile: int, d: int, gaps: MissingCells) -> None:
    """List each row's missing measurements, of which there are d, in `gaps.columns`."""
    for lane in range(LANES):
        count = 0
        for j in range(d):  # without a branch, which could not be predicted
            gaps.columns[lane, count] = j
            count += math.isnan(cells[tile, j, lane])
        gaps.columns[lane, d] = count


@subroutine
def prepare_single_gaps(precision: Floats) -> None:
    """Note in the spare last column what `condition` gives for each column on its own."""
    d = len(precision) - 1
    for j in range(d):
        precision[j, d] = 0.5 * (LOG_2PI - math.log(precision[j, j]))


@inlined_subroutine
def condition(density: Density, k: int, gaps: MissingCells, lane: int) -> float:
    """Fill `gaps.covariance` for a row and component k. Gives the change in log density."""
    precisions, columns, covariance = density.precisions, gaps.columns, gaps.covariance
    d = len(density.log_widths)
    count: int = columns[lane, d]
    if count == 1 or density.diagonal:
        gain = 0.0
        for a in range(count):
            j = columns[lane, a]
            covariance[a, a] = 1 / precisions[k, j, j]
            gain += precisions[k, j, d]
        return gain
    for a in range(count):
        for b in range(a + 1):
            covariance[a, b] = precisions[k, columns[lane, a], columns[lane, b]]
    log_determinant = whiten(covariance, count, False)
    to_precision(covariance, count, False)
    return 0.5 * (count * LOG_2PI - log_determinant)


@inlined_subroutine
def impute(offsets: Floats, precisions: Floats, k: int, gaps: MissingCells, lane: int) -> None:
    """Move a row's missing cells from the component's mean to their conditional mean."""
    columns, covariance, d = gaps.columns, gaps.covariance, offsets.shape[1]
    count = columns[lane, d]
    for a in range(count):
        product, i = 0.0, columns[lane, a]
        for j in range(d):
            product += precisions[k, i, j] * offsets[k, j, lane]
        covariance[d, a] = product
    for a in range(count):
        offset = 0.0
        for b in range(count):
            offset -= covariance[a, b] * covariance[d, b]
        offsets[k, columns[lane, a], lane] = offset
