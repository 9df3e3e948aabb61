"""Rows among and below the data that are not data: blanks, comments, headers, totals, notes."""

import math
import re

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Flags
from gmmstudio.files.tables.grid import Grid, are_blank, no_rows
from gmmstudio.files.tables.header import COMMENT, is_word, outline
from gmmstudio.words import counted, on_lines

_TOTAL = r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|somme|suma|gesamt|合计|合計)"
_STATISTIC = r"mean|average|avg|median|min|max|sd|std|st\.? ?dev|count|mittelwert|moyenne"
_SUMMARY = re.compile(rf"(?:{_TOTAL}|{_STATISTIC})\s*(?:\(.*\))?\W*", re.IGNORECASE)
_TAIL_ROWS = 100


def find_data_rows(
    grid: Grid, values: pl.DataFrame, headings: list[str | None]
) -> tuple[Flags, list[str]]:
    """Which rows to keep, and notices that count the others."""
    blank, comments = _blanks_and_comments(grid, values)
    headers = _repeated_headers(grid.cells, headings)
    keep = np.ones(grid.cells.height, dtype=bool)
    for rows in (blank, comments, headers):
        keep[rows.to_numpy()] = False
    tail = _last_kept(keep)
    footers = _footers(grid, values, tail)
    keep[footers] = False
    last = max(set(tail) - set(footers), default=0)

    kinds = (
        ("empty row", "", blank.filter(blank < last)),
        ("comment line", "", comments),
        ("repeated header", "", headers),
        ("row", " of totals or notes", pl.Series(footers, dtype=pl.UInt32)),
    )
    notices = [
        f"Skipped {counted(len(rows), noun)}{detail} ({on_lines(grid.lines.gather(rows))})."
        for noun, detail, rows in kinds
        if len(rows)
    ]
    if values.to_series().has_nulls():
        is_subtotal = grid.cells.to_series().str.contains(rf"(?i)^\s*{_TOTAL}\W*$")
        if len(lines := grid.lines.filter(is_subtotal & pl.Series(keep))):
            notices.append(
                f"Kept {counted(len(lines), 'row')} that may hold subtotals "
                f"({on_lines(lines)}); delete any that do from the file."
            )
    return keep, notices


def _last_kept(keep: Flags) -> list[int]:
    end = len(keep) - int(keep[::-1].argmax())
    return [row for row in range(max(end - _TAIL_ROWS, 0), end) if keep[row]]


def _blanks_and_comments(grid: Grid, values: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    if not all(column.has_nulls() for column in values):
        return no_rows(), no_rows()
    numberless = values.select(pl.all_horizontal(pl.all().is_null())).to_series()
    rows, suspects = numberless.arg_true(), grid.filter(numberless)
    first = suspects.cells.to_series().str.strip_chars()
    is_comment = first.str.contains(COMMENT) & (suspects.sizes < grid.sizes.max())
    is_comment |= first.str.starts_with("# ")
    return rows.filter(are_blank(suspects.cells)), rows.filter(is_comment)


def _repeated_headers(cells: pl.DataFrame, headings: list[str | None]) -> pl.Series:
    named = [(text, name) for text, name in zip(cells, headings, strict=False) if name]
    # A header of nothing but numbers cannot be told from a row that happens to equal it.
    rows = next(((text == name).arg_true() for text, name in named if is_word(name)), no_rows())
    for text, name in named if len(rows) else ():
        rows = rows.filter(text.gather(rows) == name)
    return rows


def _footers(grid: Grid, values: pl.DataFrame, tail: list[int]) -> list[int]:
    """Those of the last rows that sum up or annotate the rest."""
    if len(tail) < 2:
        return []
    text = [[(cell or "").strip() for cell in row] for row in grid.cells[tail].iter_rows()]
    numeric = np.array([column.count() > len(column) / 2 for column in values])
    n_numbers = np.isfinite(values[tail].to_numpy()[:, numeric]).sum(axis=1)
    sizes = grid.sizes.gather(tail)
    gaps = [at for at in range(1, len(tail)) if tail[at] > tail[at - 1] + 1]
    # Notes often stand apart, unless blank lines run all through the table.
    apart_from = gaps[0] if 0 < len(gaps) <= 3 and gaps[0] > len(tail) / 2 else len(tail)

    def is_footer(at: int) -> bool:
        position, lead = next(pair for pair in enumerate(text[at]) if pair[1])
        above = [row[position] for row in text[:at]]
        familiar = outline(lead) in map(outline, above)
        if _SUMMARY.fullmatch(lead):
            return lead not in above
        if n_numbers[at] > numeric.sum() / 2:
            return not (familiar and position == 0) and _adds_up(values, tail[at], numeric)
        if familiar or not is_word(lead) or not numeric.any():
            return False
        if at >= apart_from or (numeric[position] and not n_numbers[at]):
            return True
        is_prose = ":" in lead or len(lead) > 2 * max(map(len, above))
        return not n_numbers[at] and (is_prose or sizes[at] < sizes[0])

    start = len(tail)
    while start > 1 and is_footer(start - 1):
        start -= 1
    return tail[start:]


def _adds_up(values: pl.DataFrame, row: int, numeric: Flags) -> bool:
    """Whether a row is the sum of those above, whatever it is called."""
    columns = [column for column, wanted in zip(values, numeric, strict=True) if wanted]
    stated = [column for column in columns if column[row]]
    return (
        row >= 3
        and len(stated) > 0
        and all(
            math.isclose(column[:row].fill_nan(None).sum(), column[row], rel_tol=1e-3)
            for column in stated
        )
    )
