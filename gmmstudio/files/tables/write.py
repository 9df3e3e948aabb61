"""Write every row of a table as it came, with results beside it."""

import codecs
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
lazy import polars as pl

from gmmstudio.data.cells import MISSING, PATTERNS
from gmmstudio.data.table import Column, Notation, Table
from gmmstudio.files.atomic import atomic_write, check_target
from gmmstudio.files.tables.formats.parquet import write_parquet
from gmmstudio.files.tables.layout.columns import made_unique
from gmmstudio.files.tables.write_xlsx import write_xlsx
from gmmstudio.options.table_options import Role

WRITE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_FORMULA = r"^\s*[-+=@]"


def write_table(path: Path, table: Table, extra: Mapping[str, pl.Series] = frozendict()) -> None:
    """Write a table, then the `extra` columns (N,), in the format that the suffix names."""
    check_target(path, WRITE_SUFFIXES)
    suffix = path.suffix.lower()
    table = _with_columns(table, extra)
    headings = [c.name if c.heading is None else c.heading for c in table.columns]
    with atomic_write(path) as file:
        if suffix == ".parquet":
            write_parquet(file, table.cells)
        elif suffix == ".xlsx":
            write_xlsx(file, headings, table)
        else:
            _write_text(file, headings, table, _separator(table, suffix))


def _with_columns(table: Table, extra: Mapping[str, pl.Series]) -> Table:
    names = made_unique([*table.cells.columns, *extra])[table.cells.width :]
    added = [series.alias(name) for name, series in zip(names, extra.values(), strict=True)]
    added = [series.fill_nan(None) if series.dtype.is_float() else series for series in added]
    columns = (*table.columns, *(Column(name, Role.IGNORED, None) for name in names))
    return replace(table, columns=columns, cells=table.cells.hstack(added))


def _separator(table: Table, suffix: str) -> str:
    if suffix == ".tsv":
        return "\t"
    if table.path and table.dialect.separator:
        return table.dialect.separator[0]
    if suffix == ".txt":
        return "\t"
    return ";" if table.dialect.decimal == "," else ","


def _write_text(file: BinaryIO, headings: list[str], table: Table, separator: str) -> None:
    header = _escaped(pl.Series([name or None for name in headings], dtype=pl.String)).to_frame()
    body = pl.DataFrame([_escaped(table.cells[column.name], column) for column in table.columns])
    if table.dialect.encoding not in (None, "utf-8") or table.dialect.sheet:
        # Such files come from Excel, which needs the mark to see that this is UTF-8.
        file.write(codecs.BOM_UTF8)
        file.flush()
    for rows in (header.transpose(), body):
        rows.write_csv(
            file,
            include_header=False,
            separator=separator,
            decimal_comma=table.dialect.decimal == ",",
            # An empty cell would vanish between spaces, or alone on its line.
            null_value='""' if separator == " " or body.width == 1 else "",
        )


def _escaped(cells: pl.Series, column: Column | None = None) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return cells
    text = cells.cast(pl.String)
    if column is None or column.numbers is None or column.notation != Notation():
        rows = text.str.contains(_FORMULA).arg_true()
    else:
        rows = pl.Series(np.flatnonzero(np.isnan(column.numbers)))
    if rows.is_empty():
        return text
    candidates = text.gather(rows)
    harmless = candidates.str.contains("|".join(PATTERNS.values()))
    harmless |= candidates.str.strip_chars().is_in([*MISSING, "+"])
    rows = rows.filter(candidates.str.contains(_FORMULA) & ~harmless)
    return text.clone().scatter(rows, "'" + text.gather(rows))
