"""Rows among and below the data that are not data: blanks, comments, headers, totals, notes."""

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Flags
from gmmstudio.data.cells import outline
from gmmstudio.files.tables.layout import totals
from gmmstudio.files.tables.layout.grid import Grid, are_blank, no_rows
from gmmstudio.files.tables.layout.header import COMMENT, is_bound, is_word
from gmmstudio.words import counted, on_lines

_TAIL_ROWS = 100
_MOST_SUMMARIES = 10
_MOST_COLUMNS = 16  # that are checked for sums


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
    return keep, notices


def find_subtotals(grid: Grid, values: pl.DataFrame) -> tuple[pl.Series, list[str]]:
    """Flags for the rows that sum up a block, which keep their place and are not fitted."""
    flags = np.zeros(values.height, bool)
    numeric = _numeric(values)
    # Most tables show in their first rows that they have none.
    for rows in (slice(totals.LONGEST_BLOCK), slice(None)):
        flags[:] = False
        flags[totals.block_totals(numeric[rows].to_numpy()) if numeric.width else []] = True
        if not flags.any() or values.height <= totals.LONGEST_BLOCK:
            break
    notices = []
    if len(lines := grid.lines.filter(pl.Series(flags))):
        notices.append(
            f"Left {counted(len(lines), 'row')} of subtotals ({on_lines(lines)}) out of the fit, "
            "as each is the sum of the rows beside it."
        )
    leads = grid.cells.to_series().tail(_TAIL_ROWS)
    if not flags.any() and (named := [totals.names_sum(cell or "") for cell in leads]).count(True):
        lines = grid.lines.tail(_TAIL_ROWS).filter(named)
        notices.append(
            f"Fitted a row that is named like a total ({on_lines(lines)}), "
            "since it is not the sum of the others; exclude it if it is no data."
        )
    return pl.Series(flags), notices


def _numeric(values: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([c for c in values if c.count() > len(c) / 2][:_MOST_COLUMNS])


def _stands_out(values: pl.DataFrame, row: int) -> bool:
    """Whether a row holds a larger number than the first rows do, as a sum of very many would."""
    sizes = np.abs(np.nan_to_num(values[[*range(1000), row]].to_numpy()))
    return bool(np.any(sizes[-1] > sizes[:-1].max(axis=0)))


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
    if not numeric.any():
        return []
    n_numbers = np.isfinite(values[tail].to_numpy()[:, numeric]).sum(axis=1)
    sizes = grid.sizes.gather(tail)
    gaps = [at for at in range(1, len(tail)) if tail[at] > tail[at - 1] + 1]
    # Notes often stand apart, unless blank lines run all through the table.
    apart_from = gaps[0] if 0 < len(gaps) <= 3 and gaps[0] > len(tail) / 2 else len(tail)

    def label(at: int) -> str:
        """A row's first cell, if that is a word that the rows above give no reason to expect."""
        position, lead = next(pair for pair in enumerate(text[at]) if pair[1])
        above = [row[position] for row in text[:at]]
        if not is_word(lead):
            return "(blank)" if position and all(row[0] for row in text[:at]) else ""
        return "" if outline(lead) in map(outline, above) or is_bound(lead) else lead

    def is_note(at: int) -> bool:
        lead, filled = label(at), sum(map(bool, text[at]))
        if lead not in text[at] or not lead:
            return False
        position = text[at].index(lead)
        longest = max(len(row[position]) for row in text[:at])
        is_prose = ":" in lead or (len(lead) > 2 * longest and " " in lead)
        if at >= apart_from:
            return bool(n_numbers[at] <= numeric.sum() / 2)
        alone = filled == 1 and (sizes[at] < sizes[0] or (numeric[position] and len(numeric) > 1))
        return not n_numbers[at] and (is_prose or alone)

    # Take the longest run of last rows that are all notes or statistics of the rows above it.
    first, summaries = len(tail), list[int]()
    for at in range(len(tail) - 1, 0, -1):
        if not is_note(at):
            # In a long table, only a name makes it worth computing the statistics.
            hopeful = tail[at] < totals.LONGEST_BLOCK or totals.names_summary(label(at))
            is_last = at == len(tail) - 1
            if not (n_numbers[at] and (is_last or (label(at) and hopeful))):
                break
            if at < 2 or len(summaries := [at, *summaries]) > _MOST_SUMMARIES:
                break
            table = _numeric(values)
            if not hopeful and not _stands_out(table, tail[at]):
                break
            labels = [label(each) if hopeful else "" for each in summaries]
            stated = table[[tail[each] for each in summaries]].to_numpy()
            named_apart = at >= apart_from and all(map(totals.names_summary, labels))
            if named_apart or totals.sum_up(stated, labels, table[: tail[at]].to_numpy()):
                first = at
        elif first == at + 1:
            first = at
    return tail[first:]
