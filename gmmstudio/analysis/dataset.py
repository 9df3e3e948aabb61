"""Prepares a table for fitting: which columns and rows, in what units, and what was set aside."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.analysis.exclusion import excluded_rows
from gmmstudio.analysis.measurements import Measurement, Usable, measure, numbers_in, usable_rows
from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.repetition import repeated_rows, repeated_values
from gmmstudio.analysis.settings import DataSettings
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.redundancy import redundant_columns
from gmmstudio.data.scaling import Scaling
from gmmstudio.data.table import Role, Table
from gmmstudio.engine.outliers import isolated_rows, without
from gmmstudio.engine.rows import MOST_COLUMNS, Rows
from gmmstudio.errors import InputError
from gmmstudio.memory import require_memory
from gmmstudio.words import in_rows, listed, named, quoted

_MOST_CLASSES = 10_000
_ALL_CONSTANT = "No column varies, as every row is identical; choose columns whose values differ."


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    settings: DataSettings  # with every default filled in
    columns: tuple[str, ...]  # those that are fitted
    codes: dict[str, tuple[float, ...]]
    usable: Usable
    scaling: Scaling
    rows: Rows  # the usable rows, scaled
    isolated: Integers  # of `rows`
    classes: Integers | None  # of `rows`; -1 where unknown
    class_names: tuple[str, ...]
    notices: tuple[Notice, ...]

    @cached_property
    def log_jacobian(self) -> float:
        """What a log-likelihood of the scaled rows loses in the file's own units."""
        rows = self.rows
        seen = np.full(rows.d, rows.total_weight)
        for j in range(rows.d if rows.has_gaps else 0):
            seen[j] = rows.weights_of()[~np.isnan(rows.values[:, j])].sum()
        return float(seen @ np.log(self.scaling.scales))


def with_defaults(table: Table, settings: DataSettings) -> DataSettings:
    def default(chosen: str | None, role: Role) -> str:
        free = (name for name in table.names(role) if name not in (settings.columns or ()))
        return next(free, "") if chosen is None else chosen

    label = default(settings.label, Role.LABEL)
    identifier = default(settings.identifier, Role.IDENTIFIER)
    taken = (label, identifier, settings.weights)
    columns = settings.columns
    if columns is None:
        columns = tuple(name for name in table.names(Role.MEASUREMENT) if name not in taken)
    return replace(settings, columns=columns, label=label, identifier=identifier)


def prepare(table: Table, chosen: DataSettings) -> Dataset:
    settings = with_defaults(table, chosen)
    notices = [Notice(text) for text in table.notices]
    left_out = _left_out_by_default(table, settings) if chosen.columns is None else []
    excluded = excluded_rows(settings.excluded, table.n_rows)
    columns = _varying_columns(table, settings, excluded, notices)
    # The values, scaled values and tiles of each cell, and the scores of each row.
    require_memory(table.n_rows * (24 * len(columns) + 60), "fit these columns")
    weights = _weights(table, settings.weights, notices)
    unwanted = {"excluded": excluded} | (
        {} if weights is None else {"no weight": np.isnan(weights)}
    )

    def rows_of(columns: list[Measurement]) -> tuple[Usable, Rows, Integers, list[Notice]]:
        usable, values, row_notices = usable_rows(columns, unwanted)
        if not len(values):
            raise InputError("No row is left that has both a value and a weight; use more rows.")
        rows = Rows(values, None if weights is None else usable.take(weights))
        return usable, rows, isolated_rows(rows), row_notices

    usable, rows, isolated, row_notices = rows_of(columns)
    sample = rows.values[np.setdiff1d(rows.glimpse, isolated)]
    if redundant := redundant_columns(sample, without(rows, isolated).floors):
        names = named([columns[j].name for j in redundant])
        notices.append(
            Notice(f"Set aside as redundant, since other columns determine it: {names}.")
        )
        columns = [column for j, column in enumerate(columns) if j not in redundant]
        usable, rows, isolated, row_notices = rows_of(columns)

    measured, scaling = rows, Scaling.identity(len(columns))
    if settings.standardize:
        scaling = Scaling.standardising(rows.values, without(rows, isolated).weights)
        rows = Rows(scaling.to_fit(rows.values), rows.weights)
    classes, class_names = _classes(table, settings.label or "", usable)
    repetition = (*repeated_rows(rows), *repeated_values(measured, columns))
    return Dataset(
        table,
        settings,
        tuple(column.name for column in columns),
        {column.name: column.codes for column in columns if column.codes},
        usable,
        scaling,
        rows,
        isolated,
        classes,
        class_names,
        (*notices, *row_notices, *repetition, *left_out),
    )


def _left_out_by_default(table: Table, settings: DataSettings) -> list[Notice]:
    taken = (settings.label, settings.weights)
    left = [
        f"{quoted(column.name)} ({column.reason})"
        for column in table.columns
        if column.numbers is not None and column.role is not Role.MEASUREMENT
        if column.name not in taken
    ]
    return [Notice(f"Not fitted: {listed(left)}.")] if left else []


def _varying_columns(
    table: Table, settings: DataSettings, excluded: Flags, notices: list[Notice]
) -> list[Measurement]:
    names = tuple(dict.fromkeys(settings.columns or ()))
    if table.n_rows < 2:
        raise InputError(f"{table.name} has one row, which has no spread; at least two are needed.")
    if not names:
        raise InputError(_nothing_to_fit(table))
    if len(names) > MOST_COLUMNS:
        raise InputError(
            f"{len(names):,} columns is above the limit of {MOST_COLUMNS:,}; choose fewer."
        )
    for role, name in (("label", settings.label), ("weights", settings.weights)):
        if name in names:
            raise InputError(f"{quoted(name)} cannot be both fitted and the {role}; choose one.")
    columns = [measure(table, name, settings.missing_codes) for name in names]
    notices += [notice for column in columns for notice in column.notices]
    kept = ((c, c.values[~excluded] if settings.excluded else c.values) for c in columns)
    varying = [c for c, values in kept if np.fmin.reduce(values) < np.fmax.reduce(values)]
    if not varying:
        raise InputError(_ALL_CONSTANT)
    if constant := [column.name for column in columns if column not in varying]:
        notices.append(Notice(f"Set aside as constant: {named(constant)}."))
    return varying


def _nothing_to_fit(table: Table) -> str:
    numeric = [column for column in table.columns if column.numbers is not None]
    if not numeric:
        return f"{table.name} has no numeric column; choose a table with measurements in it."
    if all(column.reason == "constant" for column in numeric):
        return _ALL_CONSTANT
    return f"No column is marked as a measurement; choose from {named([c.name for c in numeric])}."


def _weights(table: Table, name: str, notices: list[Notice]) -> Floats | None:
    if not name:
        return None
    weights = numbers_in(table, name)
    if len(bad := np.flatnonzero((weights < 0) | np.isinf(weights))):
        raise InputError(
            f"Weights in {quoted(name)} are negative or infinite ({in_rows(bad)}); correct them."
        )
    positive = weights[weights > 0]
    if not len(positive):
        raise InputError(f"No weight in {quoted(name)} is above zero; choose another column.")
    if np.array_equal(positive, positive.round()):
        return weights
    # BIC takes the total weight for the number of rows, which only counts can claim.
    notices.append(
        Notice(f"Weights in {quoted(name)} are not counts, so they are scaled to average 1.")
    )
    return np.asarray(weights / positive.mean())


def _classes(table: Table, name: str, usable: Usable) -> tuple[Integers | None, tuple[str, ...]]:
    if not name:
        return None, ()
    codes, names = table.classes(name)
    if len(names) > _MOST_CLASSES:
        raise InputError(
            f"{quoted(name)} has {len(names):,} different values, above the limit of "
            f"{_MOST_CLASSES:,} classes; choose another label."
        )
    codes = usable.take(codes)
    return (codes, names) if codes.max() >= 0 else (None, ())
