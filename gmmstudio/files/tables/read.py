"""Open a table by what the file holds, whatever its name says."""

import io
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from gmmstudio.data.cells import is_number
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.opening import opened
from gmmstudio.files.tables import limits
from gmmstudio.files.tables.formats.registry import format_of, unpacked
from gmmstudio.files.tables.formats.text import read_text
from gmmstudio.files.tables.formats.workbook import list_sheets, read_workbook
from gmmstudio.files.tables.layout.grid import SAMPLE_ROWS, Progress
from gmmstudio.options.table_options import Dialect

_SAMPLES, _SAMPLE_BYTES = 16, 2**14  # 256 KB in all: quick, and spread over the file
_DETECT = Dialect()


def _no_progress(fraction: float) -> None:
    pass


def read_table(path: Path, dialect: Dialect = _DETECT, progress: Progress = _no_progress) -> Table:
    """The whole table. `progress` gets the fraction done, and may raise `Cancelled`."""
    table = _read(path, dialect, progress, None)
    progress(1.0)
    return table


def read_table_like(
    fitted: Dialect,
    columns: Collection[str],
    path: Path,
    dialect: Dialect,
    progress: Progress = _no_progress,
) -> Table:
    """A table to apply a model to, read as the model's own table was where that is unclear.

    A few rows may not show what 1.484 means, or that a first line of years is a header. The dialect
    that was `fitted` settles the first, and the model's `columns` the second.
    """
    if dialect.header_row is None and any(map(is_number, columns)):
        with suppress(InputError):
            first_line = replace(dialect, header_row=1)
            if set(columns) <= set(preview_table(path, first_line).cells.columns):
                dialect = first_line
    if fitted.separator and fitted.decimal and not dialect.decimal:
        like = replace(dialect, decimal=fitted.decimal)
        if preview_table(path, like).dialect.separator == fitted.separator:
            dialect = like
    return read_table(path, dialect, progress)


def preview_table(path: Path, dialect: Dialect = _DETECT) -> Table:
    """The first rows, read as if they were the whole file."""
    return _read(path, dialect, _no_progress, SAMPLE_ROWS + (dialect.header_row or 0))


def read_pasted(text: str, dialect: Dialect = _DETECT) -> Table:
    """Cells copied from a spreadsheet, or any other text that would read as a file."""
    _check_dialect(dialect)
    file = io.BytesIO(text.encode(errors="replace"))
    table = read_text(file, replace(dialect, encoding="utf-8"), _no_progress, None)
    return replace(table, name="Pasted cells")


def sheet_names(path: Path) -> tuple[str, ...]:
    """A workbook's sheets, or nothing for any other file."""
    with opened(path) as file:
        return list_sheets(file) if format_of(file, path.name).read is read_workbook else ()


def _read(path: Path, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    _check_dialect(dialect)
    with opened(path) as file:
        size = path.stat().st_size
        if size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"{path.name} is larger than the limit of {limits.MAX_FILE_BYTES / 1e9:g} GB; "
                "open a part of it."
            )
        contents = unpacked(file, size)
        read = format_of(contents, path.name).read
        if read is read_text and not max_rows:
            _require_memory_for_text(contents)
        table = read(contents, dialect, progress, max_rows)
    # A file's name need not be valid text, but the table's goes into reports and workspaces.
    return replace(table, name=path.name.encode(errors="replace").decode(), path=path)


def _require_memory_for_text(file: BinaryIO) -> None:
    """Refuse text that would not fit in memory, by counting rows and cells in samples of it."""
    sample, size = b"", file.seek(0, io.SEEK_END)
    for start in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
        file.seek(start)
        sample += file.read(_SAMPLE_BYTES)
    file.seek(0)
    rows = max(map(sample.count, b"\n\r"))
    # Beside any other separator, commas are likely to be decimal marks.
    marks = (count for mark in b"\t;|," if (count := sample.count(mark)) >= rows / 2)
    cells = rows + next(marks, len(sample.split()) - rows)
    limits.require_memory_to_read(rows * size / len(sample), cells * size / len(sample), size)


def _check_dialect(dialect: Dialect) -> None:
    if dialect.decimal not in (None, ".", ","):
        raise InputError(f"“{dialect.decimal}” is not a decimal mark; give --decimal . or ,")
    if (dialect.header_row or 0) < 0:
        raise InputError("Lines count from 1; give --header-row a line, or 0 for no header.")
