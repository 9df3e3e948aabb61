"""Write a workbook whose cells look as they did, and are numbers where they were numbers."""

import io
import math
import re
from collections.abc import Mapping
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

lazy import polars as pl
lazy import xlsxwriter

from gmmstudio.data.table import Column, Table
from gmmstudio.errors import InputError, cause_of

MAX_ROWS = 1_048_575  # Excel's limit, less the header
MAX_COLUMNS = 16_384  # Excel's limit
MAX_TEXT_LENGTH = 32_767  # Excel's limit for a cell
_EXACT_DIGITS = 15  # the significant digits that Excel keeps
# What a spreadsheet can show just as it was written: not 007, $5 or twenty digits.
_PLAIN_NUMBER = re.compile(
    rf"\s*-?(?:0|[1-9]\d{{0,{_EXACT_DIGITS - 1}}})([.,]\d+)?([eE][-+]?\d+)?\s*"
)


def write_xlsx(file: BinaryIO, sheets: Mapping[str, Table]) -> None:
    """Write each table as a sheet of that name. Raises InputError if one is too large."""
    for table in sheets.values():
        _check_fits(table.cells)
    try:
        packed = _packed(sheets)
    except OSError as error:
        raise InputError(
            f"Cannot put the workbook together in the temporary folder ({cause_of(error)}); "
            "make room there, or write .csv or .parquet instead."
        ) from error
    file.write(packed)


def _packed(sheets: Mapping[str, Table]) -> bytes:
    """The workbook's bytes, made in memory: XlsxWriter leaves its zip open if a write fails."""
    # Rows stream through a scratch file, which must go even if writing fails.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(packed := io.BytesIO(), options)
        for name, table in sheets.items():
            _fill(book, name, table)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    return packed.getvalue()


def _check_fits(cells: pl.DataFrame) -> None:
    longest = cells.select(pl.col(pl.String).str.len_chars().max())
    too_long = any((length > MAX_TEXT_LENGTH).any() for length in longest)
    if cells.height > MAX_ROWS or cells.width > MAX_COLUMNS or too_long:
        raise InputError(
            f"An xlsx sheet holds at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and "
            f"{MAX_TEXT_LENGTH:,} characters in a cell; write .csv or .parquet instead."
        )


def _fill(book: Any, name: str, table: Table) -> None:
    @cache
    def number_format(decimals: int) -> Any:
        return book.add_format({"num_format": "0." + "0" * decimals}) if decimals else None

    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    for at, heading in enumerate(table.headings):
        sheet.write_string(0, at, heading)
    for row, written in enumerate(table.cells.iter_rows()):
        for at, (cell, column) in enumerate(zip(written, table.columns, strict=True)):
            if number := _as_number(cell, column, row):
                sheet.write_number(row + 1, at, number[0], number_format(number[1]))
            elif cell is not None:
                sheet.write_string(row + 1, at, str(cell))


def _as_number(cell: object, column: Column, row: int) -> tuple[float, int] | None:
    """The value, and how many decimals to show if it was written with trailing zeros."""
    if type(cell) is float:
        return (cell, 0) if math.isfinite(cell) else None
    plain = _PLAIN_NUMBER.fullmatch(str(cell))
    if plain and type(cell) is int:
        return cell, 0
    if not plain or column.numbers is None or not math.isfinite(value := column.numbers[row]):
        return None
    fraction, exponent = plain.groups("")
    # In 1,000 the zeros are not decimals.
    is_padded = fraction.endswith("0") and float(plain[0].replace(",", ".")) == value
    return float(value), len(fraction) - 1 if is_padded and not exponent else 0
