"""Write a workbook whose cells look as they did, and are numbers where they were numbers."""

import io
import math
import re
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

lazy import polars as pl
lazy import xlsxwriter

from gmmstudio.data.table import Column
from gmmstudio.errors import InputError, cause_of

MAX_ROWS = 1_048_575  # and the header
MAX_COLUMNS = 16_384
MAX_TEXT_LENGTH = 32_767
_EXACT_DIGITS = 15
# What a spreadsheet can show just as it was written: not 007, $5 or twenty digits.
_PLAIN_NUMBER = re.compile(
    rf"\s*-?(?:0|[1-9]\d{{0,{_EXACT_DIGITS - 1}}})([.,]\d+)?([eE][-+]?\d+)?\s*"
)


def write_xlsx(
    file: BinaryIO, headings: list[str], columns: list[Column], cells: pl.DataFrame
) -> None:
    _check_fits(cells)
    try:
        packed = _packed(headings, columns, cells)
    except OSError as error:
        raise InputError(
            f"Cannot put the workbook together in the temporary folder ({cause_of(error)}); "
            "make room there, or write .csv or .parquet instead."
        ) from error
    file.write(packed)


def _packed(headings: list[str], columns: list[Column], cells: pl.DataFrame) -> bytes:
    """In memory, since XlsxWriter leaves its zip open if a write fails."""

    # Rows stream through a scratch file, which must go even if writing fails.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(packed := io.BytesIO(), options)
        _fill(book, headings, columns, cells)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    return packed.getvalue()


def _check_fits(cells: pl.DataFrame) -> None:
    too_long = any(
        (column.str.len_chars() > MAX_TEXT_LENGTH).any()
        for column in cells
        if column.dtype == pl.String
    )
    if cells.height > MAX_ROWS or cells.width > MAX_COLUMNS or too_long:
        raise InputError(
            f"An xlsx sheet holds at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and "
            f"{MAX_TEXT_LENGTH:,} characters in a cell; write .csv or .parquet instead."
        )


def _fill(book: Any, headings: list[str], columns: list[Column], cells: pl.DataFrame) -> None:
    @cache
    def showing(decimals: int) -> Any:
        return book.add_format({"num_format": "0." + "0" * decimals}) if decimals else None

    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for at, heading in enumerate(headings):
        sheet.write_string(0, at, heading)
    for row, written in enumerate(cells.iter_rows()):
        for at, (cell, column) in enumerate(zip(written, columns, strict=True)):
            if number := _as_number(cell, column, row):
                sheet.write_number(row + 1, at, number[0], showing(number[1]))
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
