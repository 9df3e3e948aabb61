"""Text to numbers for a whole table, where one column may show what 1,234 means in another."""

from dataclasses import dataclass, replace

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Frame
from gmmstudio.data.cells import MISSING_NUMBER, PATTERNS, may_be_numbers, parse_numbers
from gmmstudio.data.notations import as_plain_numbers, find_notations
from gmmstudio.data.table import Notation
from gmmstudio.files.tables.layout.grid import AmbiguousTable, Progress, no_rows
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import quoted

_MARK_NAMES = {".": "point", ",": "comma"}
_SAMPLE_ROWS = 2000  # checked for points that group thousands; a full pass would slow every file
_CAST_CELLS = 4_000_000  # in one call, unless two columns hold more
_LEAST_BARE = 3  # distinct numbers below a thousand; one or two may be codes such as 999


@dataclass(frozen=True)
class Reading:
    """A table's cells as numbers (N, d), and how they were read."""

    values: Frame  # null where a cell is not a number
    not_plain: frozenset[str]  # the columns with more than plain numbers and missing values
    decimal: str
    notices: list[str]
    notations: dict[str, Notation]


@dataclass(frozen=True)
class _Evidence:
    mark: str | None = None  # the decimal mark that most of the column's cells demand
    ambiguous_row: int | None = None  # the first cell that reads both ways, to different numbers
    grouping: str | None = None  # the mark that seems to group thousands, as in 1.484 beside 987


def read_numbers(
    cells: pl.DataFrame, lines: pl.Series, dialect: Dialect, progress: Progress
) -> Reading:
    """Parse every column. `dialect.decimal` is for those whose own cells do not show the mark."""
    plain = _cast(cells)
    wordy = _with_words(cells, plain)
    notations = find_notations(cells[name] for name in wordy)
    if rewritten := [as_plain_numbers(cells[name], each) for name, each in notations.items()]:
        cells = cells.with_columns(rewritten)
        plain = plain.with_columns(text.cast(pl.Float64, strict=False) for text in rewritten)
    # Only the cells that fail the plain cast, and yet may be numbers, need any more work.
    failed = {
        name: (plain[name].is_null() & may_be_numbers(cells[name])).arg_true()
        for name in wordy
        if plain[name].null_count() > cells[name].null_count()
    }
    comma_possible = (
        dialect.decimal == ","
        or dialect.separator == ";"
        or any(_has_number_with_comma(cells[name].gather(rows)) for name, rows in failed.items())
        or any(_groups_thousands(text, ".") for text in _with_hundreds(cells, plain))
    )
    marks = dict.fromkeys(cells.columns, ".")
    decimal, notices = ".", list[str]()
    if comma_possible:
        evidence: dict[str, _Evidence] = {}
        for text in cells.select(pl.col(pl.String)):
            progress(len(evidence) / cells.width / 2)
            evidence[text.name] = _evidence_of(text)
        decimal, notices = _choose_mark(evidence, cells, lines, dialect)
        marks |= {name: found.mark or decimal for name, found in evidence.items()}

    values, not_plain = plain.get_columns(), set(failed)
    for j, (name, mark) in enumerate(marks.items()):
        progress(0.5 + j / cells.width / 2)
        if mark == ",":
            values[j] = parse_numbers(cells[name], ",")
            if values[j].null_count() > plain[name].null_count():
                not_plain.add(name)
        elif len(rows := failed.get(name, no_rows())):
            values[j] = values[j].scatter(rows, parse_numbers(cells[name].gather(rows), "."))
    return Reading(pl.DataFrame(values), frozenset(not_plain), decimal, notices, notations)


def _cast(cells: pl.DataFrame) -> pl.DataFrame:
    """The plain numbers, each column in one chunk, with null for every other cell."""
    # A few columns at a time, so that each group's chunks reuse the memory of the last group's.
    step = max(_CAST_CELLS // (cells.height + 1), 2)
    groups = (cells[:, first : first + step] for first in range(0, cells.width, step))
    cast = pl.all().cast(pl.Float64, strict=False)
    return pl.concat((group.select(cast).rechunk() for group in groups), how="horizontal")


def _with_words(cells: pl.DataFrame, plain: pl.DataFrame) -> list[str]:
    """The columns with a cell that is neither a plain number nor a spelling of a missing value."""
    failures = {
        text.name: count
        for text, numbers in zip(cells, plain, strict=True)
        if (count := numbers.null_count() - text.null_count())
    }
    spellings = MISSING_NUMBER - {"NaN", "nan", "NAN"}  # these pass the cast
    missing = cells.select(pl.col(list(failures)).is_in(list(spellings)).sum())
    return [count.name for count in missing if failures[count.name] > count.item()]


def _has_number_with_comma(text: pl.Series) -> bool:
    with_comma = text.filter(text.str.contains(",", literal=True))
    return with_comma.str.contains("|".join(PATTERNS.values())).any()


def _with_hundreds(cells: pl.DataFrame, plain: pl.DataFrame) -> list[pl.Series]:
    """The first rows of text columns that hold fractions and whole hundreds, and nothing larger."""
    first = plain.head(_SAMPLE_ROWS).to_numpy()
    largest = np.fmax.reduce(np.abs(first), initial=0)
    columns = np.flatnonzero((largest >= 100) & (largest < 1000))
    first = first[:, columns]
    whole = np.floor(first)
    mixed = (first > whole).any(axis=0) & ((first == whole) & (np.abs(first) >= 100)).any(axis=0)
    texts = (cells[:_SAMPLE_ROWS, j] for j in columns[mixed].tolist())
    return [text for text in texts if text.dtype == pl.String]


def _groups_thousands(text: pl.Series, mark: str) -> bool:
    """Whether three digits follow every mark, beside whole hundreds that have no mark.

    Decimals would be written to three places in every cell, or else to fewer in some.
    """
    marked = text.filter(text.str.contains(mark, literal=True))
    bare = text.str.extract(r"^\D*([1-9]\d\d)\D*$").drop_nulls()
    grouped = marked.str.contains(rf"^\D*[1-9]\d{{0,2}}([{mark}]\d{{3}})+\D*$")
    return len(marked) > 0 and grouped.all() and bare.n_unique() >= _LEAST_BARE


def _evidence_of(text: pl.Series) -> _Evidence:
    """What one column's cells show about the decimal mark."""
    fits = (pl.first().str.contains(pattern).alias(mark) for mark, pattern in PATTERNS.items())
    point, comma = text.to_frame().select(fits)
    if (point | comma).sum() < text.count() / 4:  # a text column says nothing about the mark
        return _Evidence()
    for_point, for_comma = (point & ~comma).sum(), (comma & ~point).sum()
    if for_point or for_comma:
        return _Evidence("." if for_point >= for_comma else ",")
    ambiguous = (point & comma & text.str.contains_any([".", ","])).arg_true()
    if not len(ambiguous):
        return _Evidence()
    grouping = next((mark for mark in ".," if _groups_thousands(text, mark)), None)
    return _Evidence(None, ambiguous[0], grouping)


def _choose_mark(
    evidence: dict[str, _Evidence], cells: pl.DataFrame, lines: pl.Series, dialect: Dialect
) -> tuple[str, list[str]]:
    """The table's decimal mark, and a notice for each column whose reading might surprise."""
    shown = [found.mark for found in evidence.values() if found.mark]
    ambiguous = {
        name: (cells[name][found.ambiguous_row], lines[found.ambiguous_row])
        for name, found in evidence.items()
        if found.ambiguous_row is not None
    }
    decimal = dialect.decimal or max(".,", key=shown.count)
    implied = {".,".replace(found.grouping, "") for found in evidence.values() if found.grouping}
    if implied and not dialect.decimal:
        if len({*implied, *shown}) > 1:
            name = next(name for name in ambiguous if evidence[name].grouping)
            raise _ambiguity(*ambiguous[name], dialect)
        (decimal,) = implied
    elif ambiguous and not dialect.decimal and len(set(shown)) != 1:
        decimal = _customary_mark(list(ambiguous.values()), bool(shown), dialect)

    notices = [
        f"Column {quoted(name)} is read with the decimal {_MARK_NAMES[found.mark]} that it uses."
        for name, found in evidence.items()
        if found.mark and found.mark != decimal
    ]
    for name, (cell, line) in ambiguous.items():
        if not dialect.decimal and (decimal not in cell or (decimal == "," and not shown)):
            value = parse_numbers(pl.Series([cell]), decimal)[0]
            notices.append(
                f"Read {quoted(cell)} in column {quoted(name)} (line {line}) as {value:g}; "
                "if that is wrong, set the decimal mark (--decimal)."
            )
    return decimal, notices


def _customary_mark(ambiguous: list[tuple[str, int]], both_shown: bool, dialect: Dialect) -> str:
    """The mark that goes with the separator: a point with commas, a comma with semicolons."""
    cell, line = next((each for each in ambiguous if "," in each[0]), ambiguous[0])
    if not both_shown and dialect.separator == ",":
        return "."
    if not both_shown and dialect.separator == ";" and "," in cell:
        return ","
    raise _ambiguity(cell, line, dialect)


def _ambiguity(cell: str, line: int, dialect: Dialect) -> AmbiguousTable:
    mark, other = (",", ".") if "," in cell else (".", ",")
    return AmbiguousTable(
        f"The {_MARK_NAMES[mark]} in {quoted(cell)} on line {line} could mark decimals or "
        f"thousands; give --decimal {mark} for decimals or --decimal {other} for thousands.",
        "decimal",
        replace(dialect, decimal=mark),
    )
