"""Categorical columns and known classes. Within a component, each is independent of all else.

A categorical column is a set of indicators, so its log probability is their sum weighted by the
log probability of each level (Goodman, 1974). A missing cell adds nothing.
"""

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.jit import inlined_subroutine, subroutine
from gmmstudio.engine.kernels.lanes import Lanes, every, if_less, if_missing, load, total
from gmmstudio.engine.kernels.layout import Density, Tiles

LEAST_PROBABILITY = 1e-12  # of a level; EM could never raise one from 0
_IMPOSSIBLE = -1e300  # stands for the log of 0


@inlined_subroutine
def has_discrete_terms(tiles: Tiles, density: Density) -> bool:
    """Whether `log_probability` can be anything but 0."""
    return len(density.categories) + len(tiles.known) * len(density.classes) > 0


@subroutine
def log_probability(tiles: Tiles, tile: int, density: Density, k: int) -> Lanes:
    """Under component k, that of each row's levels and of its class if that is known."""
    d, result = len(density.log_widths), every(0.0)
    for j in range(d, density.whiteners.shape[2] - 1):
        indicator = load(tiles.cells, tile, j)
        result += if_missing(indicator, 0.0, indicator) * density.whiteners[k, -1, j + 1]
    if len(tiles.known) and len(density.classes):
        known = load(tiles.known, tile, 0)
        differs = (known - density.classes[k]) * (known - density.classes[k])
        result = if_less(known, 0.0, result, if_less(differs, 0.5, result, _IMPOSSIBLE))
    return result


@subroutine
def count_levels(cells: Floats, tile: int, share: Lanes, d: int, counts: Floats) -> None:
    """Add each row's `share` to the count of its levels, which follow the weight in `counts`."""
    for j in range(d, cells.shape[1] - 1):
        indicator = load(cells, tile, j)
        counts[j + 1] += total(share * if_missing(indicator, 0.0, indicator))


@subroutine
def normalise_levels(mixture: Floats, d: int, categories: Integers) -> None:
    """Scale the probabilities in a packed mixture to add up to 1 in each categorical column."""
    for k in range(len(mixture) - 1):
        first = d + 1
        for size in categories:
            whole = 0.0
            for j in range(first, first + size):
                whole += mixture[k, -1, j]
            for j in range(first, first + size):
                mixture[k, -1, j] /= whole
            first += size
