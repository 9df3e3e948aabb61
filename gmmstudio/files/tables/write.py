"""Write every row of a table as it came, with results beside it."""

import codecs
import re
from collections.abc import Mapping, Sequence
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
_LONGEST_SHEET_NAME = 26  # of Excel's 31 characters, which leaves room for a number
_FORMULA = r"^\s*[-+=@]"


def write_table(path: Path, table: Table, extra: Mapping[str, pl.Series] = frozendict()) -> None:
    """Write a table, then the `extra` columns (N,), in the format that the suffix names."""
    check_target(path, WRITE_SUFFIXES)
    suffix = path.suffix.lower()
    table = _with_columns(table, extra)
    with atomic_write(path) as file:
        if suffix == ".parquet":
            write_parquet(file, table.cells)
        elif suffix == ".xlsx":
            write_xlsx(file, {"Sheet1": table})
        else:
            _write_text(file, table, _separator(table, suffix))


def write_sheets(path: Path, tables: Sequence[Table]) -> None:
    """Write a workbook with a sheet for each table, under as much of its name as Excel allows."""
    check_target(path, (".xlsx",))
    sheets: dict[str, Table] = {}
    for number, table in enumerate(tables, 1):
        name = re.sub(r"[\[\]:*?/\\'\s]+", " ", table.name)[:_LONGEST_SHEET_NAME].strip()
        taken = name.casefold() in map(str.casefold, sheets)
        sheets[f"{name} {number}" if taken else name] = table
    with atomic_write(path) as file:
        write_xlsx(file, sheets)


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


def _write_text(file: BinaryIO, table: Table, separator: str) -> None:
    header = _escaped(
        pl.Series([name or None for name in table.headings], dtype=pl.String)
    ).to_frame()
    body = pl.DataFrame([_escaped(table.cells[column.name], column) for column in table.columns])
    if _needs_byte_order_mark(table, [*header, *body]):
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


def _needs_byte_order_mark(table: Table, written: Sequence[pl.Series]) -> bool:
    """Excel needs the mark to see that a file is UTF-8, but some other programs misread it."""
    dialect, source = table.dialect, table.path
    if dialect.encoding not in (None, "utf-8") or dialect.sheet:  # such files come from Excel
        return True
    if source and (dialect.encoding or source.suffix.lower() == ".parquet"):
        return False
    texts = (cells for cells in written if cells.dtype == pl.String)
    return any(cells.str.contains("[^[:ascii:]]").any() for cells in texts)


def _escaped(cells: pl.Series, column: Column | None = None) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return cells
    text = cells.cast(pl.String)
    if column is None or column.numbers is None or column.notation != Notation():
        rows = text.str.contains(_FORMULA).arg_true()
    elif (unread := np.isnan(column.numbers)).sum() > text.null_count():
        rows = pl.Series(np.flatnonzero(unread))
        rows = rows.filter(text.gather(rows).str.contains(_FORMULA))
    else:
        return text
    if rows.is_empty():
        return text
    candidates = text.gather(rows)
    harmless = candidates.str.contains("|".join(PATTERNS.values()))
    harmless |= candidates.str.strip_chars().is_in([*MISSING, "+"])
    rows = rows.filter(~harmless)
    return text.clone().scatter(rows, "'" + text.gather(rows))
