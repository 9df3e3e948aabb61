"""The E-step, fused with the sums that the M-step needs, so that no N × K array ever exists."""

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.categorical import count_levels
from gmmstudio.engine.kernels.density import (
    JOINT,
    LOG_DENSITY,
    SCALE,
    TAIL_WEIGHT,
    evaluate_tile,
    offset_of,
    responsibility,
    tile_buffers,
)
from gmmstudio.engine.kernels.gaps import MissingCells, add_conditional_covariance, condition
from gmmstudio.engine.kernels.jit import floats, inlined_subroutine, kernel, subroutine
from gmmstudio.engine.kernels.lanes import load, store, total
from gmmstudio.engine.kernels.layout import LANES, Density, Tiles


@subroutine
def _use_labels(labels: Integers, tile: int, scratch: Floats) -> None:
    """Replace a tile's responsibilities by its hard labels."""
    row = len(scratch) - 1
    for k in range(row):
        for lane in range(LANES):
            scratch[k, JOINT, lane] = labels[tile * LANES + lane] == k
        store(scratch, k, TAIL_WEIGHT, 1.0)
    store(scratch, row, SCALE, 1.0)


@subroutine
def _add_gap_terms(density: Density, gaps: MissingCells, scratch: Floats, sums: Floats) -> None:
    """Add the conditional covariance of the missing cells to the second moments."""
    count, d = len(sums) - 1, len(density.log_widths)
    for lane in range(LANES):
        for k in range(count if gaps.columns[lane, d] else 0):
            if scratch[k, JOINT, lane] > 1e-18:  # anything less is lost to rounding
                share = scratch[k, JOINT, lane] * scratch[count + 1, SCALE, lane]
                condition(density, k, gaps, lane)
                add_conditional_covariance(density, k, gaps, lane, share, sums)


@inlined_subroutine
def _accumulate(
    tiles: Tiles, tile: int, density: Density, offsets: Floats, scratch: Floats, sums: Floats
) -> None:
    """Add a tile's weighted moments and log-likelihood to the sums."""
    count, d = len(offsets), len(density.log_widths)
    shared = density.tied and not tiles.has_missing[tile]
    q = sums.shape[1] - 3 if density.factored and not shared else 0
    row_weights = load(tiles.cells, tile, tiles.cells.shape[1] - 1)
    sums[count, -1, 0] += total(row_weights * load(scratch, count + 1, LOG_DENSITY))
    store(scratch, count + 1, SCALE, row_weights * load(scratch, count + 1, SCALE))
    sums[count, -2, d] += total(responsibility(scratch, count))
    for k in range(count):
        share = responsibility(scratch, k)
        mass = total(share)
        sums[k, -2, d] += mass
        if len(density.peak_excess):
            share = share * load(scratch, k, TAIL_WEIGHT)
            mass = total(share)
        sums[k, -1, 0] += mass
        for i in range(d):
            offset = offset_of(tiles, tile, density, offsets, k, i)
            weighted = share * offset
            line = 0 if density.factored else i
            sums[k, -2, i] += total(weighted)
            sums[k, line, i] += total(weighted * offset)
            for j in range(line):
                sums[k, i, j] += total(weighted * load(offsets, k, j))
            for f in range(q):
                sums[k, 1 + f, i] += total(weighted * load(offsets, k, d + f))
        for f in range(offsets.shape[1] - d if shared else 0):
            weighted = share * load(offsets, k, d + f)
            sums[k, 1 + f, d] += total(weighted)
            store(offsets, 0, d + f, load(offsets, 0, d + f) + weighted if k else weighted)
    for i in range(d if shared else 0):
        offset = load(offsets, 0, i)
        for f in range(offsets.shape[1] - d):
            sums[count, 1 + f, i] += total(offset * load(offsets, 0, d + f))


@subroutine
def _finish_tied(whiteners: Floats, d: int, sums: Floats) -> None:
    """Finish Σr·zzᵀ·Bᵀ where the covariance is tied, so that only its total matters.

    Complete tiles add to the last entry, once for all components, with offsets from the first mean.
    Here those become offsets from each component's own, and the heaviest takes the total.
    """
    count, heaviest = len(sums) - 1, 0
    for k in range(count):
        heaviest = k if sums[k, -2, d] > sums[heaviest, -2, d] else heaviest
    for f in range(1, sums.shape[1] - 2):
        for k in range(count):
            for j in range(d):
                shift = whiteners[k, -1, j] - whiteners[0, -1, j]
                sums[count, f, j] -= shift * sums[k, f, d]
        for j in range(d):
            sums[heaviest, f, j] += sums[count, f, j]


@subroutine
def _add_levels(cells: Floats, tile: int, d: int, scratch: Floats, sums: Floats) -> None:
    for k in range(len(sums) - 1):
        count_levels(cells, tile, responsibility(scratch, k), d, sums[k, -2])


@subroutine
def _e_step(
    tiles: Tiles,
    first: int,
    last: int,
    density: Density,
    labels: Integers,
    offsets: Floats,
    scratch: Floats,
    gaps: MissingCells,
    sums: Floats,
) -> None:
    """Separate from `e_step`, which would count references to the arrays at every tile."""
    for tile in range(first, last):
        evaluate_tile(tiles, tile, density, offsets, scratch, gaps)
        if len(labels):
            _use_labels(labels, tile, scratch)
        _accumulate(tiles, tile, density, offsets, scratch, sums)
        if len(density.categories):
            _add_levels(tiles.cells, tile, len(density.log_widths), scratch, sums)
        if tiles.has_missing[tile]:
            _add_gap_terms(density, gaps, scratch, sums)
    if density.tied:
        _finish_tied(density.whiteners, len(density.log_widths), sums)


@kernel
def e_step(tiles: Tiles, first: int, last: int, density: Density, labels: Integers) -> Floats:
    """One pass over a range of tiles. Unless it is empty, `labels` replaces the responsibilities.

    The sums come back packed, lower triangles only: Σr·zzᵀ, Σr·z, Σr and each level's count, where
    z is a row less the component's mean, which keeps them accurate far from the origin. For t
    components the first two also have each row's tail weight u. An extra line holds Σr·u in
    [k, -1, 0], and the log-likelihood in [K, -1, 0]. If the covariances are factored, Σr·zzᵀ comes
    as its diagonal, then its product with each line of B.
    """
    entries, lines, width = density.whiteners.shape
    sums = floats((entries, lines + 1, width))
    offsets, scratch, gaps = tile_buffers(density)
    _e_step(tiles, first, last, density, labels, offsets, scratch, gaps, sums)
    return sums
