"""Open a table by what the file holds, whatever its name says."""

import io
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from gmmstudio.data.table import Dialect, Table
from gmmstudio.errors import InputError
from gmmstudio.files.footprints import require_memory_to_read
from gmmstudio.files.opening import opened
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
_SAMPLES, _SAMPLE_BYTES = 16, 2**14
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
        start, size = file.peek(), path.stat().st_size
        if size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"{path.name} is larger than the limit of {limits.MAX_FILE_BYTES / 1e9:g} GB; "
                "open a part of it."
            )
        if start.startswith(_ARCHIVE_STARTS):
            raise InputError(f"{path.name} is compressed; unpack it first.")
        if start.startswith(_WORKBOOK_STARTS):
            table = read_workbook(file, dialect, progress, max_rows)
        elif start.startswith(_PARQUET_START):
            table = read_parquet(file, dialect, progress, max_rows)
        else:
            if not max_rows:
                _require_memory_for_text(file, size)
            table = read_text(file, dialect, progress, max_rows)
    # A file's name need not be valid text, but the table's goes into reports and workspaces.
    return replace(table, name=path.name.encode(errors="replace").decode(), path=path)


def _require_memory_for_text(file: BinaryIO, size: int) -> None:
    """Rows and cells are counted in samples from all through the file."""
    sample = b""
    for start in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
        file.seek(start)
        sample += file.read(_SAMPLE_BYTES)
    file.seek(0)
    rows = max(map(sample.count, b"\n\r"))
    # Beside any other separator, commas are likely to be decimal marks.
    marks = (count for mark in b"\t;|," if (count := sample.count(mark)) >= rows / 2)
    cells = rows + next(marks, len(sample.split()) - rows)
    require_memory_to_read(rows * size / len(sample), cells * size / len(sample), size)


def _check(dialect: Dialect) -> None:
    if dialect.decimal not in (None, ".", ","):
        raise InputError(f"“{dialect.decimal}” is not a decimal mark; give --decimal . or ,")
    if (dialect.header_row or 0) < 0:
        raise InputError("Lines count from 1; give --header-row a line, or 0 for no header.")
