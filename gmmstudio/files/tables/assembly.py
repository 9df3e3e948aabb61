"""From a grid of text to a table, with a notice for everything left out or not understood."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from gmmstudio.data.cells import MISSING_NUMBER, is_missing
from gmmstudio.data.roles import with_default_roles
from gmmstudio.data.table import Column, Dialect, Role, Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables.decimals import read_numbers
from gmmstudio.files.tables.grid import Grid, Progress
from gmmstudio.files.tables.header import find_header
from gmmstudio.files.tables.names import names_for
from gmmstudio.files.tables.splitting import ALIGNED
from gmmstudio.files.tables.stray_rows import find_stray_rows
from gmmstudio.files.tables.wording import counted, on_lines, quoted

SPLIT_SHARE = 0.6  # of the progress bar, spent before there is a grid
_MAX_COLUMN_NOTICES = 8
NO_ROWS = "The table has a header but no rows of data; choose one with data under its header."


def assemble(grid: Grid, dialect: Dialect, progress: Progress) -> Table:
    header = find_header(grid, dialect)
    dialect = replace(dialect, header_row=header.line)
    width = len(header.headings)
    headings = header.headings + [None] * (grid.cells.width - width)
    grid = grid[int((grid.lines < header.data_line).sum()) :]
    grid = replace(grid, cells=_named(grid.cells, headings))

    reading = read_numbers(grid.cells, grid.lines, dialect)
    progress(0.8)
    values = reading.values
    stray, stray_notices = find_stray_rows(grid, values, headings)
    if len(stray) == values.height:
        raise InputError(NO_ROWS)
    if stray:
        keep = pl.repeat(True, values.height, eager=True).scatter(stray, False)
        grid, values = grid.filter(keep), values.filter(keep)
    values, ragged_notices = _without_ragged_rows(grid, values, width, dialect)

    # A separator at the end of each line makes a column with neither name nor cells.
    used = [
        at
        for at, text in enumerate(grid.cells)
        if (headings[at] or "").strip() or _holds_anything(text)
    ]
    table = tabulate(
        grid.cells[:, used], values[:, used], [headings[at] for at in used], grid.lines, progress
    )
    notices = (*header.notices, *stray_notices, *ragged_notices, *reading.notices, *table.notices)
    return replace(table, notices=notices, dialect=replace(dialect, decimal=reading.decimal))


def _named(cells: pl.DataFrame, headings: Sequence[str | None]) -> pl.DataFrame:
    named = cells.clone()
    named.columns = names_for(headings)
    return named


def _holds_anything(text: pl.Series) -> bool:
    return any((part.str.strip_chars() != "").any() for part in (text.head(100), text))


def _without_ragged_rows(
    grid: Grid, values: pl.DataFrame, width: int, dialect: Dialect
) -> tuple[pl.DataFrame, list[str]]:
    """Rows whose cells may have slid into other columns keep their text but lose their numbers."""
    notices = []
    short = grid.sizes < width
    misplaced = short if dialect.separator in ALIGNED else short.clear(len(short)).fill_null(False)
    if grid.cells.width > width:
        misplaced |= ~replace(grid, cells=grid.cells[:, width:]).are_blank()
    if len(lines := grid.lines.filter(misplaced)):
        notices.append(
            f"Read no numbers from {counted(len(lines), 'row')} whose cells do not line up with "
            f"the {counted(width, 'column')} ({on_lines(lines)}); check for a missing cell or an "
            "unquoted separator."
        )
        values = values.select(pl.when(~misplaced).then(pl.all()))
    if len(lines) > values.height / 2:
        raise InputError(
            f"Most rows, from line {lines[0]} on, do not have the header's "
            f"{counted(width, 'cell')}; check --sep and --header-row."
        )
    # Short rows are no news if the columns that they lack are empty anyway.
    filled = max((at + 1 for at in range(width) if grid.cells.to_series(at).count()), default=0)
    if len(lines := grid.lines.filter((grid.sizes < filled) & ~misplaced)):
        notices.append(
            f"Took the last cells of {counted(len(lines), 'short row')} as missing "
            f"({on_lines(lines)})."
        )
    return values, notices


def tabulate(
    cells: pl.DataFrame,
    values: pl.DataFrame,
    headings: Sequence[str | None],
    lines: pl.Series,
    progress: Progress,
) -> Table:
    """A nameless table whose columns are numeric where most of what they hold is numbers."""
    columns, notices = [], []
    for text, parsed, heading in zip(cells, values, headings, strict=True):
        progress(0.8 + 0.2 * len(columns) / cells.width)
        numbers = parsed.fill_null(np.nan).rechunk().to_numpy() if parsed.count() else None
        n_numbers = 0 if numbers is None else np.count_nonzero(numbers == numbers)
        if n_numbers and text.dtype == pl.String:
            unread = _unread_rows(text, parsed)
            if len(unread) and n_numbers > len(unread) / 4:
                notices.append(_unread_notice(text, lines, unread, n_numbers))
            if n_numbers <= len(unread):
                n_numbers = 0
            elif signs := _mixed_signs(text):
                notices.append(f"Column {quoted(text.name)} mixes {signs}; none was converted.")
        columns.append(Column(text.name, Role.IGNORED, numbers if n_numbers else None, "", heading))
    if len(notices) > _MAX_COLUMN_NOTICES:
        more = counted(len(notices) - _MAX_COLUMN_NOTICES, "more notice")
        notices[_MAX_COLUMN_NOTICES:] = [f"Other columns have such cells too ({more})."]
    return Table("", with_default_roles(columns, cells), cells, tuple(notices))


def _unread_rows(text: pl.Series, parsed: pl.Series) -> pl.Series:
    rows = parsed.is_null().arg_true()
    rows = rows.filter(~is_missing(text.gather(rows), MISSING_NUMBER))
    # Ragged rows have a notice of their own.
    return rows.filter(~text.gather(rows).str.contains(r"\A\z"))


def _unread_notice(text: pl.Series, lines: pl.Series, unread: pl.Series, n_numbers: int) -> str:
    outcome = "taken as missing" if n_numbers > len(unread) else "so it is taken as text"
    return (
        f"Column {quoted(text.name)} has {counted(len(unread), 'cell')} not understood as a "
        f"number, such as {quoted(text[unread[0]])} ({on_lines(lines.gather(unread))}), {outcome}."
    )


def _mixed_signs(text: pl.Series) -> str:
    return ""
