"""From a frame whose columns already have types to a table."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np
lazy import polars as pl

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables.layout.columns import Declaration, names_for, tabulate
from gmmstudio.files.tables.layout.decimals import read_numbers
from gmmstudio.files.tables.layout.grid import NO_ROWS, Grid, Progress
from gmmstudio.options.table_options import Dialect, Role


def typed_table(
    columns: Sequence[pl.Series],
    dialect: Dialect,
    progress: Progress,
    declared: Sequence[Declaration] = (),
) -> Table:
    """A table from typed columns. Numbers stay as stored, and text is read as in any other file."""
    if not (columns and len(columns[0])):
        raise InputError(NO_ROWS)
    declared = declared or [_declaration(column) for column in columns]
    names = names_for(each.heading for each in declared)
    cells = pl.DataFrame(dict(zip(names, map(_flattened, columns), strict=True)))
    lines = Grid.rectangular(cells).lines
    no_numbers = pl.repeat(None, cells.height, dtype=pl.Float64, eager=True)
    unreadable = (c.name for c in cells if not (c.dtype.is_numeric() or c.dtype == pl.String))
    readable = cells.with_columns(map(no_numbers.alias, unreadable))
    reading = read_numbers(readable, lines, Dialect(decimal=dialect.decimal), progress)
    table = tabulate(cells, reading, declared, lines)
    return replace(table, dialect=Dialect(decimal=reading.decimal))


def _declaration(column: pl.Series) -> Declaration:
    if isinstance(column.dtype, pl.BaseExtension):
        return Declaration(column.name, Role.IGNORED, reason=f"of type {column.dtype.ext_name()}")
    return Declaration(column.name)


def _flattened(column: pl.Series) -> pl.Series:
    """Lists, bytes and durations as text, since a cell of a CSV file can hold nothing else."""
    if isinstance(column.dtype, pl.BaseExtension):
        stored, metadata = column.ext.storage(), column.dtype.ext_metadata() or ""
        # pandas counts years, months and days from 1970, as NumPy does.
        if not (period := re.search(r'"freq": "([YMD])(-DEC)?"', metadata)):
            return _flattened(stored)
        periods = stored.fill_null(0).to_numpy().astype(f"datetime64[{period[1]}]")
        return pl.Series(np.datetime_as_string(periods)).set(stored.is_null(), None)
    if isinstance(column.dtype, pl.Datetime) and (column.dtype.time_zone or " ")[0] in "+-":
        # polars knows only named zones, so the offset is written out.
        offset = str(column.dtype.time_zone)
        hours, minutes = (int(offset[0] + part) for part in offset[1:].split(":"))
        utc = column.to_physical().cast(pl.Datetime(column.dtype.time_unit))
        return (utc + timedelta(hours=hours, minutes=minutes)).dt.to_string("%FT%T%.f") + offset
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    if column.dtype.is_nested():
        text = [
            None if cell is None else json.dumps(cell, default=str, ensure_ascii=False)
            for start in range(0, len(column), 10_000)  # in slices, to release the GIL
            for cell in column.slice(start, 10_000).to_list()
        ]
        return pl.Series(text, dtype=pl.String)
    return column
