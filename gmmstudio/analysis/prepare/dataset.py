"""Prepares a table for fitting: which columns and rows, in what units, and what was set aside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.analysis.notices import KEEP_CODES, Notice, use_as_identifier, weigh_by
from gmmstudio.analysis.prepare.categories import (
    Categorical,
    Levels,
    default_categories,
    indicator_names,
    sizes_of,
    with_indicators,
)
from gmmstudio.analysis.prepare.functions import chosen_for_you, functions_for, transform_asked
from gmmstudio.analysis.prepare.known import known_classes
from gmmstudio.analysis.prepare.measurements import (
    Measurement,
    UsableRows,
    codes_in_doubt,
    codes_read,
    measure,
    numbers_in,
    usable_rows,
)
from gmmstudio.analysis.prepare.redundancy import redundant_columns
from gmmstudio.analysis.prepare.repetition import repeated_rows, repeated_values
from gmmstudio.analysis.prepare.row_ranges import excluded_rows, rows_named
from gmmstudio.analysis.prepare.weights import weight_type_of, weights_in, weights_notice
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.identifiers import may_identify
from gmmstudio.data.table import Table
from gmmstudio.data.table_kinds import counts_column, repeated_subject
from gmmstudio.engine.data.outliers import isolated_rows, without
from gmmstudio.engine.data.rows import MOST_COLUMNS, Rows
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.transform import Transform
from gmmstudio.errors import InputError
from gmmstudio.memory import require_memory
from gmmstudio.options.parsing import NO_TRANSFORM, Transforms
from gmmstudio.options.table_options import DataSettings, Role, WeightType
from gmmstudio.words import listed, named, quoted

_MOST_CLASSES = 10_000  # bounds the size of the tables of classes against clusters
_ALL_CONSTANT = "No column varies, as every row is identical; choose columns whose values differ."


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows and columns of a table that are fitted, with how they were chosen and scaled."""

    table: Table
    settings: DataSettings  # with every default filled in, but the transforms left to `transform`
    columns: tuple[str, ...]  # the measurements that are fitted
    codes: dict[str, tuple[float, ...]]  # the values of each column that mean "missing"
    usable: UsableRows
    transform: Transform
    rows: Rows  # the usable rows, scaled, with the indicators of any categorical columns
    isolated: Integers  # the indices in `rows` of far outliers
    classes: Integers | None  # (N,), with -1 where unknown
    class_names: tuple[str, ...]
    notices: tuple[Notice, ...]
    asked: Transforms = ()  # the transforms that led to `transform`
    levels: Levels = frozendict()  # of each categorical column that is fitted
    known_names: tuple[str, ...] = ()  # of the classes that `rows.known` counts

    @property
    def fitted(self) -> tuple[str, ...]:
        """The measurements, then the categorical columns."""
        return *self.columns, *self.levels

    @property
    def features(self) -> tuple[str, ...]:
        """A name for each column of `rows`: the measurements, then the indicators."""
        return *self.columns, *indicator_names(self.levels)

    @property
    def has_counts(self) -> bool:
        """Whether each row stands for as many observations as its weight."""
        weighted = bool(self.settings.weights)
        return weighted and weight_type_of(self.table, self.settings) is WeightType.COUNTS

    def known_names_of(self, mixture: Mixture, grouping: Grouping) -> list[str]:
        """The known class of each cluster, or empty where it has none."""
        classes = grouping.known_classes(mixture)
        return [" + ".join(self.known_names[c] for c in own) for own in classes]

    @cached_property
    def log_jacobian(self) -> float:
        """What a log-likelihood of the scaled rows loses in the file's own units."""
        per_row = self.transform.log_jacobians(self.rows)
        return float(np.einsum("n,n", per_row, self.rows.weights_of()))

    @property
    def transforms(self) -> dict[str, str]:
        """Each transformed column, with the name of its function."""
        return self.transform.names(self.columns)

    def measured(self, columns: Sequence[str], rows: Integers | None = None) -> Floats:
        """(n, d): any numeric columns in the file's units, for some fitted rows or all of them."""
        index = self.usable.table_rows(np.arange(self.rows.n) if rows is None else rows)
        codes = {name: self.table.column(name).codes_under(self.settings) for name in columns}
        found = (measure(c, numbers_in(self.table, c)[index], codes[c]) for c in columns)
        return np.array([each.values for each in found]).reshape(len(columns), len(index)).T

    def serves(self, table: Table, chosen: DataSettings) -> bool:
        """Whether `prepare` would give the same rows again, however the transforms are named."""
        settings = replace(with_defaults(table, chosen), transforms=())
        if table is not self.table or settings != self.settings:
            return False
        asked = [transform_asked(name, chosen.transforms) for name in self.columns]
        if all(
            asked[j] == self.transforms.get(c, NO_TRANSFORM) for j, c in enumerate(self.columns)
        ):
            return True
        if chosen.transforms == self.asked:
            return True
        rows = Rows(self.measured(self.columns), self.rows.weights)
        functions = functions_for(self.columns, rows.values, isolated_rows(rows), chosen.transforms)
        return functions == self.transform.functions


def with_defaults(table: Table, settings: DataSettings) -> DataSettings:
    """The settings, with any unset columns, label and identifier taken from the table's roles."""
    in_use = (*(settings.columns or ()), *(settings.categorical or ()), settings.known)

    def default(chosen: str | None, role: Role) -> str:
        free = (name for name in table.names(role) if name not in in_use)
        return next(free, "") if chosen is None else chosen

    label = default(settings.label, Role.LABEL)
    identifier = default(settings.identifier, Role.IDENTIFIER)
    settings = replace(settings, label=label, identifier=identifier)
    columns, categorical = settings.columns, settings.categorical
    only_categories = default_categories(table, settings) if categorical != () else ()
    categorical = only_categories if categorical is None else categorical
    if columns is None:
        taken = (label, identifier, settings.weights, settings.known, *only_categories)
        columns = tuple(name for name in table.names(Role.MEASUREMENT) if name not in taken)
    columns = tuple(name for name in columns if name not in categorical)
    return replace(settings, columns=columns, categorical=categorical)


@dataclass(frozen=True, eq=False)
class Preparation:
    """The choices that `prepare` made for a saved fit, which must be made again to show it."""

    columns: tuple[str, ...]
    transform: Transform


def prepare(table: Table, chosen: DataSettings, saved: Preparation | None = None) -> Dataset:
    """The rows and columns to fit, in the units of the fit."""
    settings = replace(with_defaults(table, chosen), transforms=())
    for name, _ in (*chosen.missing, *chosen.transforms):
        table.column(name or table.columns[0].name)  # refuses a misspelt name
    notices = [Notice(text) for text in table.notices]
    excluded = excluded_rows(settings.exclude_rows, table.n_rows)
    outside = ~rows_named(settings.rows, table.n_rows, "fit") if settings.rows else None
    wanted = ~excluded if outside is None else ~(excluded | outside)
    columns, categories = _varying_columns(table, settings, wanted, notices)
    levels = frozendict({each.column.name: each.levels for each in categories})
    n_indicators = sum(sizes_of(levels))
    if (width := len(columns) + n_indicators) > MOST_COLUMNS:
        raise InputError(
            f"{width:,} columns and levels is above the limit of {MOST_COLUMNS:,}; choose fewer."
        )
    # In bytes: three float64 copies of each cell (raw, scaled, tiled), two more in canonical order
    # while a search runs, and each row's scores.
    require_memory(table.n_rows * (40 * width + 60), "fit these columns")
    weights = weights_in(table, settings, outside)
    unwanted = {"excluded": excluded}
    if weights is not None:
        unwanted["no weight"] = np.isnan(weights)

    def rows_of(columns: list[Measurement]) -> tuple[UsableRows, Rows, Floats, list[Notice]]:
        """With the measurements and the levels (N, m) apart."""
        fitted = [*columns, *(each.column for each in categories)]
        usable, values, row_notices = usable_rows(fitted, unwanted, outside)
        if not len(values):
            raise InputError("No row is left that has both a value and a weight; use more rows.")
        rows = Rows(values[:, : len(columns)], None if weights is None else usable.take(weights))
        return usable, rows, values[:, len(columns) :], row_notices

    usable, measured, indices, row_notices = rows_of(columns)
    isolated = isolated_rows(measured)
    if redundant := _redundant(columns, measured, isolated, saved):
        text = "Set aside as redundant, since other columns determine it"
        notices.append(Notice(f"{text}: {named([columns[j].name for j in redundant])}."))
        columns = [column for j, column in enumerate(columns) if j not in redundant]
        usable, measured, indices, row_notices = rows_of(columns)
        isolated = isolated_rows(measured)
    names = tuple(column.name for column in columns)
    transform, rows, isolated = _scaled(names, measured, isolated, chosen, saved)
    if weights is not None:
        notices.append(weights_notice(table, settings, rows.total_weight))
    notices += row_notices + ([] if levels else repeated_rows(rows))
    notices += repeated_values(table, measured, columns)
    if chosen.columns is None:
        notices += _left_out_by_default(table, settings)
    notices += chosen_for_you(transform.names(names), chosen.transforms)
    known, known_names = known_classes(table, settings, usable)
    if levels or known is not None:
        values = with_indicators(np.hstack([rows.values, indices]), levels)
        rows = Rows(values, rows.weights, sizes_of(levels), known)
    return Dataset(
        table,
        settings,
        names,
        {c.name: c.codes for c in (*columns, *(each.column for each in categories)) if c.codes},
        usable,
        transform.with_indicators(n_indicators),
        rows,
        isolated,
        *_classes(table, settings, usable),
        (*_kind_of_table(table, settings, chosen.columns is None), *notices),
        chosen.transforms,
        levels,
        known_names,
    )


def _redundant(
    columns: list[Measurement], rows: Rows, isolated: Integers, saved: Preparation | None
) -> list[int]:
    if saved:
        return [j for j, column in enumerate(columns) if column.name not in saved.columns]
    if rows.n <= rows.d:  # every column would then follow from the others
        return []
    sample = rows.values[np.setdiff1d(rows.sample_indices, isolated)]
    return redundant_columns(sample, without(rows, isolated).floors)


def _scaled(
    names: tuple[str, ...],
    rows: Rows,
    isolated: Integers,
    chosen: DataSettings,
    saved: Preparation | None,
) -> tuple[Transform, Rows, Integers]:
    """The measurements' transform, the rows after it, and their far outliers."""
    if saved:
        functions = saved.transform.functions
    else:
        functions = functions_for(names, rows.values, isolated, chosen.transforms)
    transform = replace(Transform.identity(rows.d), functions=functions)
    if functions:
        rows = Rows(transform.applied(rows.values), rows.weights)
        isolated = isolated_rows(rows)
    if chosen.standardize:
        scaling = saved.transform if saved else Transform.standardising(rows, isolated)
        transform = replace(scaling, functions=functions)
        rows = Rows(Transform(scaling.scales, scaling.shifts).to_fit(rows.values), rows.weights)
    return transform, rows, isolated


def _kind_of_table(table: Table, settings: DataSettings, by_default: bool) -> Iterator[Notice]:
    """Says so if a row is not one individual, or a column may not be a measurement."""
    if (counts := counts_column(table.columns)) and counts.name in (settings.columns or ()):
        yield Notice(
            f"This looks like a histogram, but {quoted(counts.name)} is fitted as a measurement "
            "and each bin as one row.",
            weigh_by(counts.name),
        )
    for name in settings.columns or () if by_default else ():
        if may_identify(name, numbers_in(table, name)):
            yield Notice(
                f"{quoted(name)} is fitted, but it may be an identifier: its whole numbers never "
                "repeat, and are evenly spread.",
                use_as_identifier(name),
            )
    if found := repeated_subject(table):
        yield Notice(
            f"Rows repeat their subject: {table.n_rows:,} rows have {found[1]:,} values of "
            f"{quoted(found[0].name)}. So the clusters are of visits, not subjects, and an "
            "automatic K may be too high."
        )


def _left_out_by_default(table: Table, settings: DataSettings) -> list[Notice]:
    taken = (settings.label, settings.weights, settings.known, *(settings.categorical or ()))
    left = [
        f"{quoted(column.name)} ({column.role}: {column.reason})"
        for column in table.columns
        if column.numbers is not None and column.role is not Role.MEASUREMENT
        if column.name not in taken
    ]
    return [Notice(f"Not fitted: {listed(left)}.")] if left else []


def _varying_columns(
    table: Table, settings: DataSettings, wanted: Flags, notices: list[Notice]
) -> tuple[list[Measurement], list[Categorical]]:
    """The chosen columns that are not constant in the `wanted` rows. Appends to `notices`."""
    names, categorical = (
        tuple(dict.fromkeys(each or ())) for each in (settings.columns, settings.categorical)
    )
    _check_choice(table, settings, (*names, *categorical))
    if np.count_nonzero(wanted) < 2:
        raise InputError("That would leave fewer than two rows to fit; choose more.")
    codes = {name: table.column(name).codes_under(settings) for name in (*names, *categorical)}
    columns = [measure(name, numbers_in(table, name), codes[name]) for name in names]
    categories = [Categorical.of(table, name, codes[name], wanted) for name in categorical]
    every = [*columns, *(each.column for each in categories)]
    found = not settings.keep_codes and any(table.column(name).codes for name in codes)
    notices += codes_in_doubt(table, columns) + codes_read(every, KEEP_CODES if found else None)
    notices += [notice for column in every for notice in column.notices]
    kept = ((c, c.values if wanted.all() else c.values[wanted]) for c in every)
    varying = [c for c, values in kept if np.fmin.reduce(values) < np.fmax.reduce(values)]
    if not varying:
        raise InputError(_ALL_CONSTANT)
    if constant := [column.name for column in every if column not in varying]:
        notices.append(Notice(f"Set aside as constant: {named(constant)}."))
    return [c for c in columns if c in varying], [c for c in categories if c.column in varying]


def _check_choice(table: Table, settings: DataSettings, names: tuple[str, ...]) -> None:
    if table.n_rows < 2:
        raise InputError(f"{table.name} has one row, which has no spread; at least two are needed.")
    if not names:
        raise InputError(_nothing_to_fit(table))
    if len(names) > MOST_COLUMNS:
        raise InputError(
            f"{len(names):,} columns is above the limit of {MOST_COLUMNS:,}; choose fewer."
        )
    roles = {"label": settings.label, "weights": settings.weights, "known classes": settings.known}
    for role, name in roles.items():
        if name in names:
            raise InputError(f"{quoted(name)} cannot be both fitted and the {role}; choose one.")


def _nothing_to_fit(table: Table) -> str:
    numeric = [column for column in table.columns if column.numbers is not None]
    if not numeric:
        # The reader's last notice says why, where that is formulas, units or answers in words.
        advice = table.notices[-1] if table.notices else "choose a table with measurements in it."
        return f"{table.name} has no numeric column{':' if table.notices else ';'} {advice}"
    if all(column.reason == "constant" for column in numeric):
        return _ALL_CONSTANT
    return f"No column is marked as a measurement; choose from {named([c.name for c in numeric])}."


def _classes(
    table: Table, settings: DataSettings, usable: UsableRows
) -> tuple[Integers | None, tuple[str, ...]]:
    if not (name := settings.label):
        return None, ()
    codes, names = table.classes(name, table.column(name).codes_under(settings))
    if len(names) > _MOST_CLASSES:
        raise InputError(
            f"{quoted(name)} has {len(names):,} different values, above the limit of "
            f"{_MOST_CLASSES:,} classes; choose another label."
        )
    codes = usable.take(codes)
    return (codes, names) if codes.max() >= 0 else (None, ())
