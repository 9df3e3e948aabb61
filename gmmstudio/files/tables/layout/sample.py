"""The first rows of a grid, with the kind of each cell, from which its layout is judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Frame
from gmmstudio.data.cells import MISSING_NUMBER, is_number
from gmmstudio.files.tables.layout.grid import SAMPLE_ROWS, Grid, stripped

NUMBER, WORD, NO_VALUE, BLANK = "n", "w", "?", " "  # the kinds of cell
_SAMPLE_CELLS = 200_000  # fewer rows of a wide table, since samples are examined in Python


@dataclass(frozen=True, eq=False)
class Row:
    """One row of a sample. Most are judged by their `kinds` alone, and never need their text."""

    line: int  # in the file, from 1
    kinds: str  # one character for each cell that the row was written with
    _frame: Frame
    _index: int

    @cached_property
    def cells(self) -> list[str]:
        """The text of each cell, without the spaces around it."""
        return stripped(self._frame.row(self._index)[: self.size])

    @property
    def size(self) -> int:
        """How many cells the row was written with."""
        return len(self.kinds)

    @property
    def filled(self) -> int:
        """How many of its cells are not blank."""
        return self.size - self.kinds.count(BLANK)

    def cell(self, column: int) -> str:
        """The text in a column, which is empty past the end of a short row."""
        return self.cells[column] if column < self.size else ""


def first_rows(grid: Grid) -> list[Row]:
    """The first rows that hold anything."""
    top = grid[: min(SAMPLE_ROWS, _SAMPLE_CELLS // max(grid.cells.width, 1))]
    if top.cells.is_empty():
        return []
    kinds = _kinds(pl.concat(top.cells.get_columns()))  # column after column
    rows = (
        Row(line, kinds[at :: top.cells.height][:size], top.cells, at)
        for at, (line, size) in enumerate(zip(top.lines, top.sizes, strict=True))
    )
    return [row for row in rows if row.filled]


def is_word(cell: str) -> bool:
    """Whether a cell is text: neither a number nor a spelling of a missing value."""
    return _kind(cell) == WORD


def _kind(cell: str) -> str:
    if cell in MISSING_NUMBER:
        return NO_VALUE if cell else BLANK
    return NUMBER if is_number(cell) else WORD


def _kinds(text: pl.Series) -> str:
    """The kind of each cell. One cast settles the plain numbers, which most cells are."""
    kinds = np.full(len(text), NUMBER, "S1")
    others = np.flatnonzero(~np.isfinite(text.cast(pl.Float64, strict=False).to_numpy()))
    kinds[others] = [*map(_kind, stripped(text.gather(others).to_list()))]
    return kinds.tobytes().decode()
