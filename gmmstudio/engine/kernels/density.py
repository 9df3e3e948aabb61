"""Evaluates a mixture on one tile of rows, in log space."""

import math

from gmmstudio.arrays import Floats
from gmmstudio.engine.kernels.categorical import (
    LEAST_PROBABILITY,
    has_discrete_terms,
    log_probability,
)
from gmmstudio.engine.kernels.factors import (
    prepare_shifts,
    score_factors,
    shift_scores,
    whiten_factors,
)
from gmmstudio.engine.kernels.gaps import (
    LOG_2PI,
    MissingCells,
    condition,
    find_gaps,
    impute,
    prepare_gaps,
)
from gmmstudio.engine.kernels.jit import (
    allocating_subroutine,
    copy_into,
    floats,
    inlined_subroutine,
    integers,
    kernel,
    subroutine,
)
from gmmstudio.engine.kernels.lanes import Lanes, every, exp, if_missing, load, log, maximum, store
from gmmstudio.engine.kernels.layout import LANES, Density, Tiles
from gmmstudio.engine.kernels.matrices import scale, whiten

# The scratch array is (K + 2, 3, LANES). Each component, noise included, has three lines:
JOINT, HEIGHT = 0, 1  # weight × density (see `_normalise`), and `log_height` for rows with gaps
TAIL_WEIGHT = 2  # of a t component: the weight of each row in its mean, less the farther out it is
SCALE, LOG_DENSITY = 0, 1  # the last entry's three: responsibility = JOINT × SCALE,
EXPONENT = 2  # and the degrees of freedom plus the number of cells that a row has


@allocating_subroutine
def tile_buffers(density: Density) -> tuple[Floats, Floats, MissingCells]:
    """The offsets, scratch and gaps that `evaluate_tile` fills, made once for a whole pass."""
    count, d = len(density.whiteners) - 1, len(density.log_widths)
    q, any_missing = _n_factors(density), len(density.precisions) > 0
    size = (q if density.factored else d) * any_missing
    gaps = MissingCells(integers((LANES, d * any_missing + 1)), floats((size + 1, size)))
    lines = d + q if any_missing or q or not density.factored else 0
    return floats((count, lines, LANES)), floats((count + 2, 3, LANES)), gaps


@inlined_subroutine
def _n_factors(density: Density) -> int:
    return density.whiteners.shape[1] - 2 if density.factored else 0


@kernel
def factorise(mixture: Floats, density: Density) -> bool:
    """Fill `density` from a packed mixture. False if a covariance is singular."""
    count, d, q = len(mixture) - 1, len(density.log_widths), _n_factors(density)
    whiteners, small, log_determinant = density.whiteners, floats((q, q)), 0.0
    for k in range(count):
        if k and density.tied:
            copy_into(whiteners[k], whiteners[0])
            copy_into(whiteners[k, -1], mixture[k, -1])
            prepare_shifts(whiteners, k, d)
        else:
            copy_into(whiteners[k], mixture[k])
            log_determinant = whiten(whiteners[k], d, density.factored)
            if q:
                log_determinant += whiten_factors(whiteners[k], d, small)
            if not math.isfinite(log_determinant):
                return False
            scale(whiteners[k], whiteners[k], math.sqrt(0.5), d)
        whiteners[k, -1, d] = math.log(mixture[k, -1, d]) - 0.5 * (d * LOG_2PI + log_determinant)
        if len(density.peak_excess):
            whiteners[k, -1, d] += density.peak_excess[0]
        if len(density.precisions):
            scale(density.precisions[k], whiteners[k], math.sqrt(2), d)
            prepare_gaps(density.precisions[k], d, density.factored)
    for k in range(count + 1):
        for j in range(d + 1, mixture.shape[2]):
            probability = mixture[k, -1, j]
            whiteners[k, -1, j] = math.log(
                probability if probability > LEAST_PROBABILITY else LEAST_PROBABILITY
            )
    whiteners[count, -1, d] = math.log(mixture[count, -1, d])
    for j in range(d):
        whiteners[count, -1, d] -= density.log_widths[j]
    return True


@subroutine
def _fill_gaps(
    cells: Floats, tile: int, density: Density, offsets: Floats, scratch: Floats, gaps: MissingCells
) -> None:
    """Impute the tile's gaps under each component, and correct each row's log height for them."""
    count, d = len(offsets), len(density.log_widths)
    for k in range(count):
        store(scratch, k, HEIGHT, density.whiteners[k, -1, d])
        for j in range(d):
            offset = load(cells, tile, j) - density.whiteners[k, -1, j]
            store(offsets, k, j, if_missing(offset, 0.0, offset))
        if _n_factors(density):
            score_factors(density.whiteners, offsets, k, d)
    find_gaps(cells, tile, d, gaps)
    for lane in range(LANES):
        if gaps.columns[lane, d]:
            for k in range(count):
                scratch[k, HEIGHT, lane] += condition(density, k, gaps, lane)
                impute(offsets, density, k, gaps, lane)
            for a in range(gaps.columns[lane, d]):
                scratch[count, JOINT, lane] += density.log_widths[gaps.columns[lane, a]]
            if len(density.peak_excess):
                lacking = gaps.columns[lane, d]
                scratch[count + 1, EXPONENT, lane] -= lacking
                for k in range(count):
                    scratch[k, HEIGHT, lane] += (
                        density.peak_excess[lacking] - density.peak_excess[0]
                    )


@subroutine
def log_height(density: Density, k: int, has_missing: bool, scratch: Floats) -> Lanes:
    """The log of component k's weighted density at its mean, over the cells that each row has."""
    d = len(density.log_widths)
    return load(scratch, k, HEIGHT) if has_missing else every(density.whiteners[k, -1, d])


@inlined_subroutine
def offset_of(tiles: Tiles, tile: int, density: Density, offsets: Floats, k: int, i: int) -> Lanes:
    """Column i of the tile less component k's mean, with any gaps filled."""
    if tiles.has_missing[tile]:
        return load(offsets, k, i)
    return load(tiles.cells, tile, i) - density.whiteners[k, -1, i]


@inlined_subroutine
def evaluate_tile(
    tiles: Tiles, tile: int, density: Density, offsets: Floats, scratch: Floats, gaps: MissingCells
) -> None:
    """Fill `scratch` for one tile and, unless it is upright, `offsets` (K, d + q, LANES)."""
    whiteners, has_missing = density.whiteners, tiles.has_missing[tile]
    count, d = len(offsets), len(density.log_widths)
    store(scratch, count, JOINT, whiteners[count, -1, d])
    store(scratch, count + 1, EXPONENT, density.dof + d)
    if has_missing:
        _fill_gaps(tiles.cells, tile, density, offsets, scratch, gaps)
    shared = density.tied and not has_missing  # the first component's scores then give the others'
    for k in range(count):
        log_joint, keep = log_height(density, k, has_missing, scratch), offsets.shape[1] > 0
        keep = keep and not (shared and k > 0)
        for i in range(d):
            offset, line = offset_of(tiles, tile, density, offsets, k, i), 0
            if keep:
                store(offsets, k, i, offset)
                line = 0 if density.factored else i
            whitened = whiteners[k, line, i] * offset
            for j in range(line):
                whitened += whiteners[k, i, j] * load(offsets, k, j)
            log_joint -= whitened * whitened
        store(scratch, k, JOINT, log_joint)
    for k in range(count if _n_factors(density) else 0):
        if shared and k:
            length = shift_scores(whiteners, offsets, k, d)
        else:
            length = score_factors(whiteners, offsets, k, d)
        store(scratch, k, JOINT, load(scratch, k, JOINT) + length)
    if len(density.peak_excess):
        _to_student_t(density, has_missing, scratch)
    if has_discrete_terms(tiles, density):
        _add_discrete_terms(tiles, tile, density, scratch)
    _normalise(scratch, math.isfinite(whiteners[count, -1, d]))


@subroutine
def _add_discrete_terms(tiles: Tiles, tile: int, density: Density, scratch: Floats) -> None:
    for k in range(len(scratch) - 1):
        store(scratch, k, JOINT, load(scratch, k, JOINT) + log_probability(tiles, tile, density, k))


@subroutine
def _to_student_t(density: Density, has_missing: bool, scratch: Floats) -> None:
    """Turn each Gaussian log density into that of a t (Peel and McLachlan, 2000)."""
    count = len(scratch) - 2
    for k in range(count):
        height = log_height(density, k, has_missing, scratch)
        # 1 + the squared Mahalanobis distance over the degrees of freedom.
        base = 1.0 + (height - load(scratch, k, JOINT)) * (2 / density.dof)
        exponent = load(scratch, count + 1, EXPONENT)
        store(scratch, k, TAIL_WEIGHT, exponent / (base * density.dof))
        store(scratch, k, JOINT, height - 0.5 * exponent * log(base))


@inlined_subroutine
def _normalise(scratch: Floats, has_noise: bool) -> None:
    """Log-sum-exp. JOINT goes in as a log, and comes out as a multiple of the row's largest."""
    row = len(scratch) - 1
    active = row if has_noise else row - 1
    peak = load(scratch, 0, JOINT)
    for k in range(1, active):
        peak = maximum(load(scratch, k, JOINT), peak)
    store(scratch, row, LOG_DENSITY, peak)
    for k in range(active):
        store(scratch, k, JOINT, exp(load(scratch, k, JOINT) - load(scratch, row, LOG_DENSITY)))
    if not has_noise:
        store(scratch, active, JOINT, 0.0)
    joint_sum = load(scratch, 0, JOINT)
    for k in range(1, active):
        joint_sum += load(scratch, k, JOINT)
    store(scratch, row, SCALE, 1.0 / joint_sum)
    store(scratch, row, LOG_DENSITY, load(scratch, row, LOG_DENSITY) + log(joint_sum))


@subroutine
def responsibility(scratch: Floats, k: int) -> Lanes:
    """Each row's posterior probability of component k, once `evaluate_tile` has run."""
    return load(scratch, k, JOINT) * load(scratch, len(scratch) - 1, SCALE)
