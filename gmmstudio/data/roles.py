"""What each column is for and which of its values are codes, until the user says otherwise."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats
from gmmstudio.data import name_hints
from gmmstudio.data.cells import are_whole, is_missing, mask_digits
from gmmstudio.data.identifiers import (
    MOST_CATEGORIES,
    ROW_NUMBERS,
    why_numbers_identify,
    why_text_identifies,
    zero_padded,
)
from gmmstudio.data.missing_codes import find_codes, has_stray_zeros, is_rating_scale
from gmmstudio.data.table import Column, Table
from gmmstudio.data.table_kinds import counts_column, numbers_visits, repeated_subject
from gmmstudio.options.table_options import Role

_RESULTS = "results of a fit"
_SAMPLE_ROWS = 1000  # these settle most questions, so that few need the whole column
_MOST_CODES = 3  # a column with no more whole values than this is a category
_LEAST_ROWS_A_CODE = 3  # on average; in a tiny table every column has few values
_LEAST_ITEMS = 3  # similar columns that make a questionnaire; two may be alike by chance
_YEARS = 1900, 2040  # narrow, so that few measurements fall wholly within it
_CURRENCY = re.compile("[$€£¥]")
_DATE = r"^\s*(\d{1,4}[-/.](\d\d?|\p{L}{3})[-/.]\d{1,4}|\d\d?:\d\d|\d{4}-\d\d\s*$)"
_PACKED_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?$"


def with_default_roles(table: Table) -> Table:
    """Judge every column. One that comes with a reason has its role from the file, and keeps it."""
    coded = [_with_codes(column, table.cells[column.name]) for column in table.columns]
    added = _added_by_software([column.name for column in coded])
    padded = zero_padded([table.cells[column.name] for column in coded if _starts_whole(column)])
    columns = []
    for position, column in enumerate(coded):
        if column.reason:
            role, reason = column.role, column.reason
        elif column.name in added:
            role, reason = Role.IGNORED, added[column.name]
        elif column.numbers is None:
            role, reason = _judge_text(table.cells[column.name])
        else:
            role, reason = _judge_numbers(column, column.name in padded, is_first=position == 0)
        columns.append(replace(column, role=role, reason=reason))
    table = replace(table, columns=tuple(columns))
    # Each of these rules sees the whole table, and returns the columns that it changes.
    for rule in (_bins, _label, _visit_numbers, _categories, _stray_zeros):
        if changed := {column.name: column for column in rule(table)}:
            table = replace(table, columns=tuple(changed.get(c.name, c) for c in table.columns))
    return table


def sample_of_text(cells: pl.Series) -> pl.Series:
    """The first cells of a column that are not missing, as text."""
    text = cells.drop_nulls().cast(pl.String)
    sample = _present(text.head(_SAMPLE_ROWS))
    if sample.n_unique() > 1 or len(text) <= _SAMPLE_ROWS:
        return sample
    return pl.concat([sample, _present(text.unique(maintain_order=True).head(_SAMPLE_ROWS))])


def _present(text: pl.Series) -> pl.Series:
    return text.filter(~is_missing(text)).str.strip_chars()


def _with_codes(column: Column, cells: pl.Series) -> Column:
    if column.numbers is None:
        return column
    values = column.numbers
    if column.declared_codes:
        values = np.where(np.isin(values, column.declared_codes), np.nan, values)
    priced = isinstance(first := cells[0], str) and bool(_CURRENCY.search(first))
    certain, doubtful = find_codes(values, priced or name_hints.names_money(column.name))
    if not (certain or doubtful):
        return column
    return replace(column, found_codes=certain, doubtful_codes=doubtful)


def _values(column: Column, rows: slice = slice(None)) -> Floats:
    """A numeric column's values, without gaps and codes."""
    assert column.numbers is not None
    values = column.numbers[rows]
    values = values[np.isfinite(values)]
    return values[~np.isin(values, column.codes)] if column.codes else values


def _starts_whole(column: Column) -> bool:
    """Whether a column is numeric, and has no fraction in its first rows."""
    if column.numbers is None:
        return False
    first = float(column.numbers[0])
    if first % 1 > 0 and first not in column.codes:  # this settles most columns of measurements
        return False
    return are_whole(_values(column, slice(_SAMPLE_ROWS)))


def _added_by_software(names: list[str]) -> dict[str, str]:
    """The columns that an earlier export of ours, or a survey tool, put beside the data."""
    added: dict[str, str] = {}
    if {"cluster", "log_density"} <= set(names):
        added |= dict.fromkeys(filter(name_hints.names_result, names), _RESULTS)
    fields = list(filter(name_hints.names_survey_field, names))
    if len(fields) > 3:  # a few, such as Status, may be the user's own
        added |= dict.fromkeys(fields, "added by the survey tool")
    return added


def _judge_text(cells: pl.Series) -> tuple[Role, str]:
    if cells.dtype.is_temporal():
        return Role.IGNORED, "dates"
    sample = sample_of_text(cells)
    if (distinct := sample.n_unique()) < 2:
        return Role.IGNORED, "constant" if distinct else "empty"
    if sample.str.contains(_DATE).sum() > len(sample) / 2:
        return Role.IGNORED, "dates"
    if reason := why_text_identifies(cells.name, sample):
        return Role.IDENTIFIER, reason
    return (Role.CATEGORY, "words") if distinct <= MOST_CATEGORIES else (Role.IGNORED, "free text")


def _judge_numbers(column: Column, is_padded: bool, is_first: bool) -> tuple[Role, str]:
    assert column.numbers is not None
    values = _values(column, slice(_SAMPLE_ROWS))
    if len(column.numbers) > _SAMPLE_ROWS and (are_whole(values) or not np.ptp(values)):
        values = _values(column)
    if not len(values):
        return Role.IGNORED, "empty"
    low, high = values.min(), values.max()
    if len(column.numbers) > 1 and low == high:
        return Role.IGNORED, "constant"
    if part := name_hints.calendar_part(column.name, low, high):
        return Role.IGNORED, part
    if not are_whole(values) or column.notation.unit:
        return Role.MEASUREMENT, ""
    if is_first and column.heading == "" and len(np.unique(values)) == len(values):
        return Role.IDENTIFIER, ROW_NUMBERS
    if not name_hints.names_measurement(column.name) and (part := _calendar_part_by_values(values)):
        return Role.IGNORED, part
    reason = why_numbers_identify(column.name, values, is_padded, is_first)
    return Role.IDENTIFIER if reason else Role.MEASUREMENT, reason


def _calendar_part_by_values(values: Floats) -> str:
    """Whole numbers that are all recent years, or all dates such as 20240131, in any language."""
    if len(values) < 20:  # so few may fall there by chance
        return ""
    if _YEARS[0] <= values.min() and values.max() <= _YEARS[1]:
        return "years"
    if values.min() < 100 * _YEARS[0]:  # below 190001, the shortest form of a date
        return ""
    written = pl.Series(values[:_SAMPLE_ROWS]).cast(pl.Int64, strict=False).cast(pl.String)
    return "dates" if written.str.contains(_PACKED_DATE).all(ignore_nulls=False) else ""


def _measurements(table: Table) -> list[Column]:
    return [column for column in table.columns if column.role is Role.MEASUREMENT]


def _bins(table: Table) -> list[Column]:
    """A histogram's bins are a measurement, though they may look like row numbers."""
    counts = counts_column(table.columns)
    bins = [c for c in table.columns if counts and c.numbers is not None and c is not counts]
    return [replace(c, role=Role.MEASUREMENT, reason="") for c in bins if c.role is Role.IDENTIFIER]


def _label(table: Table) -> list[Column]:
    """Columns whose names and values both suggest known classes. The surest becomes the label."""
    if table.names(Role.LABEL):
        return []
    ranks = {
        column: hint[0]
        for column in table.columns
        if column.reason != _RESULTS and (hint := name_hints.names_classes(column.name))
        if _holds_classes(column, table.cells[column.name], hint[1])
    }
    return [
        replace(column, role=Role.CATEGORY if place else Role.LABEL, reason="by its name")
        for place, column in enumerate(sorted(ranks, key=ranks.__getitem__))
    ]


def _holds_classes(column: Column, cells: pl.Series, most: int) -> bool:
    """Whether a column has from 2 to `most` values, and could be classes rather than counts."""
    if column.numbers is not None and not _starts_whole(column):
        return False
    n_classes = _present(cells.unique().cast(pl.String)).n_unique()
    # Numbered classes start at -1, 0 or 1. Many numbers that start higher are counts.
    if column.numbers is not None and n_classes > 10 and np.fmin.reduce(column.numbers) > 1:
        return False
    return 2 <= n_classes <= most and n_classes < len(cells)


def _visit_numbers(table: Table) -> list[Column]:
    """Where subjects repeat in the first 20,000 rows, the column that numbers each one's rows."""
    if not (found := repeated_subject(table, max_rows=20_000)):
        return []
    return [
        replace(column, role=Role.CATEGORY, reason="numbers each subject's rows")
        for column in _measurements(table)
        if len(_levels(column)) <= table.n_rows / 2 and numbers_visits(table, found[0], column)
    ]


def _levels(column: Column) -> Floats:
    """The distinct values, of a sample if that already has many."""
    levels = np.unique(_values(column, slice(_SAMPLE_ROWS)))
    return levels if len(levels) > _MOST_CODES else np.unique(_values(column))


def _categories(table: Table) -> list[Column]:
    """Two or three whole codes beside real measurements, unless they are items of a scale."""
    measured = _measurements(table)
    levels = {column: _levels(column) for column in measured if _starts_whole(column)}
    coded = [
        column
        for column, values in levels.items()
        if len(values) <= min(_MOST_CODES, table.n_rows / _LEAST_ROWS_A_CODE)
        if are_whole(values) and not (column.notation.unit or column.notation.words)
    ]
    if len(coded) in (0, len(measured)):
        return []
    # Q1, Q2 and Q3 are a questionnaire if all the columns that are named so are ratings.
    alike = Counter(mask_digits(column.name) for column in measured)
    ratings = {column for column, values in levels.items() if is_rating_scale(values)}
    others = {mask_digits(column.name) for column in measured if column not in ratings}
    graded = {mask_digits(c.name) for c, values in levels.items() if len(values) > 2}
    items = {stem for stem in graded - others if alike[stem] >= _LEAST_ITEMS}
    return [
        replace(column, role=Role.CATEGORY, reason=f"only {len(levels[column])} codes")
        for column in coded
        if mask_digits(column.name) not in items
    ]


def has_few_codes(column: Column) -> bool:
    """Whether a numeric column has only two or three whole values, as yes-or-no answers do."""
    assert column.numbers is not None
    values = _values(column, slice(None, None, len(column.numbers) // _SAMPLE_ROWS + 1))
    most = min(_MOST_CODES, len(values) / _LEAST_ROWS_A_CODE)
    return len(np.unique(values)) <= most and are_whole(values) and not column.notation.unit


def _stray_zeros(table: Table) -> list[Column]:
    """Ratings from 1 up, if several have a few zeros, which may mean "no answer"."""
    whole = filter(_starts_whole, _measurements(table))
    samples = {column: _values(column, slice(_SAMPLE_ROWS)) for column in whole}
    rated = [c for c, values in samples.items() if is_rating_scale(values) and not values.min()]
    if sum(has_stray_zeros(_values(column)) for column in rated) < max(
        _LEAST_ITEMS, len(rated) / 2
    ):
        return []
    return [replace(column, doubtful_codes=(0.0, *column.doubtful_codes)) for column in rated]
