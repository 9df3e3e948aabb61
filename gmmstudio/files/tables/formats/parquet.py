"""Read and write Parquet, whose columns keep their types."""

import io
import os
from typing import IO, BinaryIO

lazy import polars as pl

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables.formats.typed import typed_table
from gmmstudio.files.tables.layout.grid import Progress
from gmmstudio.files.tables.limits import require_room
from gmmstudio.options.table_options import Dialect


def load_parquet(source: BinaryIO | bytes, max_rows: int | None = None) -> pl.DataFrame:
    """A Parquet file as a frame. Its shape is checked first, as a few bytes can hold many cells."""
    # Or polars panics at a time zone that is an offset, such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    try:
        scan = pl.scan_parquet(source, n_rows=max_rows)
        n_rows, n_columns = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        require_room(n_rows, n_columns)
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError("The Parquet file is damaged or cut short; save it again.") from error


def write_parquet(file: IO[bytes], cells: pl.DataFrame) -> None:
    """Write a frame as Parquet. Raises OSError if the disk is full."""
    try:
        # Zstandard's default level takes three times as long, to save a twentieth of the size.
        cells.write_parquet(file, compression_level=1)
    except pl.exceptions.ComputeError as error:
        # This is how polars reports a full disk, at times without the cause. One more write has it.
        file.write(bytes(io.DEFAULT_BUFFER_SIZE))
        file.flush()
        raise OSError(str(error).rpartition(": ")[2]) from error


def read_parquet(
    file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None
) -> Table:
    """The table in a Parquet file, or its first rows."""
    return typed_table(load_parquet(file, max_rows).get_columns(), dialect, progress)
