"""Read a sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

lazy import polars as pl
lazy import python_calamine as calamine

from gmmstudio.data.cells import is_number
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.opening import ZIP_DAMAGE, check_unpacked_size
from gmmstudio.files.tables import limits
from gmmstudio.files.tables.formats.formulas import column_number, uncomputed_formulas
from gmmstudio.files.tables.layout.assembly import SPLIT_SHARE, assemble
from gmmstudio.files.tables.layout.grid import SAMPLE_ROWS, Grid, Progress, text_schema
from gmmstudio.memory import require_memory
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import counted, listed, on_lines, quoted

type _Sheet = calamine.CalamineSheet

_MERGED_IN_ODS = (
    "The workbook has merged cells, each of which is read in its first row only; "
    "save it as xlsx to give every row the value."
)
_BATCH_CELLS = 50_000  # converted between reports of progress
_MEMORY_PER_BYTE = 3  # an estimate, for each byte of unpacked XML


def list_sheets(file: BinaryIO) -> tuple[str, ...]:
    """The names of a workbook's worksheets, hidden ones last."""
    with _opened(file) as book:
        return _worksheets(book)


def read_workbook(
    file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None
) -> Table:
    """The table on one sheet, or its first rows."""
    # Numbers are stored as such, so there is no mark to guess.
    decimal = dialect.decimal or "."
    with _opened(file) as book:
        names = _worksheets(book)
        sheet = _chosen_sheet(book, names, dialect.sheet)
        grid = _grid(sheet, decimal, progress, max_rows)
        grid, notices = _with_merged_cells(grid, sheet, file)
    if formulas := uncomputed_formulas(file, sheet.name):
        grid = _with_cells(grid, dict.fromkeys(formulas, None), sheet)
        cause = (
            f"{counted(len(formulas), 'formula')} ({listed(formulas.values())}) "
            "had no stored value when the workbook was saved"
        )
        advice = "open and save it in a spreadsheet to compute them."
        if not any(map(is_number, grid.cells[1:].unpivot()["value"].drop_nulls())):
            raise InputError(f"{cause}; {advice}")
        notices.append(f"{cause}, so those cells are empty; {advice}")
    if dialect.sheet is None and len(names) > 1:
        choice = f"Read sheet {quoted(sheet.name)} of {listed(names)}; --sheet chooses another."
        notices.insert(0, choice)
    table = assemble(grid, Dialect(None, None, decimal, dialect.header_row, sheet.name), progress)
    return replace(table, notices=(*notices, *table.notices))


def _with_merged_cells(grid: Grid, sheet: _Sheet, file: BinaryIO) -> tuple[Grid, list[str]]:
    """Copy the value of a cell that is merged over several rows into each of them."""
    try:
        ranges = sheet.merged_cell_ranges
    except calamine.MergedCellsNotLoaded, calamine.MergedCellsNotSupported:  # OpenDocument
        with zipfile.ZipFile(file) as archive:
            spans = re.search(rb'rows-spanned="(?!1")', archive.read("content.xml"))
        return grid, [_MERGED_IN_ODS] * bool(spans)
    assert sheet.start
    left, (height, width) = sheet.start[1], grid.cells.shape
    filled: dict[tuple[int, int], str] = {}
    across: list[int] = []
    for (top, first), (bottom, last) in ranges:
        row_cells = grid.cells.row(top) if top < height and 0 <= first - left < width else ()
        # A row with no number is a title or a header, whose merged cells are no row's value.
        if any(map(is_number, filter(None, row_cells))) and (cell := row_cells[first - left]):
            filled |= {(row, first): cell for row in range(top + 1, min(bottom + 1, height))}
            across += [top + 1] * (last > first)
    notices = []
    if filled:
        lines = sorted({row + 1 for row, _ in filled})
        notices.append(f"Gave each row of a merged cell that cell's value ({on_lines(lines)}).")
    if across:
        notices.append(
            f"Read cells that are merged across columns in the first of them only "
            f"({on_lines(sorted(across))})."
        )
    return _with_cells(grid, filled, sheet), notices


def _with_cells(grid: Grid, cells: Mapping[tuple[int, int], str | None], sheet: _Sheet) -> Grid:
    """Replace the cells at some rows and columns of the sheet, as far as the grid reaches."""
    assert sheet.start
    by_column: dict[int, dict[int, str | None]] = {}
    for (row, column), cell in sorted(cells.items()):
        if row < grid.cells.height and 0 <= column - sheet.start[1] < grid.cells.width:
            by_column.setdefault(column - sheet.start[1], {})[row] = cell
    changed = (
        grid.cells[:, j].clone().scatter(list(rows), pl.Series(rows.values(), dtype=pl.String))
        for j, rows in by_column.items()
    )
    return replace(grid, cells=grid.cells.with_columns(changed))


@contextmanager
def _opened(file: BinaryIO) -> Iterator[calamine.CalamineWorkbook]:
    try:
        if zipfile.is_zipfile(file):
            _check_size(file)
        file.seek(0)
        with calamine.CalamineWorkbook.from_filelike(file) as book:
            yield book
    except (calamine.CalamineError, UnicodeError, *ZIP_DAMAGE) as error:
        raise InputError(
            "The file is damaged, locked with a password or not a workbook; "
            "save the table again as xlsx or CSV."
        ) from error


def _check_size(file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        check_unpacked_size(archive, "workbook", "save the sheet as CSV", _MEMORY_PER_BYTE)
        for member in archive.infolist():
            if member.filename.startswith("xl/worksheets/"):
                with archive.open(member) as sheet:
                    _check_extent(sheet.read(4096))  # the extent is declared near the start


def _check_extent(sheet_start: bytes) -> None:
    """Refuse a sheet that reaches too far: calamine allocates every cell up to the last one."""
    if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet_start):
        n_columns = column_number(corner[1])
        if n_columns * int(corner[2]) > limits.MAX_CELLS:
            raise InputError(
                f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of "
                f"{limits.MAX_CELLS:,} cells; copy the table to a new workbook."
            )
        require_memory(32 * n_columns * int(corner[2]), "open this workbook")  # 32 bytes a cell


def _worksheets(book: calamine.CalamineWorkbook) -> tuple[str, ...]:
    """In the workbook's order, hidden ones last."""
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
    return tuple(sheet.name for sheet in sheets)


def _chosen_sheet(
    book: calamine.CalamineWorkbook, names: tuple[str, ...], wanted: str | None
) -> _Sheet:
    """The sheet that is wanted, or else the first with data, or else the longest.

    A cover page may hold a date or a version, so data means three or more rows with numbers.
    """
    if wanted is not None and wanted not in names:
        raise InputError(
            f"There is no sheet {quoted(wanted)}; give --sheet one of {listed(names)}."
        )
    filled = []
    for name in names if wanted is None else [wanted]:
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None:
            continue
        rows = islice(sheet.iter_rows(), SAMPLE_ROWS)
        if sum(any(type(cell) in (int, float) for cell in row) for row in rows) >= 3:
            return sheet
        filled.append(sheet)
    if not filled:
        raise InputError("The sheet is empty; choose one with rows of data.")
    return max(filled, key=lambda sheet: sheet.height)


def _grid(sheet: _Sheet, decimal: str, progress: Progress, max_rows: int | None) -> Grid:
    limits.check_shape(sheet.height, sheet.width)
    if not max_rows:
        limits.require_memory_to_read(sheet.height, sheet.height * sheet.width, 0)
    rows: Iterator[Sequence[object]] = islice(sheet.iter_rows(preserve_errors=True), max_rows)
    frames, height = [], 0
    while batch := list(islice(rows, _BATCH_CELLS // sheet.width + 1)):
        text = [[_as_text(cell, decimal) for cell in row] for row in batch]
        frames.append(pl.DataFrame(text, text_schema(len(text[0])), orient="row"))
        height += len(batch)
        progress(SPLIT_SHARE * height / (sheet.total_height + 1))
    return Grid.rectangular(pl.concat(frames))


def _as_text(cell: object, decimal: str) -> str | None:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(getattr(cell, "value", cell)) or None  # an error, such as #DIV/0!, has a `value`
