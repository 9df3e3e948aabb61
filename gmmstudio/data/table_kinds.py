"""Tables whose rows are not one individual each: frequency tables and repeated measures."""

from collections.abc import Sequence

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.data import name_hints
from gmmstudio.data.cells import are_whole
from gmmstudio.data.identifiers import CODES, ROW_NUMBERS, UNIQUE
from gmmstudio.data.table import Column, Table
from gmmstudio.options.table_options import Role

_LEAST_BINS, _MOST_BINS = 6, 100_000  # fewer show no shape; more are hardly a histogram
_LEAST_SUBJECTS = 5  # fewer values that repeat are more likely groups than people
_ROWS_A_SUBJECT = 1.5  # on average; fewer repeats are more likely mistakes than a design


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
    # Counts of a distribution change smoothly, and fall below a tenth of the peak at an end.
    smooth = np.square(np.diff(heights)).mean() < heights.var()
    falls_away = min(heights[0], heights[-1]) < heights.max() / 10
    even = np.allclose(steps, steps[0], rtol=0.01)  # edges may be rounded
    if name_hints.names_count(counts.name):
        return counts if smooth or edges[0][1][0] not in (0, 1) else None
    rises_steadily = np.all(np.diff(heights) >= 0)
    return counts if even and smooth and falls_away and not rises_steadily else None


def are_counts(values: Floats) -> bool:
    """Whether the values (N,) that are present are all whole and not negative."""
    present = values[~np.isnan(values)]
    return bool(len(present) and present.min() >= 0 and are_whole(present))


def repeated_subject(table: Table, max_rows: int | None = None) -> tuple[Column, int] | None:
    """The identifier that several rows share, and how many subjects it names."""
    named = [c for c in table.columns if c.role is Role.IDENTIFIER]
    named = [c for c in named if c.reason not in (ROW_NUMBERS, CODES)]
    # A table of customers may also name their shops, so the finest identifier says what a row
    # is, unless one is named as a person's.
    named = [c for c in named if name_hints.names_individual(c.name)] or named
    if not named or any(c.reason == UNIQUE and c.numbers is not None for c in named):
        return None
    cells = {column: table.cells[column.name][:max_rows].drop_nulls() for column in named}
    subjects = {column: each.n_unique() for column, each in cells.items()}
    column = max(named, key=subjects.__getitem__)
    repeats = _LEAST_SUBJECTS <= subjects[column] <= len(cells[column]) / _ROWS_A_SUBJECT
    return (column, subjects[column]) if repeats else None


def numbers_visits(table: Table, subject: Column, column: Column) -> bool:
    """Whether a column tells apart each subject's rows, with the same few values for all."""
    visits = table.cells.select(subject.name, column.name).head(100_000)  # a sample, for speed
    most_rows = visits[subject.name].unique_counts().to_numpy().max()
    return bool(visits[column.name].n_unique() <= most_rows and not visits.is_duplicated().any())
