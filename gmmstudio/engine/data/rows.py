"""The data to fit, laid out for the kernels, and the facts about its columns that fits rely on."""

import threading
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.kernels.layout import LANES, Tiles
from gmmstudio.engine.threads import parallel_map
from gmmstudio.errors import InputError
from gmmstudio.words import counted

MOST_COMPONENTS = 200  # a limit on time and memory: the search compares every pair of them
MOST_COLUMNS = 1000  # likewise: each component holds d × d matrices, of 8 MB at this size
LARGEST_VALUE = 1e140  # squares, and sums of them, must not overflow

SAMPLE_ROWS = 4096  # enough to estimate a standard deviation to about 1%
_MOST_RATINGS = 16  # different values; the usual scales have up to 11, and some have half steps
_BLOCK_CELLS = 2**18  # 2 MB, to stay in the processor's cache
_RELATIVE_FLOOR = 1e-10  # of a column's squared spread: above rounding, below any real cluster


class Rows:
    """N rows of d columns. NaN marks a missing cell. `values` is kept, not copied.

    The measurements come first. Each categorical column follows as an indicator for each of its
    levels, and `categories` says how many those are. `known` (N,) has each row's class, or -1.
    """

    def __init__(
        self,
        values: Floats,
        weights: Floats | None = None,
        categories: tuple[int, ...] = (),
        known: Integers | None = None,
    ) -> None:
        self.values, self.weights = values, weights
        self.categories, self.known = categories, known
        self.n, self.d = len(values), int(values.shape[1])
        self.n_measured = self.d - sum(categories)
        self.total_weight = float(self.n if weights is None else weights.sum())
        self._tiles: Tiles | None = None
        self._tiling = threading.Lock()

    @property
    def tiles(self) -> Tiles:
        """The rows in the kernels' layout, made once however many threads ask at the same time."""
        with self._tiling:
            if self._tiles is None:
                self._tiles = _tile(self)
            return self._tiles

    @cached_property
    def has_missing(self) -> bool:
        """Whether any cell is NaN."""
        return bool(np.isnan(self.values.min()))

    @property
    def n_tiles(self) -> int:
        """How many tiles of LANES rows hold them. The last may be padded."""
        return -(-self.n // LANES)

    def blocks(self) -> list[slice]:
        """Ranges of rows small enough that arithmetic on one stays in the cache."""
        size = max(1, _BLOCK_CELLS // self.d)
        return [slice(first, first + size) for first in range(0, self.n, size)]

    def weights_of(self, index: Integers | slice = slice(None)) -> Floats:
        """The weights of some rows, by default all (N,). Ones if the rows are unweighted."""
        return (np.broadcast_to(1.0, self.n) if self.weights is None else self.weights)[index]

    @cached_property
    def sample_indices(self) -> Integers:
        """A fixed random sample of the rows, from which the summaries below are estimated."""
        if self.n <= SAMPLE_ROWS:
            return np.arange(self.n)
        return np.sort(np.random.default_rng(0).choice(self.n, SAMPLE_ROWS, replace=False))

    @property
    def continuous(self) -> Flags:
        """(d,): the columns with too many different values to be ratings or flags."""
        return np.array([len(levels) > _MOST_RATINGS for levels, _ in self.levels])

    @cached_property
    def canonical_order(self) -> Integers:
        """(N,): an order that depends on the values alone, so that no fit depends on the file's."""
        low, high = self.box
        widths = np.where(high > low, high - low, 1.0)
        places = (self.values - low) / widths
        # Each column runs from its denser end, so that a change of sign changes nothing.
        centres = np.nansum(places, axis=0) / np.maximum((~np.isnan(places)).sum(axis=0), 1)
        np.abs(np.subtract(places, centres > 0.5, out=places), out=places)
        np.nan_to_num(places, copy=False, nan=-1.0)
        # Irrational multiples, so that different rows do not tie. Each moves with its column.
        multiples = np.exp(np.abs(centres - 0.5)) + 1e-7 * np.sqrt(np.arange(self.d))
        keys = np.einsum("nj,j->n", places, multiples)
        return np.argsort(keys) if self.weights is None else np.lexsort((self.weights, keys))

    def take(self, index: Integers | slice) -> Rows:
        """Some of these rows, with their weights and classes."""
        weights = None if self.weights is None else self.weights[index]
        known = None if self.known is None else self.known[index]
        if isinstance(index, slice):
            part = self.values[index]
        elif 8 * len(index) < self.n and not self.values.flags.c_contiguous:
            part = np.ascontiguousarray(self.values[index])  # `take` would first copy every row
        else:
            part = self.values.take(index, axis=0)
        return Rows(part, weights, self.categories, known)

    def with_weights(self, weights: Floats) -> Rows:
        """The same rows with other weights (N,)."""
        return Rows(self.values, weights, self.categories, self.known)

    @cached_property
    def n_classes(self) -> int:
        """How many classes are known for some of the rows."""
        return 0 if self.known is None else int(self.known.max()) + 1

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        values = self.values[self.sample_indices]
        shares = self.weights_of(self.sample_indices)[:, None] * ~np.isnan(values)
        shares /= np.maximum(shares.sum(axis=0), np.finfo(float).tiny)
        means = np.nansum(shares * values, axis=0)
        return means, np.sqrt(np.nansum(shares * (values - means) ** 2, axis=0))

    @property
    def means(self) -> Floats:
        """(d,): each column's weighted mean, over the sample."""
        return self._moments[0]

    @cached_property
    def scales(self) -> Floats:
        """(d,): each column's standard deviation; where that is zero, its range or else 1."""
        means, deviations = self._moments
        varies = deviations > 1e-15 * np.abs(means)  # any less is rounding in the mean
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
        """Each column's distinct values, and how many rows of the sample have each."""
        columns = self.values[self.sample_indices].T
        return [np.unique(column[~np.isnan(column)], return_counts=True) for column in columns]

    @cached_property
    def mode_shares(self) -> Floats:
        """(d,): the share of each column's cells that hold its commonest value."""
        return np.array([n.max() / n.sum() if len(n) else 0.0 for _, n in self.levels])

    @cached_property
    def floors(self) -> Floats:
        """(d,): the least variance that a component may have along each column.

        Rounding to a step adds step²/12, so a smaller variance is an artefact of it. Columns that
        are not rounded get a tiny share of a spread that outliers do not inflate.
        """
        floors = _RELATIVE_FLOOR * self.scales**2
        for j, (levels, _) in enumerate(self.levels):
            if len(levels) > 1:
                quarter = len(levels) // 4
                spread = levels[-1 - quarter] - levels[quarter]
                steps = np.diff(levels)
                step = steps[steps > 1e-9 * spread].min()  # 0.1 + 0.2 is on the level of 0.3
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
        for block in [slice(4 * enough), *self.blocks()]:  # the first few rows usually suffice
            values = self.values[block][self.weights_of(block) > 0]
            canonical = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0))
            found = np.union1d(found, canonical.view(found.dtype).ravel())
            if len(found) >= enough:
                break
        return len(found)


def _tile(rows: Rows) -> Tiles:
    """Copy the rows into tiles. The last tile is padded with the last row, at zero weight."""
    d, size = rows.d, rows.n_tiles * (rows.d + 1) * LANES
    buffer = np.empty(size + 8)  # to start on a 64-byte cache line, so that no vector spans two
    cells = buffer[-buffer.ctypes.data % 64 // 8 :][:size].reshape(-1, d + 1, LANES)
    has_missing, tiles_per_block = np.empty(rows.n_tiles, bool), max(1, _BLOCK_CELLS // (LANES * d))

    def fill(first: int) -> None:
        tiles = slice(first, first + tiles_per_block)
        block = slice(tiles.start * LANES, tiles.stop * LANES)
        values, weights = rows.values[block], rows.weights_of(block)
        if padding := -len(values) % LANES:
            values = np.concatenate([values, values[-1:].repeat(padding, axis=0)])
            weights = np.concatenate([weights, np.zeros(padding)])
        cells[tiles, :d] = values.reshape(-1, LANES, d).transpose(0, 2, 1)
        cells[tiles, d] = weights.reshape(-1, LANES)
        has_missing[tiles] = np.isnan(cells[tiles]).any(axis=(1, 2))

    parallel_map(fill, range(0, rows.n_tiles, tiles_per_block))
    known = np.full((0 if rows.known is None else rows.n_tiles, 1, LANES), -1.0)
    if rows.known is not None:
        known.ravel()[: rows.n] = rows.known
    return Tiles(cells, has_missing, known)
