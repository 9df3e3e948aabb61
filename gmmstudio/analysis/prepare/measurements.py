"""Takes numeric columns out of a table, and says which cells and rows cannot be used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.notices import Notice, Remedy, read_as_missing
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.table import Table
from gmmstudio.engine.data.rows import LARGEST_VALUE
from gmmstudio.errors import InputError
from gmmstudio.words import counted, in_rows, listed, named, quoted


@dataclass(frozen=True, eq=False)
class Measurement:
    """One numeric column, with its codes for "no value" applied."""

    name: str
    values: Floats  # (N,), with NaN where missing
    codes: tuple[float, ...]  # the values that mean "no value"
    coded: dict[float, int]  # those that occur, and in how many cells
    notices: tuple[Notice, ...]


def numbers_in(table: Table, name: str) -> Floats:
    """A column's numbers, one for each row of the table. Raises InputError if it is text."""
    numbers = table.column(name).numbers
    if numbers is None:
        raise InputError(f"Column {quoted(name)} does not hold numbers; fit it with --categorical.")
    return numbers


def measure(name: str, values: Floats, codes: Sequence[float]) -> Measurement:
    """A column's values (N,), with its codes and any infinities made missing."""
    notices = []
    if len(infinite := np.flatnonzero(np.isinf(values))):
        values = np.where(np.isinf(values), np.nan, values)
        cells = counted(len(infinite), "infinite cell")
        notices.append(Notice(f"{quoted(name)}: {cells} read as missing ({in_rows(infinite)})."))
    coded = {code: count for code in codes if (count := int(np.sum(values == code)))}
    if coded:
        values = np.where(np.isin(values, codes), np.nan, values)
    if max(np.fmax.reduce(values), -np.fmin.reduce(values)) > LARGEST_VALUE:
        raise InputError(f"Column {quoted(name)} has values beyond {LARGEST_VALUE:g}; rescale it.")
    return Measurement(name, values, tuple(codes), coded, tuple(notices))


def codes_read(columns: Sequence[Measurement], remedy: Remedy | None = None) -> list[Notice]:
    """One notice for all the codes that were read as missing, if there were any."""
    by_codes: dict[tuple[float, ...], list[Measurement]] = {}
    for column in columns:
        if column.coded:
            by_codes.setdefault(tuple(sorted(column.coded)), []).append(column)
    parts = [
        f"{_written(codes)} as “no value” in "
        f"{counted(sum(sum(each.coded.values()) for each in alike), 'cell')} of "
        f"{named([each.name for each in alike])}"
        for codes, alike in by_codes.items()
    ]
    return [Notice(f"Read {'; '.join(parts)}.", remedy)] if parts else []


def codes_in_doubt(table: Table, columns: Sequence[Measurement]) -> list[Notice]:
    """A notice for each value that is fitted as a number, but may mean "no value"."""
    names_by_code: dict[float, list[str]] = {}
    for column in columns:
        for code in set(table.column(column.name).doubtful_codes) - set(column.codes):
            names_by_code.setdefault(code, []).append(column.name)
    notices = []
    for code, names in sorted(names_by_code.items()):
        counts = {column.name: int(np.sum(column.values == code)) for column in columns}
        only_there = len(names) > 1 and all(name in names for name in counts if counts[name])
        cells = counted(sum(counts[name] for name in names), "cell")
        text = (
            f"{_written([code])} is fitted as a number in {cells} of {named(names)}, "
            "but may be a code for “no value”."
        )
        missing = tuple((name, code) for name in ([""] if only_there else names))
        notices.append(Notice(text, read_as_missing(missing)))
    return notices


def _written(codes: Sequence[float]) -> str:
    return listed([f"{code:.12g}" for code in codes])


@dataclass(frozen=True, eq=False)
class UsableRows:
    """The rows of a table that can be scored."""

    n_table_rows: int
    index: Integers | None  # None for all of them

    def take(self, column: np.ndarray) -> np.ndarray:
        """The usable rows' entries, from an array with one for each row of the table."""
        return column if self.index is None else column[self.index]

    def table_rows(self, rows: Integers) -> Integers:
        """Convert indices among the usable rows to indices in the table."""
        return rows if self.index is None else self.index[rows]

    def spread(self, series: pl.Series) -> pl.Series:
        """From one value for each usable row to one for each row of the table."""
        if self.index is None:
            return series
        positions = pl.repeat(None, self.n_table_rows, dtype=pl.Int64, eager=True)
        return series.gather(positions.scatter(self.index, np.arange(len(self.index))))


def usable_rows(
    columns: Sequence[Measurement],
    unwanted: Mapping[str, Flags] = frozendict(),
    outside: Flags | None = None,
) -> tuple[UsableRows, Floats, list[Notice]]:
    """The rows that have a value, their matrix (N, d), and notices about the others.

    `unwanted` maps a reason to flags for more rows to leave out. Those `outside` get no notice.
    """
    gaps = sum(np.isnan(column.values).astype(np.int16) for column in columns)
    n, notices = len(columns[0].values), []
    dropped = np.zeros(n, bool) if outside is None else outside.copy()
    reasons = {"no value in any fitted column": np.asarray(gaps == len(columns)), **unwanted}
    for reason, flags in reasons.items():
        if len(rows := np.flatnonzero(flags & ~dropped)):
            count = counted(len(rows), "row")
            notices.append(Notice(f"{count} left without a cluster: {reason} ({in_rows(rows)})."))
            dropped |= flags
    if incomplete := np.count_nonzero(np.asarray(gaps > 0) & ~dropped):
        count = counted(int(incomplete), "row")
        notices.append(Notice(f"{count} with missing cells: scored on the cells that are there."))
    usable = UsableRows(n, np.flatnonzero(~dropped) if dropped.any() else None)
    return usable, np.array([usable.take(column.values) for column in columns]).T, notices
