"""A table as the user brought it: its cells as written, and what each column holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats, Frame, Integers
from gmmstudio.data.cells import is_missing
from gmmstudio.data.photo import PhotoFile
from gmmstudio.errors import InputError
from gmmstudio.options.table_options import UNFITTED_ROLES, DataSettings, Dialect, Role


@dataclass(frozen=True)
class Notation:
    """How a column's cells stand for numbers, where they are more than numbers."""

    unit: str = ""  # written after each number, as in "68 kg"
    labelled: bool = False  # whether numbers carry labels, as in "1 - Never"
    words: tuple[tuple[str, int], ...] = ()  # the answers of a scale, each with its number
    bins: bool = False  # whether cells are a histogram's bins, as in "20-22", read as midpoints


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table, with what was worked out about it when the table was read."""

    name: str  # unique within the table
    role: Role  # the default, which the user may override
    numbers: Floats | None  # read-only; NaN where a cell is empty; None for text and dates
    reason: str = ""  # why it is not a measurement, as a phrase: "row numbers", "constant"
    heading: str | None = None  # the header cell as written, if the table had one
    description: str = ""  # the variable label that the file gives it
    notation: Notation = Notation()
    declared_codes: tuple[float, ...] = ()  # values that the file declares missing
    found_codes: tuple[float, ...] = ()  # values that cannot be data
    doubtful_codes: tuple[float, ...] = ()  # values that may be data or may mean "no value"

    @property
    def codes(self) -> tuple[float, ...]:
        """The values that mean "no value", unless the user says otherwise."""
        return (*self.declared_codes, *self.found_codes)

    def codes_under(self, settings: DataSettings) -> tuple[float, ...]:
        """The values that mean "no value", with the user's own."""
        given = (code for name, code in settings.missing if name in ("", self.name))
        return tuple(dict.fromkeys((*(() if settings.keep_codes else self.codes), *given)))

    def role_under(self, settings: DataSettings) -> Role:
        """What the column is used for, under settings whose defaults have been filled in."""
        if self.name in (settings.columns or ()):
            return Role.MEASUREMENT
        chosen: dict[str | None, Role] = {
            settings.identifier: Role.IDENTIFIER,
            settings.label: Role.LABEL,
            settings.weights: Role.WEIGHT,
            settings.known: Role.KNOWN,
            **dict.fromkeys(settings.categorical or (), Role.CATEGORICAL),
        }
        role = dict(settings.roles).get(self.name, self.role)
        return chosen.get(self.name, role if role in UNFITTED_ROLES else Role.CATEGORY)


@dataclass(frozen=True, eq=False)
class Table:
    """N rows of cells as they were read, with each column's numbers and default role."""

    name: str
    columns: tuple[Column, ...]
    cells: Frame  # one series for each column, under its name
    notices: tuple[str, ...] = ()
    path: Path | None = None
    dialect: Dialect = field(default_factory=Dialect)
    photo: PhotoFile | None = None  # if the rows are a sample of its pixels

    @classmethod
    def of_numbers(
        cls,
        name: str,
        measurements: Mapping[str, Floats],
        labels: Mapping[str, Integers | pl.Series],
    ) -> Table:
        """A table made in memory, from measurements (N,) and known classes (N,) by column name."""
        columns = [Column(key, Role.MEASUREMENT, values) for key, values in measurements.items()]
        columns += [Column(key, Role.LABEL, None, "known classes") for key in labels]
        return cls(name, tuple(columns), pl.DataFrame({**measurements, **labels}))

    @classmethod
    def of_cells(cls, name: str, cells: Frame) -> Table:
        """A table that is only to be written."""
        return cls(name, tuple(Column(each, Role.IGNORED, None) for each in cells.columns), cells)

    @property
    def n_rows(self) -> int:
        """N, which counts rows with missing values too."""
        return self.cells.height

    @property
    def source(self) -> Path | None:
        """The file that it was read from, whether a table or a picture."""
        return self.photo.path if self.photo else self.path

    @property
    def headings(self) -> list[str]:
        """The header of each column, as it was written."""
        return [c.name if c.heading is None else c.heading for c in self.columns]

    def take(self, rows: Integers) -> Table:
        """The table of just the rows with these indices (M,)."""
        columns = (
            column if column.numbers is None else replace(column, numbers=column.numbers[rows])
            for column in self.columns
        )
        return replace(self, columns=tuple(columns), cells=self.cells[rows])

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in reversed(self.columns)}

    def column(self, name: str) -> Column:
        """The column with this name. Raises InputError if there is none."""
        if column := self._by_name.get(name):
            return column
        known = ", ".join(column.name for column in self.columns[:12])
        more = ", …" if len(self.columns) > 12 else ""
        raise InputError(f"{self.name} has no column “{name}”; choose from {known}{more}.")

    def names(self, role: Role) -> tuple[str, ...]:
        """The names of the columns with this default role."""
        return tuple(column.name for column in self.columns if column.role is role)

    def classes(self, name: str, codes: Sequence[float] = ()) -> tuple[Integers, tuple[str, ...]]:
        """A column as categories: each row's index into the names, or -1 where it is missing.

        `codes` are the numbers that mean "no value" in it.
        """
        column = self.column(name)
        text = self.cells[name].cast(pl.String)
        if codes and column.numbers is not None:
            text = text.set(pl.Series(np.isin(column.numbers, codes)), None)
        written = text.unique()
        written = written.filter(~is_missing(written))
        tidied = written.str.strip_chars().str.normalize("NFC")
        names = tidied.unique().sort()
        names = names.gather(names.cast(pl.Float64, strict=False).arg_sort(nulls_last=True))
        indices = tidied.cast(pl.Enum(names)).to_physical().cast(pl.Int32)
        by_row = text.replace_strict(written, indices, default=-1, return_dtype=pl.Int32)
        return np.asarray(by_row.to_numpy()), tuple(names)
