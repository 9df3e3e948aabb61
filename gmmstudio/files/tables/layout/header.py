"""Which row names the columns and where the data starts, judged from the first rows."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise, takewhile
from statistics import median_high

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats
from gmmstudio.data.cells import MISSING_NUMBER, is_number, mask_digits, parse_numbers
from gmmstudio.errors import InputError
from gmmstudio.files.tables.layout.grid import EMPTY, AmbiguousTable, Grid, are_blank
from gmmstudio.files.tables.layout.sample import BLANK, NUMBER, WORD, Row, first_rows, is_word
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import counted, on_lines, quoted

COMMENT = r"^(?:#|//|% )"
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£]|°[CF]?|[kcmµμun]?([gmlLsVAWNJ]|mol|Pa|Hz)[23²³]?(/\w+)?|wt ?%|pp[mb]"
    r"|min|EUR|USD|units?|counts?|days|years"
)
_LEAST_DATA_RUN = 5  # consecutive rows; fewer may be lines of a preamble, such as "Runs,40"


@dataclass(frozen=True)
class Header:
    """Where a table's column names are, what they say, and where its data starts."""

    line: int  # 0 if there is none
    headings: list[str | None]  # as written, one for each column of the table
    data_line: int  # rows before this one are not data
    notices: list[str]


class _Profile:
    """What a typical row of data looks like, judged from the first rows of a file.

    `width` is its number of cells, `filled` is how many of them are not empty, and `numeric` lists
    the columns that hold more numbers than words.
    """

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        body = [row for row in rows if NUMBER in row.kinds] or rows
        # Use the later half, or 10 rows: a long preamble can outnumber the data, but comes first.
        self.body = body[-max(len(body) // 2, 10) :]
        widths = Counter(row.size for row in self.body)
        self.width = max(widths, key=lambda width: (widths[width], width))
        self.filled = median_high(row.filled for row in self.body)
        kinds = "".join(row.kinds[: self.width].ljust(self.width, BLANK) for row in self.body)
        columns = enumerate(kinds[j :: self.width] for j in range(self.width))
        self.numeric = [j for j, column in columns if column.count(NUMBER) > column.count(WORD)]

    def column(self, j: int) -> list[str]:
        """The cells of a column, from the rows of data that are long enough to have it."""
        return [row.cells[j] for row in self.body if j < row.size]

    def is_full(self, row: Row) -> bool:
        """Whether a row has over half the usual cells, which a title or a comment does not.

        The first cell always counts, since the corner above an index may be blank.
        """
        if NUMBER not in row.kinds and is_comment(row.cells[0]):
            return len(_without_hash(row.cells, self.width)) == self.width
        return row.filled + (row.kinds[0] == BLANK) > self.filled / 2

    def count_words(self, row: Row) -> int:
        """How many words the row has where the data has numbers."""
        # A header without a cell for the row names stands one place to the left.
        shifted = row.size == self.width - 1 and NUMBER not in row.kinds
        return self._count(WORD, BLANK + row.kinds if shifted else row.kinds)

    def is_wordy(self, row: Row) -> bool:
        """Whether a row has words in the numeric columns, and at least as many as numbers."""
        words = self.count_words(row)
        return words > 0 and words >= self._count(NUMBER, row.kinds)

    def has_data_words(self, row: Row) -> bool:
        """Whether a row has a word that is data: a bound ("<0.5"), or one that recurs below it."""
        # An identical row is a repeated header, whose words would all recur.
        below = [other for other in self.rows if other.line > row.line and other.cells != row.cells]
        words = [(j, row.cell(j)) for j in self.numeric if is_word(row.cell(j))]
        return any(is_bound(word) or any(r.cell(j) == word for r in below) for j, word in words)

    def _count(self, kind: str, kinds: str) -> int:
        """How many of a row's cells in the numeric columns are of one kind."""
        if kind not in kinds:
            return 0
        return [kinds[j] for j in self.numeric if j < len(kinds)].count(kind)


def is_comment(cell: str) -> bool:
    """Whether a cell starts with a comment sign. "#N/A" is a missing value instead."""
    return re.match(COMMENT, cell) is not None and cell not in MISSING_NUMBER


def is_bound(cell: str) -> bool:
    """Whether a cell is a limit of detection, such as "<0.5" or "<LOD"."""
    return re.match(r"[<>≤≥]=?\s*(?:[-.,\d]+|[A-Z]{2,3})$", cell) is not None


def find_header(grid: Grid, dialect: Dialect) -> Header:
    """Find the column names, or take them from `dialect.header_row` if that is given."""
    rows = first_rows(grid[grid.position_of(dialect.header_row or 0) :])
    if dialect.header_row and not (rows and rows[0].line == dialect.header_row):
        raise InputError(
            f"Line {dialect.header_row} has no column names; give --header-row the line that has."
        )
    if not rows:
        raise InputError(EMPTY)

    data = _Profile(rows[1:] if dialect.header_row and len(rows) > 1 else rows)
    full = [row for row in rows if data.is_full(row)] or rows
    if detecting := dialect.header_row is None:
        header = _two_row_header(rows, data, within=20)  # a limit on work and on chance matches
        header = header or _header_of_words(full, data) or _header_of_numbers(full, data, dialect)
    else:
        header = (_two_row_header(rows, data, within=2) or rows[:1]) if dialect.header_row else []

    notices, lines = [], [row.line for row in header] or [0]
    if not header:
        data_line = next(row for row in rows if row is full[0] or is_number(row.cells[0])).line
        headings: list[str | None] = [None] * data.width
        if detecting:
            notices.append(f"Line {data_line} looks like data, so the columns are numbered.")
    elif len(header) == 2:
        data_line, headings = _data_line(header[1], rows, data), [*_joined_headings(*header)]
        notices.append(f"Took lines {lines[0]} and {lines[1]} together as column names.")
    else:
        data_line, headings = _data_line(header[0], rows, data), [*_headings(grid, header[0], data)]
        if detecting and data.numeric and not data.is_wordy(header[0]):
            notices.append(f"Took line {lines[0]} as column names, though it holds numbers.")

    above = grid[: grid.position_of(data_line)]
    if skipped := sorted(set(above.lines.filter(~are_blank(above.cells))) - set(lines)):
        count = counted(len(skipped), "row")
        notices.append(f"Skipped {count} above the data ({on_lines(skipped)}).")
    return Header(lines[0], headings, data_line, notices)


def _two_row_header(rows: list[Row], data: _Profile, within: int) -> list[Row]:
    """Two of the first rows that name the columns only together, or else an empty list.

    The upper row names two or more groups, such as "Sales", and the lower one their members, such
    as 2024 and 2025. Members that are numbers must be atypical of three or more rows below them.
    """
    for at, (upper, lower) in enumerate(pairwise(rows[:within])):
        if NUMBER in upper.kinds[1:]:
            break
        if lower.line != upper.line + 1 or min(upper.size, lower.size) < data.width:
            continue
        tops, bottoms = ([row.cells[j] for j in data.numeric] for row in (upper, lower))
        members = {j: lower.cells[j] for j in data.numeric if lower.cells[j]}
        if len(set(filter(is_word, upper.cells))) < 2 or len(members) < 2:
            continue
        # A group spans several columns, and the members' names alone are not unique.
        grouped = len(set(filter(None, tops))) < len(tops) and len(set(bottoms)) < len(bottoms)
        if not any(map(is_number, bottoms)):
            if grouped and not data.has_data_words(lower):
                return [upper, lower]
        elif all(map(str.isdigit, members.values())) and len(rows[at + 2 :]) >= 3:
            years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in members.values())
            named = (years or grouped) and all(
                map(_first_is_atypical, _numbers_at([*members], rows[at + 1 :]).T)
            )
            return [upper, lower] if named else []
    return []


def _joined_headings(upper: Row, lower: Row) -> list[str]:
    """Names such as "Sales 2024". A blank in the upper row continues the name to its left."""
    groups: accumulate[str] = accumulate(upper.cells, lambda left, cell: cell or left)
    return [
        f"{group} {name}".strip() if name else own
        for own, group, name in zip(upper.cells, groups, lower.cells, strict=False)
    ]


def _numbers_at(columns: list[int], rows: list[Row]) -> Floats:
    """The numbers (rows, columns), with either decimal mark, and NaN where a cell is no number."""
    text = pl.Series([row.cell(j) for row in rows for j in columns])
    parsed = parse_numbers(text, ".").fill_null(parse_numbers(text, ","))
    return parsed.to_numpy().reshape(len(rows), -1)


def _header_of_words(rows: list[Row], data: _Profile) -> list[Row]:
    """The row of words above the data that names the most columns, or else an empty list."""
    if not data.numeric:
        return rows[:1]

    def count_names(row: Row) -> float:
        """Distinct words other than units. A first cell that is a comment or a unit counts half."""
        names = {cell for cell in row.cells[1:] if is_word(cell) and not _UNIT.fullmatch(cell)}
        first = 0.5 if is_comment(row.cells[0]) or _UNIT.fullmatch(row.cells[0]) else 1
        return min(len(names), data.width - 1) + first

    best = None
    for at, row in enumerate(_rows_above_data(rows, data)):
        if not data.is_wordy(row):
            continue
        after_gap = at == 0 or rows[at - 1].line < row.line - 1
        one_word = row.size > 1 and len(set(row.cells)) == 1  # such as "n.d." in every cell
        if best is None:
            # Straight after another row it may be data, unless each column has a different word.
            if after_gap or 1 < data.width == len(set(row.cells)):
                best = row
        elif row.cells != best.cells and not (one_word or data.has_data_words(row)):
            # A preamble of keys and values is as wide as a table of two columns, and comes first.
            wins_ties = after_gap or (data.width <= 2 and rows[at - 1] is best)
            if (count_names(row), wins_ties) > (count_names(best), False):
                best = row
    return [best] if best else []


def _rows_above_data(rows: list[Row], data: _Profile) -> list[Row]:
    """The rows before the first long run of complete rows of numbers, or before the longest run."""
    runs = [list(run) for wordy, run in groupby(rows, data.is_wordy) if not wordy]
    lengths = [sum(row.filled >= data.filled for row in run) for run in runs]
    needed = min(_LEAST_DATA_RUN, max(lengths, default=0))
    starts = (rows.index(run[0]) for run, n in zip(runs, lengths, strict=True) if n >= needed)
    return rows[: next(starts, None)]


def _header_of_numbers(rows: list[Row], data: _Profile, dialect: Dialect) -> list[Row]:
    """The first row if its numbers name the columns, as years do, or else an empty list.

    The numbers must be in order. Data may be too, so two more signs are needed: even steps, words
    or a title beside the numbers, or numbers that are atypical of most of their columns.
    """
    first, *rest = rows
    numbered = [j for j in data.numeric if is_number(first.cell(j))]
    if len(numbered) < 2 or len(rest) < 2:  # too few to show an order, or a range to lie outside
        return []
    with np.errstate(all="ignore"):
        steps = np.diff(_numbers_at(numbered, [first])[0])
        if not (np.all(steps > 0) or np.all(steps < 0)):
            return []
        # Within 5%, since wavelengths are rounded. A single step counts only if it is 1.
        even = np.allclose(steps, steps[0], rtol=0.05) if len(steps) > 1 else steps[0] == 1
        atypical = np.mean([*map(_first_is_atypical, _numbers_at(numbered, rows).T)])

    others = (j for j in range(first.size) if j not in numbered)
    titled = any(_is_title(first, rest, j) for j in others)
    if even and (titled or atypical >= 0.5 or data.count_words(first)):
        return [first]
    if titled and atypical > 0.5:
        return [first]
    if atypical == 1 and len(rest) >= 20:  # against fewer rows, data may be atypical by chance
        raise AmbiguousTable(
            f"Line {first.line}, which starts with {quoted(first.cells[0])}, could be column names "
            f"or data; give --header-row {first.line} for names or --header-row 0 for data.",
            "header_row",
            replace(dialect, header_row=first.line),
        )
    return []


def _first_is_atypical(column: Floats) -> bool:
    """Whether a column's (N,) first number is well outside the rest, or whole among fractions."""
    first, rest = column[0], column[1:][np.isfinite(column[1:])]
    if not len(rest):
        return False
    margin = np.ptp(rest) * (0.25 + 5 / len(rest))  # wider for few rows, which understate the range
    outside = not rest.min() - margin <= first <= rest.max() + margin
    fractional = np.mean(rest % 1 == 0) < 0.2  # at one decimal place, a tenth are whole by chance
    return outside or bool(first % 1 == 0 and fractional)


def _is_title(first: Row, rest: list[Row], j: int) -> bool:
    """Whether a cell breaks the pattern of those below it, as "sample" does above s001, s002."""
    below = [mask_digits(row.cells[j]) for row in rest if j < row.size]
    has_pattern = len(set(below)) <= len(below) / 4  # unlike people's names, which all differ
    return mask_digits(first.cells[j]) not in below and (has_pattern or not first.cells[j])


def _data_line(header: Row, rows: list[Row], data: _Profile) -> int:
    """The line after the header and any rows of units or descriptions beneath it."""
    below = rows[rows.index(header) + 1 : -1]  # the last row is always data
    return [header, *takewhile(lambda row: _describes_columns(row, data), below)][-1].line + 1


def _describes_columns(row: Row, data: _Profile) -> bool:
    """Whether a row under the header holds units, descriptions or a ruled line, and no data."""
    first = row.cells[0]
    if data.width == 1:
        return _UNIT.fullmatch(first) is not None
    if NUMBER in row.kinds or data.has_data_words(row):
        return False
    if is_word(first) and mask_digits(first) in map(mask_digits, data.column(0)):
        return False
    # A dash is the unit of a ratio.
    unitless = bool(data.numeric) and set(row.cells) <= {"", "-", "–"}
    words = [row.cell(j) for j in data.numeric if is_word(row.cell(j))]
    if unitless or any(map(_UNIT.fullmatch, words)) or set("".join(row.cells)) <= set("-:= "):
        return True
    # Descriptions differ from column to column, unlike "n.d." or "absent". Otherwise it is data.
    return len(set(words)) > len(data.numeric) / 2 and len(set(words)) == len(words)


def _without_hash(cells: list[str], width: int) -> list[str]:
    """In "# x y z" the hash is not a column."""
    return cells[1:] if cells[0] == "#" and len(cells) > width else cells


def _headings(grid: Grid, header: Row, data: _Profile) -> list[str]:
    """The header's cells as written, with blanks for the columns that it does not name."""
    written = grid.cells.row(grid.position_of(header.line))[: header.size]
    headings = _without_hash([cell or "" for cell in written], data.width)
    headings[0] = headings[0].removeprefix("# ")
    if len(headings) == data.width - 1 and any(data.column(-1)):
        # R writes no header cell above its row names.
        names = data.column(0)
        if len(set(names)) == len(names) and not any(re.search(r"\d[.,]\d", n) for n in names):
            return ["", *headings]
    while len(headings) < data.width and any(data.column(len(headings))):
        headings.append("")
    return headings
