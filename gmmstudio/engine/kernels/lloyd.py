"""K-means' loops. A row with missing cells is measured on the cells that it has."""

import math

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.jit import floats, kernel, subroutine
from gmmstudio.engine.kernels.lanes import (
    Lanes,
    every,
    if_less,
    if_missing,
    load,
    minimum,
    store,
    total,
)
from gmmstudio.engine.kernels.layout import EXTRAS, LANES, SUMS, Tiles


@subroutine
def _distance(tiles: Tiles, tile: int, centres: Floats, k: int) -> Lanes:
    distance = every(0.0)
    for j in range(centres.shape[1]):
        offset = load(tiles.cells, tile, j) - centres[k, j]
        if tiles.has_missing[tile]:
            offset = if_missing(offset, 0.0, offset)
        distance += offset * offset
    return distance


@subroutine
def _assign(tiles: Tiles, tile: int, centres: Floats, found: Floats) -> None:
    """Put each row's nearest centre in found[0, 0], and its squared distance in found[0, 1]."""
    store(found, 0, 0, 0.0)
    store(found, 0, 1, math.inf)
    for k in range(len(centres)):
        distance, least = _distance(tiles, tile, centres, k), load(found, 0, 1)
        store(found, 0, 0, if_less(distance, least, float(k), load(found, 0, 0)))
        store(found, 0, 1, minimum(distance, least))


@kernel
def nearest(
    tiles: Tiles, first: int, last: int, centres: Floats, labels: Integers, distances: Floats
) -> None:
    """Fill in each row's nearest centre and, unless that array is empty, its squared distance."""
    found = floats((1, 2, LANES))
    for tile in range(first, last):
        _assign(tiles, tile, centres, found)
        out = labels[tile * LANES :]
        for lane in range(LANES):
            out[lane] = np.int32(found[0, 0, lane])
        if len(distances):
            store(distances, tile, 0, load(found, 0, 1))


@kernel
def assign_and_sum(tiles: Tiles, first: int, last: int, centres: Floats) -> Floats:
    """Assign a range of tiles, and gather the sums that give the next centres."""
    cells, d = tiles.cells, centres.shape[1]
    sums, found = floats((len(centres), 2, d + 1)), floats((1, 2, LANES))
    for tile in range(first, last):
        _assign(tiles, tile, centres, found)
        has_missing = tiles.has_missing[tile]
        for lane in range(LANES):
            k, weight = np.uint32(found[0, 0, lane]), cells[tile, d, lane]
            sums[k, SUMS, d] += weight
            sums[k, EXTRAS, d] += weight * found[0, 1, lane]
            for j in range(d):
                cell = cells[tile, j, lane]
                if has_missing and math.isnan(cell):
                    sums[k, EXTRAS, j] += weight
                else:
                    sums[k, SUMS, j] += weight * cell
    return sums


@kernel
def update_centres(sums: Floats, centres: Floats, moved: Floats) -> float:
    """Put each cluster's mean in `moved`. Gives the squared movement, or NaN if one is empty."""
    d = centres.shape[1]
    movement = 0.0
    for k in range(len(centres)):
        weight = sums[k, SUMS, d]
        for j in range(d):
            seen = weight - sums[k, EXTRAS, j]
            # A column that all the cluster lacks (up to rounding) keeps its old value.
            moved[k, j] = sums[k, SUMS, j] / seen if seen > 1e-9 * weight else centres[k, j]
            movement += (moved[k, j] - centres[k, j]) * (moved[k, j] - centres[k, j])
        if weight == 0:
            movement = math.nan
    return movement


@kernel
def iterate_lloyd(tiles: Tiles, centres: Floats, tolerance: float, passes: int) -> int:
    """Iterate in place until just before convergence or an empty cluster. Gives the count."""
    moved = floats(centres.shape)
    for done in range(passes):
        sums = assign_and_sum(tiles, 0, len(tiles.cells), centres)
        if not update_centres(sums, centres, moved) > tolerance:
            return done
        for k in range(len(centres)):
            for j in range(centres.shape[1]):
                centres[k, j] = moved[k, j]
    return passes


@subroutine
def _draw(tiles: Tiles, chances: Floats, target: float, fallback: Floats, centre: Floats) -> None:
    """Copy into `centre` the row at which the running sum of weight × chance passes `target`."""
    cells, d = tiles.cells, len(centre)
    tile = lane = 0
    while tile < len(cells) - 1:
        tile_sum = total(load(cells, tile, d) * load(chances, tile, 0))
        if tile_sum > target:
            break
        target -= tile_sum
        tile += 1
    while lane < LANES - 1:
        target -= cells[tile, d, lane] * chances[tile, 0, lane]
        if target < 0:
            break
        lane += 1
    for j in range(d):
        centre[j] = fallback[j] if math.isnan(cells[tile, j, lane]) else cells[tile, j, lane]


@subroutine
def _inertia_with(tiles: Tiles, centres: Floats, k: int, distances: Floats, keep: bool) -> float:
    """The inertia once centre k joins the earlier ones. `keep` updates the rows' distances."""
    inertia = 0.0
    for tile in range(len(distances)):
        distance = minimum(_distance(tiles, tile, centres, k), load(distances, tile, 0))
        inertia += total(distance * load(tiles.cells, tile, centres.shape[1]))
        if keep:
            store(distances, tile, 0, distance)
    return inertia


@kernel
def seed(
    tiles: Tiles, total_weight: float, means: Floats, centres: Floats, given: int, uniforms: Floats
) -> None:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007) for the centres after the first `given`.

    `uniforms` (K, draws) holds random numbers from 0 to 1. Each centre is the best of its draws.
    """
    distances = floats((len(tiles.cells), 1, LANES))
    for tile in range(len(distances)):
        store(distances, tile, 0, 1.0)
    if not given:
        _draw(tiles, distances, uniforms[0, 0] * total_weight, means, centres[0])
    for tile in range(len(distances)):
        store(distances, tile, 0, math.inf)
    inertia = math.inf
    for k in range(len(centres)):
        if k >= given and k > 0:
            least, best = math.inf, 0.0
            for uniform in uniforms[k]:
                _draw(tiles, distances, uniform * inertia, means, centres[k])
                trial = _inertia_with(tiles, centres, k, distances, False)
                if trial < least * (1 - 1e-9):  # so that rounding does not break a tie
                    least, best = trial, uniform
            _draw(tiles, distances, best * inertia, means, centres[k])
        inertia = _inertia_with(tiles, centres, k, distances, True)
