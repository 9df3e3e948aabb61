"""Rows among and below the data that are not data: blanks, comments, headers, totals, notes."""

from itertools import islice

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Flags
from gmmstudio.data.cells import mask_digits
from gmmstudio.files.tables.layout import totals
from gmmstudio.files.tables.layout.grid import Grid, are_blank, no_rows, stripped
from gmmstudio.files.tables.layout.header import COMMENT, is_bound
from gmmstudio.files.tables.layout.sample import is_word
from gmmstudio.words import counted, on_lines

_TAIL_ROWS = 100  # searched for footers, in Python; more would slow down every table
_MOST_SUMMARIES = 10  # rows of statistics; each one more is another pass over the data
_MOST_COLUMNS = 16  # checked for sums; more would add time, and these give evidence enough


def find_data_rows(
    grid: Grid, values: pl.DataFrame, headings: list[str | None]
) -> tuple[Flags, list[str]]:
    """A mask (N,) of the rows to keep, and notices that count the others."""
    blank, comments = _blanks_and_comments(grid, values)
    headers = _repeated_headers(grid.cells, headings)
    keep = np.ones(grid.cells.height, dtype=bool)
    for rows in (blank, comments, headers):
        keep[rows.to_numpy()] = False
    end = len(keep) - int(keep[::-1].argmax())
    tail = [row for row in range(max(end - _TAIL_ROWS, 0), end) if keep[row]]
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
    return keep, notices


def find_subtotals(grid: Grid, values: pl.DataFrame) -> tuple[list[int], list[str]]:
    """The rows that sum up a block, which keep their place and are not fitted, and a notice."""
    numeric = _numeric_columns(values)
    # Most tables show in their first rows that they have none.
    rows = totals.block_totals(numeric[: totals.LONGEST_BLOCK].to_numpy()) if numeric.width else []
    if rows and values.height > totals.LONGEST_BLOCK:
        rows = totals.block_totals(numeric.to_numpy())
    if rows:
        return rows, [
            f"Left {counted(len(rows), 'row')} of subtotals ({on_lines(grid.lines[rows])}) "
            "out of the fit, as each is the sum of the rows beside it."
        ]
    named = [totals.names_sum(cell or "") for cell in grid.cells.to_series().tail(_TAIL_ROWS)]
    if len(lines := grid.lines.tail(_TAIL_ROWS).filter(named)):
        return [], [
            f"Fitted a row that is named like a total ({on_lines(lines)}), "
            "since it is not the sum of the others; exclude it if it is no data."
        ]
    return [], []


def _is_numeric(column: pl.Series) -> bool:
    return column.null_count() < len(column) / 2


def _numeric_columns(values: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([*islice(filter(_is_numeric, values), _MOST_COLUMNS)])


def _exceeds_first_rows(values: pl.DataFrame, row: int) -> bool:
    """Whether a row holds a larger number than the first 1,000 do, as a long table's sum would."""
    sizes = np.abs(np.nan_to_num(values[[*range(1000), row]].to_numpy()))
    return bool(np.any(sizes[-1] > sizes[:-1].max(axis=0)))


def _blanks_and_comments(grid: Grid, values: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The indices of the blank rows, and of the comment lines. Neither holds any number."""
    if not all(column.has_nulls() for column in values):
        return no_rows(), no_rows()
    numberless = values.select(pl.all_horizontal(pl.all().is_null())).to_series()
    rows, candidates = numberless.arg_true(), grid.filter(numberless)
    first = candidates.cells.to_series().str.strip_chars()
    is_comment = first.str.contains(COMMENT) & (candidates.sizes < grid.sizes.max())
    is_comment |= first.str.starts_with("# ")
    return rows.filter(are_blank(candidates.cells)), rows.filter(is_comment)


def _repeated_headers(cells: pl.DataFrame, headings: list[str | None]) -> pl.Series:
    """The indices of the rows that equal the header, as where files were joined."""
    named = [(text, name) for text, name in zip(cells, headings, strict=False) if name]
    # A header of nothing but numbers cannot be told from a row that happens to equal it.
    rows = next(((text == name).arg_true() for text, name in named if is_word(name)), no_rows())
    for text, name in named if len(rows) else ():
        rows = rows.filter(text.gather(rows) == name)
    return rows


def _footers(grid: Grid, values: pl.DataFrame, tail: list[int]) -> list[int]:
    """The longest run of last rows that are all notes, or statistics of the rows above the run.

    `tail` has the indices of the last rows that are not blank, comments or repeated headers.
    """
    numeric, table = np.array([*map(_is_numeric, values)]), _numeric_columns(values)
    if len(tail) < 2 or not numeric.any():
        return []
    text = grid.cells[tail]
    n_numbers = np.isfinite(values[tail].to_numpy()[:, numeric]).sum(axis=1)
    sizes = grid.sizes.gather(tail)
    gaps = [at for at in range(1, len(tail)) if tail[at] > tail[at - 1] + 1]
    # Notes often follow a blank line. Many or early blank lines are only the table's spacing.
    after_gap = gaps[0] if 0 < len(gaps) <= 3 and gaps[0] > len(tail) / 2 else len(tail)

    def is_note(at: int, label: str) -> bool:
        """Whether a row is a remark. After a blank line it may hold numbers, such as a date."""
        if not label or label not in (row := stripped(text.row(at))):
            return False
        if at >= after_gap:
            return bool(n_numbers[at] <= numeric.sum() / 2)
        j = row.index(label)
        longest = max(map(len, stripped(text[:at, j])))
        is_prose = ":" in label or (len(label) > 2 * longest and " " in label)  # too long a name
        out_of_place = sizes[at] < sizes[0] or (numeric[j] and len(numeric) > 1)
        return not n_numbers[at] and (is_prose or (sum(map(bool, row)) == 1 and out_of_place))

    first = len(tail)  # of the footers that are confirmed
    summaries: dict[int, str] = {}  # rows that may be statistics, with their labels
    for at in range(len(tail) - 1, 0, -1):
        label = _unusual_label(stripped(text.row(at)), text[:at])
        if is_note(at, label):
            first = at if first == at + 1 else first
            continue
        summaries = {tail[at]: label} | summaries
        # Statistics of a long table are slow, so there only a name justifies more than a sum.
        check_all = tail[at] < totals.LONGEST_BLOCK or totals.names_summary(label)
        if at == len(tail) - 1:  # the last row may be a total with no label
            plausible = check_all or _exceeds_first_rows(table, tail[at])
        else:
            plausible = check_all and bool(label)
        if not (plausible and n_numbers[at]) or at < 2 or len(summaries) > _MOST_SUMMARIES:
            break
        labels = [each if check_all else "" for each in summaries.values()]
        stated, data = table[[*summaries]], table[: tail[at]]
        named = at >= after_gap and all(map(totals.names_summary, labels))
        if named or totals.are_summaries(stated.to_numpy(), labels, data.to_numpy()):
            first = at
    return tail[first:]


def _unusual_label(row: list[str], above: pl.DataFrame) -> str:
    """A row's first filled cell, if it is a word unlike those above it, and else "".

    A row that lacks the first cell which all the others have is labelled "(blank)".
    """
    j, label = next((j, cell) for j, cell in enumerate(row) if cell)
    if not is_word(label):
        return "(blank)" if j and all(stripped(above.to_series(0))) else ""
    usual = is_bound(label) or mask_digits(label) in map(mask_digits, stripped(above.to_series(j)))
    return "" if usual else label
