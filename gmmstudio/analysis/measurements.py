"""Takes numeric columns out of a table, and says which cells and rows cannot be used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.notices import KEEP_CODES, Notice
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.missing_codes import missing_codes
from gmmstudio.data.table import Table
from gmmstudio.engine.rows import LARGEST_VALUE
from gmmstudio.errors import InputError
from gmmstudio.words import counted, in_rows, listed, quoted


@dataclass(frozen=True, eq=False)
class Measurement:
    name: str
    values: Floats  # NaN where missing
    codes: tuple[float, ...]  # the values that were read as missing
    notices: tuple[Notice, ...]


def numbers_in(table: Table, name: str) -> Floats:
    numbers = table.column(name).numbers
    if numbers is None:
        raise InputError(f"Column {quoted(name)} does not hold numbers; choose one that does.")
    return numbers


def measure(table: Table, name: str, find_codes: bool, known: Sequence[float] = ()) -> Measurement:
    """The `known` codes mean "missing", and so do any that are found."""
    values, notices = numbers_in(table, name), []
    if len(infinite := np.flatnonzero(np.isinf(values))):
        values = np.where(np.isinf(values), np.nan, values)
        cells = counted(len(infinite), "infinite cell")
        notices.append(Notice(f"{quoted(name)}: {cells} read as missing ({in_rows(infinite)})."))
    codes = tuple(dict.fromkeys([*known, *(missing_codes(values) if find_codes else ())]))
    if codes and (coded := np.isin(values, codes)).any():
        values = np.where(coded, np.nan, values)
        text = (
            f"{quoted(name)}: {listed([f'{code:.12g}' for code in codes])} looks like a code for "
            f"“no value”, so it is read as missing in {counted(int(coded.sum()), 'cell')}."
        )
        notices.append(Notice(text, KEEP_CODES))
    if max(np.fmax.reduce(values), -np.fmin.reduce(values)) > LARGEST_VALUE:
        raise InputError(f"Column {quoted(name)} has values beyond {LARGEST_VALUE:g}; rescale it.")
    return Measurement(name, values, codes, tuple(notices))


@dataclass(frozen=True, eq=False)
class Usable:
    """The rows of a table that can be scored."""

    n_table_rows: int
    index: Integers | None  # None for all of them

    def take(self, column: np.ndarray) -> np.ndarray:
        return column if self.index is None else column[self.index]

    def table_rows(self, rows: Integers) -> Integers:
        return rows if self.index is None else self.index[rows]

    def spread(self, series: pl.Series) -> pl.Series:
        """From one value for each usable row to one for each row of the table."""
        if self.index is None:
            return series
        positions = pl.repeat(None, self.n_table_rows, dtype=pl.Int64, eager=True)
        return series.gather(positions.scatter(self.index, np.arange(len(self.index))))


def usable_rows(
    columns: Sequence[Measurement], unwanted: Mapping[str, Flags] | None = None
) -> tuple[Usable, Floats, list[Notice]]:
    """The rows with a value, and their matrix. `unwanted` leaves out more, each for a reason."""
    gaps = sum(np.isnan(column.values).astype(np.int16) for column in columns)
    n, notices = len(columns[0].values), []
    dropped = np.zeros(n, bool)
    reasons = {
        "no value in any fitted column": np.asarray(gaps == len(columns)),
        **(unwanted or {}),
    }
    for reason, flags in reasons.items():
        if len(rows := np.flatnonzero(flags & ~dropped)):
            count = counted(len(rows), "row")
            notices.append(Notice(f"{count} left without a cluster: {reason} ({in_rows(rows)})."))
            dropped |= flags
    if incomplete := np.count_nonzero(np.asarray(gaps > 0) & ~dropped):
        count = counted(int(incomplete), "row")
        notices.append(Notice(f"{count} with missing cells: scored on the cells that are there."))
    usable = Usable(n, np.flatnonzero(~dropped) if dropped.any() else None)
    return usable, np.array([usable.take(column.values) for column in columns]).T, notices
