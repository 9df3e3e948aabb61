"""Cells as text, before anything is known about what they mean."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Flags, Frame, Series
from gmmstudio.data.cells import cells_matching
from gmmstudio.errors import InputError
from gmmstudio.options.table_options import Dialect

type Progress = Callable[[float], None]

EMPTY = "The table is empty; choose one with rows of data."
NO_ROWS = "The table has a header but no rows of data; choose one with data under its header."
SAMPLE_ROWS = 300  # enough to see past a long preamble


@dataclass(frozen=True)
class Grid:
    """The N rows of a file as text, header and notes included."""

    cells: Frame  # null where a cell is empty
    lines: Series  # where each row starts in the file, from 1
    sizes: Series  # how many cells each row was written with

    @classmethod
    def rectangular(cls, cells: pl.DataFrame) -> Grid:
        """A grid with one row to a line, and every row of full width."""
        lines = np.arange(1, cells.height + 1, dtype=np.int32)
        return cls(cells, pl.Series(lines), pl.Series(np.full(cells.height, cells.width, np.int16)))

    @classmethod
    def stacked(cls, grids: Sequence[Grid]) -> Grid:
        """Grids one below another, with narrower ones padded to the widest."""
        widest = max((grid.cells for grid in grids), key=lambda cells: cells.width)
        cells = widest.head(0)
        # One at a time, since a single concat would hold the GIL throughout.
        for grid in grids:
            block = grid.cells
            if block.width < cells.width:
                block = block.match_to_schema(widest.schema, missing_columns="insert")
            cells.vstack(block, in_place=True)
        return cls(cells, pl.concat(g.lines for g in grids), pl.concat(g.sizes for g in grids))

    def __getitem__(self, rows: slice) -> Grid:
        return Grid(self.cells[rows], self.lines[rows], self.sizes[rows])

    def filter(self, keep: pl.Series) -> Grid:
        """The rows where a mask (N,) is true."""
        return Grid(self.cells.filter(keep), self.lines.filter(keep), self.sizes.filter(keep))

    def position_of(self, line: int) -> int:
        """The index of the first row on or after a line of the file."""
        return int((self.lines.head(line) < line).sum())


def stripped(cells: Iterable[str | None]) -> list[str]:
    """Cells without the spaces around them, and with "" for null."""
    return [(cell or "").strip() for cell in cells]


def are_blank(cells: pl.DataFrame) -> Flags:
    """A mask (N,) of the rows that hold nothing but white space."""
    # Python strips the four ASCII separators as well as spaces.
    return ~cells_matching(cells.get_columns(), r"[^\s\x1c-\x1f]").any(axis=0)


def text_schema(width: int) -> dict[str, pl.DataType]:
    """The schema of a grid: text columns named "0", "1" and so on."""
    return dict.fromkeys(map(str, range(width)), pl.String())


@cache
def no_rows() -> pl.Series:
    """An empty series of row indices."""
    return pl.Series(dtype=pl.UInt32)


class AmbiguousTable(InputError):
    """The file reads in more than one way. `guess` is the likelier one, with `field` set."""

    def __init__(self, message: str, field: str, guess: Dialect) -> None:
        super().__init__(message)
        self.field = field
        self.guess = guess
