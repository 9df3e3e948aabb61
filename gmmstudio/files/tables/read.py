"""Open a table by what the file holds, whatever its name says."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from gmmstudio.data.table import Dialect, Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables import limits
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
    with _opened(path) as (file, start):
        return list_sheets(file) if start.startswith(_WORKBOOK_STARTS) else ()


def _read(path: Path, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    _check(dialect)
    with _opened(path) as (file, start):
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


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, bytes]]:
    """The file and its first bytes."""
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist; check its name and folder.")
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "a pipe or a device"
            raise InputError(f"{path} is {kind}; choose a file.")
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"{path.name} is larger than the limit of {limits.MAX_FILE_BYTES / 1e9:g} GB; "
                "open a part of it."
            )
        with path.open("rb") as file:
            start = file.read(8)
            if not start:
                raise InputError(f"{path.name} is empty; choose a file with rows of data.")
            file.seek(0)
            yield file, start
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise InputError(f"Cannot read {path} ({cause}); check that you can open it.") from error
