"""Open a table by what the file holds, whatever its name says."""

import io
from dataclasses import replace
from pathlib import Path

from gmmstudio.data.table import Dialect, Table
from gmmstudio.errors import InputError
from gmmstudio.files.opening import opened
from gmmstudio.files.tables.grid import SAMPLE_ROWS, Progress
from gmmstudio.files.tables.parquet import read_parquet
from gmmstudio.files.tables.text import read_text
from gmmstudio.files.tables.workbook import list_sheets, read_workbook

READ_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".data"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"),
)
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVE_STARTS = (b"\x1f\x8b", b"\xfd7zX", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_PARQUET_START = b"PAR1\x15"
_DETECT = Dialect()


def _unwatched(fraction: float) -> None:
    pass


def read_table(path: Path, dialect: Dialect = _DETECT, progress: Progress = _unwatched) -> Table:
    """The whole table. `progress` gets the fraction done, and may raise `Cancelled`."""
    table = _read(path, dialect, progress, None)
    progress(1.0)
    return table


def preview_table(path: Path, dialect: Dialect = _DETECT) -> Table:
    """The first rows, read as if they were the whole file."""
    return _read(path, dialect, _unwatched, SAMPLE_ROWS + (dialect.header_row or 0))


def read_pasted(text: str, dialect: Dialect = _DETECT) -> Table:
    """Cells copied from a spreadsheet, or any other text that would read as a file."""
    _check(dialect)
    file = io.BytesIO(text.encode(errors="replace"))
    table = read_text(file, replace(dialect, encoding="utf-8"), _unwatched, None)
    return replace(table, name="Pasted cells")


def sheet_names(path: Path) -> tuple[str, ...]:
    """A workbook's sheets, or nothing for any other file."""
    with opened(path) as file:
        return list_sheets(file) if file.peek().startswith(_WORKBOOK_STARTS) else ()


def _read(path: Path, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    _check(dialect)
    with opened(path) as file:
        start = file.peek()
        if start.startswith(_ARCHIVE_STARTS):
            raise InputError(f"{path.name} is compressed; unpack it first.")
        if start.startswith(_WORKBOOK_STARTS):
            table = read_workbook(file, dialect, progress, max_rows)
        elif start.startswith(_PARQUET_START):
            table = read_parquet(file, dialect, progress, max_rows)
        else:
            table = read_text(file, dialect, progress, max_rows)
    return replace(table, name=path.name, path=path)


def _check(dialect: Dialect) -> None:
    if dialect.decimal not in (None, ".", ","):
        raise InputError(f"“{dialect.decimal}” is not a decimal mark; give --decimal . or ,")
    if (dialect.header_row or 0) < 0:
        raise InputError("Lines count from 1; give --header-row a line, or 0 for no header.")
