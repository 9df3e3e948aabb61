"""A table, as JSON about its columns and two frames: the cells as written, and as understood."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

lazy import msgspec
lazy import polars as pl

from gmmstudio.data.table import Column, Notation, Table
from gmmstudio.files.photos import decode_photo, photo_file
from gmmstudio.files.tables.formats.separators import checked_separator
from gmmstudio.options.table_options import Dialect, Role


@dataclass(frozen=True)
class _Column:
    name: str
    role: Role
    reason: str
    heading: str | None
    description: str = ""
    notation: Notation = field(default_factory=Notation)
    declared_codes: tuple[float, ...] = ()
    found_codes: tuple[float, ...] = ()
    doubtful_codes: tuple[float, ...] = ()


@dataclass(frozen=True)
class StoredTable:
    """All of a table but its cells and numbers, which are frames."""

    name: str
    file: str | None  # with no folder, which is not for others to see
    dialect: Dialect
    notices: tuple[str, ...]
    columns: tuple[_Column, ...]
    photo: bytes | None = None  # the contents of its file


def store_table(table: Table) -> tuple[StoredTable, dict[str, pl.DataFrame]]:
    """The record, and the frames by name."""
    columns = msgspec.convert(table.columns, tuple[_Column, ...], from_attributes=True)
    file = table.path.name if table.path else None
    numbers = {str(j): c.numbers for j, c in enumerate(table.columns) if c.numbers is not None}
    photo = table.photo.contents if table.photo else None
    stored = StoredTable(table.name, file, table.dialect, table.notices, columns, photo)
    return stored, {"cells": table.cells, "numbers": pl.DataFrame(numbers)}


def restore_table(
    stored: StoredTable, frame: Callable[[str], pl.DataFrame], folder: Path | None
) -> Table:
    """No folder is stored, so the table's file is taken to lie in the one that is given, if any."""
    # The smaller first, since each asks for the memory to hold a whole table.
    numbers, cells = frame("numbers"), frame("cells")
    if not all(dtype.is_numeric() for dtype in numbers.dtypes):
        raise ValueError("the numbers are not numbers")
    values = {each.name: each.cast(pl.Float64).to_numpy() for each in numbers}
    columns = tuple(
        Column(numbers=values.get(str(j)), **vars(each)) for j, each in enumerate(stored.columns)
    )
    if [column.name for column in columns] != cells.columns or numbers.height != cells.height:
        raise ValueError("the columns do not match the cells")
    if any(column.role is Role.MEASUREMENT and column.numbers is None for column in columns):
        raise ValueError("a measurement has no numbers")
    if any(dtype.is_nested() or dtype in (pl.Binary, pl.Duration) for dtype in cells.dtypes):
        raise ValueError("a column is of a type that no table has")
    checked_separator(stored.dialect.separator or ",")  # an export uses it
    path = None if stored.file is None or folder is None else folder / Path(stored.file).name
    contents = stored.photo
    photo = photo_file(contents, decode_photo(contents, stored.name)) if contents else None
    return Table(stored.name, columns, cells, stored.notices, path, stored.dialect, photo)
