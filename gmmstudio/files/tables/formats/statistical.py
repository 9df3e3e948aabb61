"""Read SPSS and Stata files, with their labels and declared missing values."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

import numpy as np
lazy import polars as pl
lazy import pyreadstat

from gmmstudio.data.notations import is_usual_scale
from gmmstudio.data.table import Notation, Table
from gmmstudio.files.opening import refusing_damage_to
from gmmstudio.files.tables.formats.typed import typed_table
from gmmstudio.files.tables.layout.columns import Declaration
from gmmstudio.files.tables.layout.grid import Progress
from gmmstudio.files.tables.limits import require_room
from gmmstudio.options.table_options import Dialect, Role


def read_spss(file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    """The table in a .sav or .zsav file, or its first rows."""
    read = partial(pyreadstat.read_sav, user_missing=True)
    frame, metadata = _load("SPSS", read, file, dialect, max_rows)
    return _labelled_table(frame, metadata, dialect, progress)


def read_stata(file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    """The table in a .dta file, or its first rows. The missing values .a to .z are empty cells."""
    frame, metadata = _load("Stata", pyreadstat.read_dta, file, dialect, max_rows)
    return _labelled_table(frame, metadata, dialect, progress)


def _load(kind: str, read: Any, file: BinaryIO, dialect: Dialect, max_rows: int | None) -> Any:
    """The frame and the metadata that a pyreadstat reader gives, if there is room for them."""
    with refusing_damage_to(kind):
        read = partial(read, file, encoding=dialect.encoding)
        _, header = read(metadataonly=True, output_format="dict")
        require_room(max_rows or header.number_rows or 0, header.number_columns)
        file.seek(0)
        return read(output_format="polars", row_limit=max_rows or 0)


def _labelled_table(
    frame: pl.DataFrame, metadata: Any, dialect: Dialect, progress: Progress
) -> Table:
    columns = [_whole_as_integers(column) for column in frame]
    codes = [_declared_codes(column, metadata) for column in columns]
    labels = [_labels_of(*pair, metadata) for pair in zip(columns, codes, strict=True)]
    sharing = Counter(frozenset(each.items()) for each in labels)
    declared = []
    for column, its_codes, its_labels in zip(columns, codes, labels, strict=True):
        # Ratings are often left at SPSS's default of nominal, but they share their labels.
        answers = [label for value, label in its_labels.items() if value not in its_codes]
        is_rating = sharing[frozenset(its_labels.items())] > 1 or is_usual_scale(answers)
        is_rating |= metadata.variable_measure.get(column.name) == "ordinal"
        description = metadata.column_names_to_labels.get(column.name) or ""
        role = Role.CATEGORY if answers and not is_rating else None
        declared.append(Declaration(column.name, role, its_codes, description, "labelled codes"))
    table = typed_table(columns, dialect, progress, declared)

    # A category is shown and exported by its labels, and a measurement by its numbers.
    cells, relabelled = table.cells, list(table.columns)
    for j, (each, its_labels) in enumerate(zip(table.columns, labels, strict=True)):
        if its_labels and each.role is not Role.MEASUREMENT:
            numbers, text = cells[each.name].cast(pl.Float64), cells[each.name].cast(pl.String)
            cells = cells.with_columns(numbers.replace_strict(its_labels, default=text))
            relabelled[j] = replace(each, notation=Notation(labelled=True))
    return replace(table, cells=cells, columns=tuple(relabelled))


def _whole_as_integers(column: pl.Series) -> pl.Series:
    """SPSS stores every number as a float, but 3 should not be exported as 3.0."""
    if not column.dtype.is_float():
        return column
    integers = column.cast(pl.Int64, strict=False)
    return integers if integers.eq_missing(column).all() else column


def _declared_codes(column: pl.Series, metadata: Any) -> tuple[float, ...]:
    """The values of a column that lie in one of its ranges of missing values."""
    ranges = metadata.missing_ranges.get(column.name, ()) if column.dtype.is_numeric() else ()
    found = (column.filter(column.is_between(each["lo"], each["hi"])) for each in ranges)
    return tuple(sorted({float(value) for part in found for value in part.unique()}))


def _labels_of(column: pl.Series, codes: tuple[float, ...], metadata: Any) -> dict[float, str]:
    """A numeric column's value labels, if every one of its values has one."""
    given = metadata.variable_value_labels.get(column.name, {})
    labels = {float(value): text for value, text in given.items() if not isinstance(value, str)}
    if not (labels and column.dtype.is_numeric()):
        return {}
    complete = np.isin(column.drop_nulls().unique().to_numpy(), [*labels, *codes]).all()
    return labels if complete else {}
