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
_SAMPLE_CELLS = 200_000


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    cells: Frame  # null where a cell is empty
    lines: Series  # where each row starts in the file, from 1
    sizes: Series  # how many cells each row was written with

    @classmethod
    def stacked(cls, shaded_tables: Sequence[Grid]) -> Grid:
        # One at a time, since a single concat would hold the interpreter throughout.
        schema = text_schema(max(grid.cells.width for grid in shaded_tables))
        cells = schema.to_frame()
        for grid in shaded_tables:
            block = grid.cells
            if block.width < cells.width:
                block = block.match_to_schema(schema, missing_columns="insert")
            cells.vstack(block, in_place=True)
        return cls(
            cells,
            pl.concat([grid.lines for grid in shaded_tables]),
            pl.concat([grid.sizes for grid in shaded_tables]),
        )

    def __getitem__(self, rows: slice) -> Grid:
        return Grid(self.cells[rows], self.lines[rows], self.sizes[rows])

    def filter(self, keep: pl.Series) -> Grid:
        return Grid(self.cells.filter(keep), self.lines.filter(keep), self.sizes.filter(keep))

    def position_of(self, line: int) -> int:
        """Of the first row on or after a line."""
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
    # Python strips the four ASCII separators as well as spaces.
    blank = ~pl.all().str.contains(r"[^\s\x1c-\x1f]").fill_null(False)
    return cells.select(pl.all_horizontal(blank)).to_series()


def text_schema(width: int) -> pl.Schema:
    return pl.Schema((str(position), pl.String()) for position in range(width))


def no_rows() -> pl.Series:
    return pl.Series(dtype=pl.UInt32)


def counting(start: int, count: int) -> pl.Series:
    return pl.Series(np.arange(start, start + count, dtype=np.int32))


def repeated(size: int, count: int) -> pl.Series:
    return pl.Series(np.full(count, size, dtype=np.int16))


class AmbiguousTable(InputError):
    """The file reads in more than one way. `guess` is the likelier one, with `field` set."""

    def __init__(self, message: str, field: str, guess: Dialect) -> None:
        super().__init__(message)
        self.field = field
        self.guess = guess
