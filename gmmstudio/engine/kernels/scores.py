"""What a mixture says about each row."""

import math

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.categorical import has_discrete_terms, log_probability
from gmmstudio.engine.kernels.density import (
    JOINT,
    LOG_DENSITY,
    SCALE,
    evaluate_tile,
    log_height,
    responsibility,
    tile_buffers,
)
from gmmstudio.engine.kernels.jit import floats, kernel
from gmmstudio.engine.kernels.lanes import (
    SMALLEST_EXPONENT,
    every,
    if_less,
    load,
    log,
    maximum,
    rounded,
    store,
)
from gmmstudio.engine.kernels.layout import LANES, Density, Tiles

_NEGLIGIBLE = 2 * math.exp(SMALLEST_EXPONENT)  # where `exp` stops; less is reported as 0


@kernel
def score(
    tiles: Tiles,
    first: int,
    last: int,
    density: Density,
    clusters: Integers,
    planes: Floats,
    probabilities: Floats,
) -> None:
    """Fill planes (4, T, LANES) and as many planes of the clusters' probabilities as there are.

    `clusters` (K + 1,) has the cluster of each component, and the noise is the last cluster.
    The planes: the likeliest cluster, its probability, how far the log density of the likeliest
    component lies below its peak, and the log density.
    """
    count = len(density.whiteners) - 1
    offsets, scratch, gaps = tile_buffers(density)
    shares = floats((clusters[count] + 1, 1, LANES))
    for tile in range(first, last):
        evaluate_tile(tiles, tile, density, offsets, scratch, gaps)
        for c in range(len(shares)):
            store(shares, c, 0, 0.0)
        best, height = every(-1.0), every(0.0)
        for k in range(count + 1):
            share = responsibility(scratch, k)
            store(shares, clusters[k], 0, load(shares, clusters[k], 0) + share)
            peak = log_height(density, k, tiles.has_missing[tile], scratch)
            if has_discrete_terms(tiles, density):  # so that the fall is of the measurements alone
                peak += log_probability(tiles, tile, density, k)
            height = if_less(best, share, peak, height)
            best = maximum(share, best)
        log_density = load(scratch, count + 1, LOG_DENSITY)
        store(planes, 2, tile, height - log_density + log(1.0 / best))
        store(planes, 3, tile, log_density)
        label, best = every(0.0), every(-1.0)
        for c in range(len(shares)):
            share = load(shares, c, 0)
            label, best = if_less(best, share, float(c), label), maximum(share, best)
            if c < len(probabilities):
                store(probabilities, c, tile, if_less(share, _NEGLIGIBLE, 0.0, share))
        store(planes, 0, tile, label)
        store(planes, 1, tile, best)


@kernel
def blend(
    tiles: Tiles, first: int, last: int, density: Density, palette: Floats, colours: Integers
) -> None:
    """Mix a palette (K + 1, 3) by each row's responsibilities, into 0xRRGGBB."""
    count = len(density.whiteners) - 1
    offsets, scratch, gaps = tile_buffers(density)
    for tile in range(first, last):
        evaluate_tile(tiles, tile, density, offsets, scratch, gaps)
        packed = every(0.0)
        for channel in range(3):
            value = every(0.0)
            for k in range(count + 1):
                value += palette[k, channel] * load(scratch, k, JOINT)
            packed = 256.0 * packed + rounded(value * load(scratch, count + 1, SCALE))
        store(scratch, 0, JOINT, packed)
        out = colours[tile * LANES :]
        for lane in range(LANES):
            out[lane] = np.int32(scratch[0, JOINT, lane])
