"""The data to fit, laid out for the kernels, and the facts about its columns that fits rely on."""

import threading
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.layout import LANES, Tiles
from gmmstudio.engine.threads import parallel_map
from gmmstudio.errors import InputError
from gmmstudio.words import counted

MOST_COMPONENTS = 200
MOST_COLUMNS = 1000
LARGEST_VALUE = 1e140  # squares, and sums of them, must not overflow

_SAMPLE_ROWS = 4096
_BLOCK_CELLS = 2**18
_RELATIVE_FLOOR = 1e-10


class Rows:
    """N rows of d columns. NaN marks a missing cell. `values` is kept, not copied."""

    def __init__(self, values: Floats, weights: Floats | None = None) -> None:
        self.values = values
        self.weights = weights
        self.n, self.d = len(values), int(values.shape[1])
        self.total_weight = float(self.n if weights is None else weights.sum())
        self._tiles: Tiles | None = None
        self._tiling = threading.Lock()

    @property
    def tiles(self) -> Tiles:
        """The rows in the kernels' layout, made once however many threads ask at the same time."""
        with self._tiling:
            if self._tiles is None:
                self._tiles = _tile(self.values, self.weights)
            return self._tiles

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values.min()))

    @property
    def n_tiles(self) -> int:
        return -(-self.n // LANES)

    def blocks(self) -> list[slice]:
        """Ranges of rows small enough that arithmetic on one stays in the cache."""
        size = max(1, _BLOCK_CELLS // self.d)
        return [slice(first, first + size) for first in range(0, self.n, size)]

    def weights_of(self, index: Integers | slice = slice(None)) -> Floats:
        return (np.broadcast_to(1.0, self.n) if self.weights is None else self.weights)[index]

    @cached_property
    def sample_indices(self) -> Integers:
        """The rows that stand for all of them in the summaries below."""
        if self.n <= _SAMPLE_ROWS:
            return np.arange(self.n)
        return np.sort(np.random.default_rng(0).choice(self.n, _SAMPLE_ROWS, replace=False))

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        values = self.values[self.sample_indices]
        shares = self.weights_of(self.sample_indices)[:, None] * ~np.isnan(values)
        shares /= np.maximum(shares.sum(axis=0), np.finfo(float).tiny)
        means = np.nansum(shares * values, axis=0)
        return means, np.sqrt(np.nansum(shares * (values - means) ** 2, axis=0))

    @property
    def means(self) -> Floats:
        return self._moments[0]

    @cached_property
    def scales(self) -> Floats:
        """Each column's standard deviation, or a stand-in where that is zero."""
        means, deviations = self._moments
        varies = deviations > 1e-15 * np.abs(means)
        if varies.all():
            return deviations
        widths = self.box[1] - self.box[0]
        return np.where(varies, deviations, np.where(widths > 0, widths, 1.0))

    @cached_property
    def box(self) -> Floats:
        """(2, d): the least and the greatest value in each column."""
        return np.array(
            [(np.fmin.reduce(each), np.fmax.reduce(each)) for each in self.values.T]
        ).T.copy()

    @cached_property
    def levels(self) -> list[tuple[Floats, Integers]]:
        """Each column's distinct values, and how many rows of the glimpse have each."""
        columns = self.values[self.sample_indices].T
        return [np.unique(column[~np.isnan(column)], return_counts=True) for column in columns]

    @cached_property
    def mode_shares(self) -> Floats:
        """The share of each column's cells that hold its commonest value."""
        return np.array([n.max() / n.sum() if len(n) else 0.0 for _, n in self.levels])

    @cached_property
    def floors(self) -> Floats:
        """The least variance that each column can be said to have.

        Rounding to a step adds step²/12, so a smaller variance is an artefact of it. Columns that
        are not rounded get a tiny share of a spread that outliers do not inflate.
        """
        floors = _RELATIVE_FLOOR * self.scales**2
        for j, (levels, _) in enumerate(self.levels):
            if len(levels) > 1:
                quarter = len(levels) // 4
                spread = levels[-1 - quarter] - levels[quarter]
                gaps = np.diff(levels)
                step = gaps[gaps > 1e-9 * spread].min()
                # A column that is nearly all one value varies less than its step suggests.
                rounding = min(step**2 / 12, self.scales[j] ** 2 / 2)
                floors[j] = max(rounding, _RELATIVE_FLOOR * spread**2)
        return floors

    def require_room_for(self, k: int, highest: int = 0) -> None:
        """Refuse a K that cannot be fitted, or a range of them that goes past the limit."""
        if (highest := max(k, highest)) > MOST_COMPONENTS:
            raise InputError(f"K is {highest}, above the limit of {MOST_COMPONENTS}; choose less.")
        if self.n < 2:
            raise InputError("One row has no spread to fit; at least two are needed.")
        if (distinct := self.count_distinct(k)) < k:
            raise InputError(
                f"K is {k}, but there {'is' if distinct == 1 else 'are'} only "
                f"{counted(distinct, 'distinct row')}; choose a smaller K."
            )

    def count_distinct(self, enough: int) -> int:
        """How many distinct rows carry weight. The count stops soon after `enough`."""
        found = np.empty(0, np.dtype((np.void, 8 * self.d)))
        for block in [slice(4 * enough), *self.blocks()]:
            values = self.values[block][self.weights_of(block) > 0]
            canonical = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0))
            found = np.union1d(found, canonical.view(found.dtype).ravel())
            if len(found) >= enough:
                break
        return len(found)


def _aligned(size: int) -> Floats:
    """Starts on a cache line, so that no vector of it straddles two."""
    spare = np.empty(size + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][:size]


def _tile(values: Floats, weights: Floats | None) -> Tiles:
    n, d = values.shape
    whole, spare = divmod(n, LANES)
    count = whole + bool(spare)
    cells, has_missing = (
        _aligned(count * (d + 1) * LANES).reshape(count, d + 1, LANES),
        np.empty(count, bool),
    )

    def lay_out(tiles: slice, rows: Floats, row_weights: Floats | None) -> None:
        cells[tiles, :d] = rows.reshape(-1, LANES, d).transpose(0, 2, 1)
        cells[tiles, d] = 1.0 if row_weights is None else row_weights.reshape(-1, LANES)
        has_missing[tiles] = np.isnan(cells[tiles]).any(axis=(1, 2))

    def lay_out_from(first: int) -> None:
        last = min(first + size, whole)
        rows = slice(first * LANES, last * LANES)
        lay_out(slice(first, last), values[rows], None if weights is None else weights[rows])

    size = max(1, _BLOCK_CELLS // (LANES * d))
    parallel_map(lay_out_from, range(0, whole, size))
    if spare:
        index = np.minimum(np.arange(whole * LANES, count * LANES), n - 1)
        tail = np.ones(LANES) if weights is None else weights[index]
        tail[spare:] = 0
        lay_out(slice(whole, count), values[index], tail)
    return Tiles(cells, has_missing)
