"""A table, as JSON about its columns and two frames: the cells as written, and as understood."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

lazy import polars as pl

from gmmstudio.data.table import Column, Dialect, Notation, Role, Table
from gmmstudio.files import records
from gmmstudio.files.tables.separators import checked_separator

_CODES = ("declared_codes", "found_codes", "doubtful_codes")


def store_table(table: Table) -> tuple[Any, dict[str, pl.DataFrame]]:
    stored = {
        "name": table.name,
        "file": table.path and table.path.name,
        "dialect": table.dialect,
        "notices": table.notices,
        "columns": [
            {key: value for key, value in vars(column).items() if key != "numbers"}
            for column in table.columns
        ],
    }
    numbers = {str(j): c.numbers for j, c in enumerate(table.columns) if c.numbers is not None}
    return stored, {"cells": table.cells, "numbers": pl.DataFrame(numbers)}


def restore_table(stored: Any, frame: Callable[[str], pl.DataFrame], folder: Path) -> Table:
    """No folder is stored, so the table's file is taken to lie in the one that is given."""
    # The smaller first, since each asks for the memory to hold a whole table.
    numbers, cells = frame("numbers"), frame("cells")
    if not all(dtype.is_numeric() for dtype in numbers.dtypes):
        raise ValueError("the numbers are not numbers")
    columns = tuple(
        Column(
            records.read(str, column["name"]),
            Role(column["role"]),
            numbers[str(j)].cast(pl.Float64).to_numpy() if str(j) in numbers.columns else None,
            records.read(str, column["reason"]),
            records.read_optional(str, column["heading"]),
            records.read(str, column["description"]),
            records.read(Notation, column["notation"]),
            *(records.read(tuple[float, ...], column[key]) for key in _CODES),
        )
        for j, column in enumerate(stored["columns"])
    )
    if [column.name for column in columns] != cells.columns or numbers.height != cells.height:
        raise ValueError("the columns do not match the cells")
    if any(column.role is Role.MEASUREMENT and column.numbers is None for column in columns):
        raise ValueError("a measurement has no numbers")
    if any(dtype.is_nested() or dtype in (pl.Binary, pl.Duration) for dtype in cells.dtypes):
        raise ValueError("a column is of a type that no table has")
    dialect = records.read(Dialect, stored["dialect"])
    checked_separator(dialect.separator or ",")  # an export uses it
    return Table(
        records.read(str, stored["name"]),
        columns,
        cells,
        records.read(tuple[str, ...], stored["notices"]),
        None if stored["file"] is None else folder / Path(stored["file"]).name,
        dialect,
    )
