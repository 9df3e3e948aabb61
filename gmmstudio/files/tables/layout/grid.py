"""Cells as text, before anything is known about what they mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Frame, Series
from gmmstudio.errors import InputError
from gmmstudio.options.table_options import Dialect

type Progress = Callable[[float], None]

EMPTY = "The table is empty; choose one with rows of data."
NO_ROWS = "The table has a header but no rows of data; choose one with data under its header."
SAMPLE_ROWS = 300  # enough to see past a long preamble
_SAMPLE_CELLS = 200_000  # fewer rows of a wide table, since samples are examined in Python


class Row(NamedTuple):
    """One row of a sample: its line in the file, from 1, and its stripped cells."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """The text in a column, which is empty past the end of a short row."""
        return self.cells[column] if column < len(self.cells) else ""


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
        # One at a time, since a single concat would hold the GIL throughout.
        schema = text_schema(max(grid.cells.width for grid in grids))
        cells = schema.to_frame()
        for grid in grids:
            block = grid.cells
            if block.width < cells.width:
                block = block.match_to_schema(schema, missing_columns="insert")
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

    def sample(self) -> list[Row]:
        """The first rows that hold anything, without the spaces around their cells."""
        top = self[: min(SAMPLE_ROWS, _SAMPLE_CELLS // max(self.cells.width, 1))]
        rows = (
            Row(line, [(cell or "").strip() for cell in cells[:size]])
            for line, size, cells in zip(top.lines, top.sizes, top.cells.iter_rows(), strict=True)
        )
        return [row for row in rows if any(row.cells)]


def are_blank(cells: pl.DataFrame) -> pl.Series:
    """A mask (N,) of the rows that hold nothing but white space."""
    # Python strips the four ASCII separators as well as spaces.
    blank = ~pl.all().str.contains(r"[^\s\x1c-\x1f]").fill_null(False)
    return cells.select(pl.all_horizontal(blank)).to_series()


def text_schema(width: int) -> pl.Schema:
    """The schema of a grid: text columns named "0", "1" and so on."""
    return pl.Schema((str(position), pl.String()) for position in range(width))


def no_rows() -> pl.Series:
    """An empty series of row indices."""
    return pl.Series(dtype=pl.UInt32)


class AmbiguousTable(InputError):
    """The file reads in more than one way. `guess` is the likelier one, with `field` set."""

    def __init__(self, message: str, field: str, guess: Dialect) -> None:
        super().__init__(message)
        self.field = field
        self.guess = guess
