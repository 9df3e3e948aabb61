"""Rows with gaps (missing cells), made to fit the formulas for complete ones.

Given the cells that a row has, those it lacks are Gaussian with precision Λₘₘ (the block of the
component's precision). Filled with their conditional mean, the row has the Mahalanobis distance of
its observed cells alone. What remains is a constant in the density, and the conditional covariance
Λₘₘ⁻¹ in the M-step's sums (Ghahramani and Jordan, 1994).

For a factored covariance, Λₘₘ⁻¹ = Ψₘ + ΨₘBₘᵀ·H⁻¹·BₘΨₘ, where H = I − BₘΨₘBₘᵀ is only q × q.
"""

import math
from typing import NamedTuple

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.jit import inlined_subroutine, subroutine
from gmmstudio.engine.kernels.layout import LANES, Density
from gmmstudio.engine.kernels.matrices import line_of, to_precision, whiten

LOG_2PI = math.log(2 * math.pi)  # in a Gaussian's normalising constant


class MissingCells(NamedTuple):
    """The missing cells of the current tile, and room to work on one row's."""

    columns: Integers  # (LANES, d + 1): those that a row lacks, and at the end how many
    # (d + 1, d): their conditional covariance or, if factored, (q + 1, q): H⁻¹. Then a spare line.
    covariance: Floats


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
def prepare_gaps(precision: Floats, d: int, factored: bool) -> None:
    """Turn a whitener into a precision or, if it is factored, into Ψ⁻¹.

    The last line gets what `condition` gives for each column on its own.
    """
    to_precision(precision, d, factored)
    for j in range(d):
        precision[-1, j] = 0.5 * (LOG_2PI - math.log(precision[line_of(j, factored), j]))


@subroutine
def condition(density: Density, k: int, gaps: MissingCells, lane: int) -> float:
    """Fill `gaps.covariance` for a row and component k. Gives the change in log density."""
    precisions, columns, covariance = density.precisions, gaps.columns, gaps.covariance
    count: int = columns[lane, -1]
    size, gain = count, 0.5 * count * LOG_2PI
    if density.factored:
        size, gain = len(covariance) - 1, 0.0
        for f in range(size):
            for g in range(f + 1):
                covariance[f, g] = f == g
        for j in columns[lane, :count]:
            gain += precisions[k, -1, j]
            for f in range(size):
                weighted = 2 * density.whiteners[k, 1 + f, j] / precisions[k, 0, j]
                for g in range(f + 1):
                    covariance[f, g] -= weighted * density.whiteners[k, 1 + g, j]
        if not size:
            return gain
    elif count == 1:
        j = columns[lane, 0]
        covariance[0, 0] = 1 / precisions[k, j, j]
        return float(precisions[k, -1, j])
    else:
        for a in range(count):
            for b in range(a + 1):
                covariance[a, b] = precisions[k, columns[lane, a], columns[lane, b]]
    gain -= 0.5 * whiten(covariance, size, False)
    to_precision(covariance, size, False)
    return gain


@subroutine
def _regress(density: Density, k: int, j: int, covariance: Floats) -> None:
    """Put Ψⱼ·H⁻¹·Bⱼ in the spare line: how missing column j varies with the factors' scores."""
    q = len(covariance) - 1
    for f in range(q):
        entry = 0.0
        for g in range(q):
            entry += covariance[f, g] * density.whiteners[k, 1 + g, j]
        covariance[q, f] = entry / density.precisions[k, 0, j]


@inlined_subroutine
def impute(offsets: Floats, density: Density, k: int, gaps: MissingCells, lane: int) -> None:
    """Move a row's missing cells from the component's mean to their conditional mean."""
    columns, covariance, d = gaps.columns, gaps.covariance, len(density.log_widths)
    count = columns[lane, d]
    if density.factored:
        for j in columns[lane, : count if offsets.shape[1] > d else 0]:
            _regress(density, k, j, covariance)
            for f in range(len(covariance) - 1):
                offsets[k, j, lane] += 2 * covariance[-1, f] * offsets[k, d + f, lane]
        return
    for a in range(count):
        product, i = 0.0, columns[lane, a]
        for j in range(d):
            product += density.precisions[k, i, j] * offsets[k, j, lane]
        covariance[d, a] = product
    for a in range(count):
        offset = 0.0
        for b in range(count):
            offset -= covariance[a, b] * covariance[d, b]
        offsets[k, columns[lane, a], lane] = offset


@inlined_subroutine
def add_conditional_covariance(
    density: Density, k: int, gaps: MissingCells, lane: int, share: float, sums: Floats
) -> None:
    """Add a share of it to component k's second moments, once `condition` has run."""
    columns, covariance = gaps.columns, gaps.covariance
    for a in range(columns[lane, -1]):
        j = columns[lane, a]
        if density.factored:
            _regress(density, k, j, covariance)
            ratio = 1.0
            for f in range(len(covariance) - 1):
                sums[k, 1 + f, j] += share * covariance[-1, f]
                ratio += 2 * covariance[-1, f] * density.whiteners[k, 1 + f, j]
            sums[k, 0, j] += share * ratio / density.precisions[k, 0, j]
        for b in range(0 if density.factored else a + 1):
            sums[k, j, columns[lane, b]] += share * covariance[a, b]
