"""Read and write Parquet, whose columns keep their types."""

import json
from dataclasses import replace
from typing import IO, BinaryIO

lazy import polars as pl

from gmmstudio.data.table import Dialect, Table
from gmmstudio.errors import InputError
from gmmstudio.files.footprints import require_memory_to_read
from gmmstudio.files.tables.columns import tabulate
from gmmstudio.files.tables.decimals import read_numbers
from gmmstudio.files.tables.grid import NO_ROWS, Progress, counting
from gmmstudio.files.tables.limits import check_shape
from gmmstudio.files.tables.names import names_for


def load_parquet(source: BinaryIO | bytes, max_rows: int | None = None) -> pl.DataFrame:
    """A few bytes can stand for any number of cells, so count them first."""
    try:
        scan = pl.scan_parquet(source)
        scan = scan.head(max_rows) if max_rows else scan
        n_rows, n_columns = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        check_shape(n_rows, n_columns)
        require_memory_to_read(n_rows, n_rows * n_columns, 0)
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError("The Parquet file is damaged or cut short; save it again.") from error


def write_parquet(file: IO[bytes], cells: pl.DataFrame) -> None:
    try:
        cells.write_parquet(file)
    except pl.exceptions.ComputeError as error:
        # This is how polars reports a full disk.
        raise OSError(str(error).rpartition(": ")[2]) from error


def read_parquet(
    file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None
) -> Table:
    stored = load_parquet(file, max_rows)
    if stored.is_empty():
        raise InputError(NO_ROWS)

    headings = stored.columns
    names = names_for(headings)
    cells = pl.DataFrame(dict(zip(names, map(_flattened, stored), strict=True)))
    lines = counting(1, cells.height)
    no_numbers = pl.repeat(None, cells.height, dtype=pl.Float64, eager=True)
    readable = pl.DataFrame(
        {
            column.name: column
            if column.dtype.is_numeric() or column.dtype == pl.String
            else no_numbers
            for column in cells
        }
    )
    reading = read_numbers(readable, lines, Dialect(decimal=dialect.decimal), progress)
    table = tabulate(cells, reading, headings, lines)
    return replace(table, dialect=Dialect(decimal=reading.decimal))


def _flattened(column: pl.Series) -> pl.Series:
    """Lists, bytes and durations as text, since a cell of a CSV file can hold nothing else."""
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    if column.dtype.is_nested():
        text = [
            None if cell is None else json.dumps(cell, default=str, ensure_ascii=False)
            for start in range(0, len(column), 10_000)
            for cell in column.slice(start, 10_000).to_list()
        ]
        return pl.Series(text, dtype=pl.String)
    return column
