"""From a grid of text to a table, with a notice for everything left out."""

import math
from dataclasses import replace

lazy import polars as pl

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables.formats.splitting import ALIGNED
from gmmstudio.files.tables.layout.columns import Declaration, names_for, tabulate
from gmmstudio.files.tables.layout.decimals import read_numbers
from gmmstudio.files.tables.layout.grid import NO_ROWS, Grid, Progress, are_blank
from gmmstudio.files.tables.layout.header import Header, find_header
from gmmstudio.files.tables.layout.orange import orange_header
from gmmstudio.files.tables.layout.stray_rows import find_data_rows, find_subtotals
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import counted, on_lines

SPLIT_SHARE = 0.6  # of the progress bar, spent before there is a grid


def assemble(grid: Grid, dialect: Dialect, progress: Progress) -> Table:
    """Find the header, read the numbers, drop the rows that are not data, and assign roles."""
    if dialect.header_row in (None, 1) and (found := orange_header(grid)):
        declared, data_line = found
        header = Header(1, [each.heading for each in declared], data_line, [])
    else:
        header = find_header(grid, dialect)
        declared = [*map(Declaration, header.headings)]
    dialect = replace(dialect, header_row=header.line)
    width = len(header.headings)
    headings = header.headings + [None] * (grid.cells.width - width)
    grid = grid[grid.position_of(header.data_line) :]
    if grid.cells.is_empty():
        raise InputError(NO_ROWS)
    names = dict(zip(grid.cells.columns, names_for(headings), strict=True))
    grid = replace(grid, cells=grid.cells.rename(names))

    reading = read_numbers(
        grid.cells, grid.lines, dialect, lambda share: progress(SPLIT_SHARE + 0.3 * share)
    )
    values = reading.values
    keep, stray_notices = find_data_rows(grid, values, headings)
    if not keep.any():
        raise InputError(NO_ROWS)
    if not keep.all():
        grid, values = grid.filter(pl.Series(keep)), values.filter(pl.Series(keep))
    values, ragged_notices = _mask_ragged_rows(grid, values, width, dialect)
    subtotals, subtotal_notices = find_subtotals(grid, values)
    if subtotals:
        values = _without_numbers(values, pl.Series(subtotals))
    progress(0.9)

    # A separator at the end of each line makes a column with neither name nor cells.
    used = [j for j, c in enumerate(grid.cells) if (headings[j] or "").strip() or _has_text(c)]
    reading = replace(reading, values=values[:, used])
    declared += [Declaration(None)] * (len(headings) - width)
    table = tabulate(grid.cells[:, used], reading, [declared[j] for j in used], grid.lines)
    notices = (*header.notices, *stray_notices, *ragged_notices, *subtotal_notices, *table.notices)
    return replace(table, notices=notices, dialect=replace(dialect, decimal=reading.decimal))


def _without_numbers(values: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """NaN at some row indices, which unlike null does not count as a cell not understood."""
    return pl.DataFrame([column.clone().scatter(rows, math.nan) for column in values])


def _has_text(text: pl.Series) -> bool:
    """Whether any cell is not blank. The first cells usually settle it, which saves a pass."""
    if (text[0] or "").strip():
        return True
    return any((part.str.strip_chars() != "").any() for part in (text.head(100), text))


def _mask_ragged_rows(
    grid: Grid, values: pl.DataFrame, width: int, dialect: Dialect
) -> tuple[pl.DataFrame, list[str]]:
    """Drop the numbers, but not the text, of rows whose cells may be in the wrong columns."""
    # Short rows need no notice if the columns that they lack are empty anyway.
    filled = next((at for at in range(width, 0, -1) if grid.cells.to_series(at - 1).count()), 0)
    short = grid.sizes < filled
    # Between spaces an empty cell cannot be seen, so any cell could be the missing one.
    misplaced = short & (dialect.separator in ALIGNED)
    if grid.cells.width > width:
        misplaced |= pl.Series(~are_blank(grid.cells[:, width:]))

    notices = []
    if len(lines := grid.lines.filter(misplaced)):
        if len(lines) > values.height / 2:
            raise InputError(
                f"Most rows, from line {lines[0]} on, do not have the header's "
                f"{counted(width, 'cell')}; check --sep and --header-row."
            )
        notices.append(
            f"Read no numbers from {counted(len(lines), 'row')} with cells that do not line up "
            f"with the header ({on_lines(lines)}); look for a missing cell or an extra separator."
        )
        values = _without_numbers(values, misplaced.arg_true())
    if len(lines := grid.lines.filter(short & ~misplaced)):
        notices.append(
            f"Took the last cells of {counted(len(lines), 'short row')} as missing "
            f"({on_lines(lines)})."
        )
    return values, notices
