"""Tables whose rows are not one individual each: frequency tables and repeated measures."""

from collections.abc import Sequence

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.data import name_hints
from gmmstudio.data.identifiers import CODES, ROW_NUMBERS
from gmmstudio.data.table import Column, Role, Table

_LEAST_BINS, _MOST_BINS = 6, 100_000
_LEAST_SUBJECTS = 5
_ROWS_A_SUBJECT = 1.5  # on average; fewer repeats are more likely slips than a design


def counts_column(columns: Sequence[Column]) -> Column | None:
    """The column of counts, if the table is a histogram: ordered bins, and a count for each."""
    numeric = [(column, column.numbers) for column in columns if column.numbers is not None]
    if not 2 <= len(numeric) <= 3 or not _LEAST_BINS <= len(numeric[0][1]) <= _MOST_BINS:
        return None
    *edges, (counts, heights) = numeric  # a bin may be given by both its edges
    steps = np.diff(edges[0][1])
    ordered = all(np.all(np.diff(each) * steps[0] > 0) for _, each in edges)
    if not (ordered and are_counts(heights)) or name_hints.names_identifier(edges[0][0].name):
        return None
    # Counts of a distribution change smoothly, and fall away at an end.
    smooth = np.square(np.diff(heights)).mean() < heights.var()
    falls_away = min(heights[0], heights[-1]) < heights.max() / 10
    even = np.allclose(steps, steps[0], rtol=0.01)
    if name_hints.names_count(counts.name):
        return counts if smooth or edges[0][1][0] not in (0, 1) else None
    rises_steadily = np.all(np.diff(heights) >= 0)
    return counts if even and smooth and falls_away and not rises_steadily else None


def are_counts(values: Floats) -> bool:
    """Whether the values (N,) that are present are all whole and not negative."""
    present = values[~np.isnan(values)]
    return bool(len(present) and present.min() >= 0 and np.array_equal(present, present.round()))


def repeated_subject(table: Table) -> tuple[Column, int] | None:
    """The identifier that several rows share, and how many subjects it names."""
    named = [
        (column, table.cells[column.name].drop_nulls())
        for column in table.columns
        if column.role is Role.IDENTIFIER and column.reason not in (ROW_NUMBERS, CODES)
    ]
    counted = [(column, cells.n_unique(), len(cells)) for column, cells in named]
    # The finest identifier says what a row is: a table of customers may also name their shops.
    column, subjects, rows = max(counted, key=lambda each: each[1], default=(None, 0, 0))
    repeats = subjects >= _LEAST_SUBJECTS and rows >= _ROWS_A_SUBJECT * subjects
    return (column, subjects) if column and repeats else None


def numbers_visits(table: Table, subject: Column, column: Column) -> bool:
    """Whether a column tells apart each subject's rows, with the same few values for all."""
    visits = table.cells.select(subject.name, column.name).head(_MOST_BINS)
    most_rows = visits[subject.name].unique_counts().to_numpy().max()
    return bool(visits[column.name].n_unique() <= most_rows and not visits.is_duplicated().any())
