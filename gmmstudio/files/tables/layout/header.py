"""Which row names the columns and where the data starts, judged from the first rows."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from statistics import median_high

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats
from gmmstudio.data.cells import MISSING_NUMBER, is_number, outline, parse_numbers
from gmmstudio.errors import InputError
from gmmstudio.files.tables.layout.grid import EMPTY, AmbiguousTable, Grid, Row, are_blank
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import counted, on_lines, quoted

COMMENT = r"^(?:#|//|% )"
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£]|°[CF]?|[kcmµμun]?([gmlLsVAWNJ]|mol|Pa|Hz)[23²³]?(/\w+)?|wt ?%|pp[mb]"
    r"|min|EUR|USD|units?|counts?|days|years"
)
_STEADY_RUN = 5  # rows of data in a run that is no longer a preamble's "Runs,40"


@dataclass(frozen=True)
class Header:
    line: int  # 0 if there is none
    headings: list[str | None]  # as written, one for each column of the table
    data_line: int  # rows before this one are not data
    notices: list[str]


class _Shape:
    """What the rows of data look like."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.body = [row.cells for row in rows if any(map(is_number, row.cells))]
        self.body = self.body or [row.cells for row in rows]
        # A long preamble can outnumber the data, but it comes first.
        self.body = self.body[-max(len(self.body) // 2, 10) :]
        self.width = max(Counter(map(len, self.body)).items(), key=lambda pair: pair[::-1])[0]
        self.filled = median_high(sum(map(bool, cells)) for cells in self.body)
        self.numeric = [at for at in range(self.width) if self._is_numeric(self.column(at))]

    def column(self, at: int) -> list[str]:
        return [cells[at] for cells in self.body if at < len(cells)]

    @staticmethod
    def _is_numeric(cells: list[str]) -> bool:
        return sum(map(is_number, cells)) > sum(map(is_word, cells))

    def is_full(self, row: Row) -> bool:
        """Unlike a title or a comment. The corner above an index may be blank."""
        if is_comment(row.cells[0]) and not any(map(is_number, row.cells[1:])):
            return len(_without_hash(row.cells, self.width)) == self.width
        return sum(map(bool, row.cells[1:])) + 1 > self.filled / 2

    def count_words(self, row: Row) -> int:
        """How many words the row has where the data has numbers."""
        # A header without a cell for the row names stands one place to the left.
        shift = len(row.cells) == self.width - 1 and not any(map(is_number, row.cells))
        cells = ([""] if shift else []) + row.cells
        return sum(is_word(cells[at]) for at in self.numeric if at < len(cells))

    def is_like_data(self, row: Row) -> bool:
        """Whether a row's words are such as cells hold: "<0.5", or any that recur lower down."""
        below = [other.cells for other in self.rows if other.line > row.line]
        below = [cells for cells in below if cells != row.cells]  # less any repeated header
        return any(
            is_bound(cell) or (is_word(cell) and any(cells[at:][:1] == [cell] for cells in below))
            for at, cell in enumerate(row.cells)
            if at in self.numeric
        )

    def is_wordy(self, row: Row) -> bool:
        numbers = sum(is_number(row.cells[at]) for at in self.numeric if at < len(row.cells))
        return self.count_words(row) >= max(numbers, 1)


def is_word(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not is_number(cell)


def is_comment(cell: str) -> bool:
    return re.match(COMMENT, cell) is not None and cell not in MISSING_NUMBER


def is_bound(cell: str) -> bool:
    """Such as "<0.5" or "<LOD", for a value beyond what the instrument can measure."""
    return re.match(r"[<>≤≥]=?\s*(?:[-.,\d]+|[A-Z]{2,3})$", cell) is not None


def find_header(grid: Grid, dialect: Dialect) -> Header:
    rows = grid[grid.position_of(dialect.header_row or 0) :].sample()
    if dialect.header_row and not (rows and rows[0].line == dialect.header_row):
        raise InputError(
            f"Line {dialect.header_row} has no column names; give --header-row the line that has."
        )
    if not rows:
        raise InputError(EMPTY)

    shape = _Shape(rows[1:] if dialect.header_row and len(rows) > 1 else rows)
    full = [row for row in rows if shape.is_full(row)] or rows
    pair = None if dialect.header_row == 0 else _two_row_header(rows, shape, dialect)
    if pair:
        header: Row | None = pair[0]
    elif dialect.header_row is None:
        header = _named_row(full, shape) or _numbered_row(full, shape, dialect)
    else:
        header = rows[0] if dialect.header_row else None

    notices = []
    if header is None:
        data_line = next(row for row in rows if row is full[0] or is_number(row.cells[0])).line
        headings: list[str | None] = [None] * shape.width
        if dialect.header_row is None:
            notices.append(f"Line {data_line} looks like data, so the columns are numbered.")
    elif pair:
        data_line, headings = _data_line(pair[1], rows, shape), [*_joined_headings(*pair)]
        notices.append(f"Took lines {pair[0].line} and {pair[1].line} together as column names.")
    else:
        data_line = _data_line(header, rows, shape)
        headings = [*_headings(grid, header, shape)]
        if dialect.header_row is None and shape.numeric and not shape.is_wordy(header):
            notices.append(f"Took line {header.line} as column names, though it holds numbers.")

    line = header.line if header else 0
    above = grid[: grid.position_of(data_line)]
    is_header = above.lines.is_in([row.line for row in pair] if pair else [line])
    skipped = above.lines.filter(~is_header & ~are_blank(above.cells))
    if len(skipped):
        notices.append(
            f"Skipped {counted(len(skipped), 'row')} above the data ({on_lines(skipped)})."
        )
    return Header(line, headings, data_line, notices)


def _two_row_header(rows: list[Row], shape: _Shape, dialect: Dialect) -> tuple[Row, Row] | None:
    """Two rows that name the columns only together, as "Sales" does above 2024 and 2025."""
    for at, (upper, lower) in enumerate(pairwise(rows[: 2 if dialect.header_row else 20])):
        if any(map(is_number, upper.cells[1:])) or len(shape.numeric) < 2:
            return None
        if lower.line != upper.line + 1 or min(map(len, (upper.cells, lower.cells))) < shape.width:
            continue
        tops, bottoms = ([row.cells[j] for j in shape.numeric] for row in (upper, lower))
        stated = [(cell, j) for cell, j in zip(bottoms, shape.numeric, strict=True) if cell]
        groups = {cell for cell in upper.cells if is_word(cell)}
        if len(groups) < 2 or len(stated) < 2:
            continue
        spans = len(set(filter(None, tops))) < len(tops)
        needs_groups = len(set(bottoms)) < len(bottoms)
        if not any(map(is_number, bottoms)):
            if spans and needs_groups and not shape.is_like_data(lower):
                return upper, lower
        elif all(cell.isdigit() for cell, _ in stated) and len(rows) > at + 4:
            years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell, _ in stated)
            numbers = _numbers_at([j for _, j in stated], rows[at + 1 :])
            apart = all(_is_stranger(column[0], column[1:]) for column in numbers.T)
            return (upper, lower) if apart and (years or (spans and needs_groups)) else None
    return None


def _joined_headings(upper: Row, lower: Row) -> list[str]:
    """A blank in the upper row continues the name to its left."""
    groups: Iterable[str] = accumulate(upper.cells, lambda left, cell: cell or left)
    return [
        f"{group} {name}".strip() if name else own
        for own, group, name in zip(upper.cells, groups, lower.cells, strict=False)
    ]


def _numbers_at(positions: list[int], rows: list[Row]) -> Floats:
    """(rows, positions), with either decimal mark, and NaN where a cell is no number."""
    cells = [row.cells[at] if at < len(row.cells) else "" for row in rows for at in positions]
    text = pl.Series(cells)
    parsed = parse_numbers(text, ".").fill_null(parse_numbers(text, ","))
    return parsed.to_numpy().reshape(len(rows), -1)


def _named_row(rows: list[Row], shape: _Shape) -> Row | None:
    """Of the rows of words above the data, the one that names the most columns."""
    if not shape.numeric:
        return rows[0]
    runs = [(wordy, list(run)) for wordy, run in groupby(rows, shape.is_wordy)]

    def count_complete(run: list[Row]) -> int:
        return sum(sum(map(bool, row.cells)) >= shape.filled for row in run)

    longest = max((count_complete(run) for wordy, run in runs if not wordy), default=0)
    steady = min(_STEADY_RUN, longest)

    def merit(row: Row) -> float:
        names = {cell for cell in row.cells[1:] if is_word(cell) and not _UNIT.fullmatch(cell)}
        first = 0.5 if is_comment(row.cells[0]) or _UNIT.fullmatch(row.cells[0]) else 1
        return min(len(names), shape.width - 1) + first

    best = None
    for wordy, run in runs:
        if not wordy and count_complete(run) >= steady:
            break
        for row in run if wordy else ():
            previous = rows[rows.index(row) - 1] if row is not rows[0] else None
            set_apart = previous is None or previous.line < row.line - 1
            if best is None:
                # Straight after data, it may be a row of "n.d." in a table with no header.
                if set_apart or 1 < shape.width == len(set(row.cells)):
                    best = row
            elif row.cells != best.cells and not (shape.is_like_data(row) or _is_one_word(row)):
                # A preamble of keys and values is as wide as a narrow table.
                wins_ties = set_apart or (shape.width <= 2 and previous is best)
                if (merit(row), wins_ties) > (merit(best), False):
                    best = row
    return best


def _is_one_word(row: Row) -> bool:
    """Such as "n.d." in every cell."""
    return len(row.cells) > 1 and len(set(row.cells)) == 1


def _numbered_row(rows: list[Row], shape: _Shape, dialect: Dialect) -> Row | None:
    """The first row, if its numbers name the columns, as wavelengths and years do."""
    first, *rest = rows
    at_numbers = [
        at for at in shape.numeric if at < len(first.cells) and is_number(first.cells[at])
    ]
    if len(at_numbers) < 2 or len(rest) < 2:
        return None
    values = _numbers_at(at_numbers, rows)
    with np.errstate(all="ignore"):
        steps = np.diff(values[0])
        if not (np.all(steps > 0) or np.all(steps < 0)):
            return None
        even = len(steps) > 1 and np.allclose(steps, steps[0], rtol=0.05)
        strangers = np.mean([_is_stranger(column[0], column[1:]) for column in values.T])

    counts = bool(np.all(steps == 1))
    titled = any(
        _titles(cell, [row.cells[at] for row in rest if at < len(row.cells)])
        for at, cell in enumerate(first.cells)
        if at not in at_numbers
    )
    if (even or counts) and (titled or strangers >= 0.5 or shape.count_words(first)):
        return first
    if titled and strangers > 0.5:
        return first
    if strangers == 1 and len(rest) >= 20:
        raise AmbiguousTable(
            f"Line {first.line}, which starts with {quoted(first.cells[0])}, could be column names "
            f"or data; give --header-row {first.line} for names or --header-row 0 for data.",
            "header_row",
            replace(dialect, header_row=first.line),
        )
    return None


def _is_stranger(value: float, column: Floats) -> bool:
    """Whether a number is whole among fractions, or well outside the column's range."""
    column = column[np.isfinite(column)]
    if not len(column):
        return False
    margin = np.ptp(column) * (0.25 + 5 / len(column))
    outside = not column.min() - margin <= value <= column.max() + margin
    return outside or bool(value % 1 == 0 and np.mean(column % 1 == 0) < 0.2)


def _titles(cell: str, below: list[str]) -> bool:
    """Whether a cell breaks the pattern of those below it, as "sample" does above s001, s002."""
    outlines = set(map(outline, below))
    return outline(cell) not in outlines and (not cell or len(outlines) <= len(below) / 4)


def _data_line(header: Row, rows: list[Row], shape: _Shape) -> int:
    """The line after the header and any rows of units or descriptions beneath it."""
    last = header
    for row in rows[rows.index(header) + 1 : -1]:
        if not _describes(row, shape):
            break
        last = row
    return last.line + 1


def _describes(row: Row, shape: _Shape) -> bool:
    first = row.cells[0]
    if shape.width == 1:
        return _UNIT.fullmatch(first) is not None
    if any(map(is_number, row.cells)) or shape.is_like_data(row):
        return False
    if is_word(first) and outline(first) in map(outline, shape.column(0)):
        return False
    # A dash is the unit of a ratio.
    unitless = bool(shape.numeric) and set(row.cells) <= {"", "-", "–"}
    words = [cell for at, cell in enumerate(row.cells) if at in shape.numeric and is_word(cell)]
    if unitless or any(map(_UNIT.fullmatch, words)) or set("".join(row.cells)) <= set("-:= "):
        return True
    # Descriptions differ from column to column, unlike "n.d." or "absent". In doubt, it is data.
    return len(set(words)) > len(shape.numeric) / 2 and len(set(words)) == len(words)


def _without_hash(cells: list[str], width: int) -> list[str]:
    """In "# x y z" the hash is not a column."""
    return cells[1:] if cells[0] == "#" and len(cells) > width else cells


def _headings(grid: Grid, header: Row, shape: _Shape) -> list[str]:
    written = grid.cells.row(grid.position_of(header.line))[: len(header.cells)]
    headings = _without_hash([cell or "" for cell in written], shape.width)
    headings[0] = headings[0].removeprefix("# ")
    if len(headings) == shape.width - 1 and any(shape.column(-1)):
        # R writes no header cell above its row names.
        names = shape.column(0)
        if len(set(names)) == len(names) and not any(re.search(r"\d[.,]\d", n) for n in names):
            return ["", *headings]
    while len(headings) < shape.width and any(shape.column(len(headings))):
        headings.append("")
    return headings
