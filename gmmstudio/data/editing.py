"""Tables with points painted on, rubbed out or moved. The table given is never changed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.table import Column, Table

_EDITED = " (edited)"


def blank_table() -> Table:
    return Table.of_numbers("Canvas", {"x": np.zeros(0), "y": np.zeros(0)}, {})


def without_rows(table: Table, rows: Integers) -> Table:
    return _taking(table, np.delete(np.arange(table.n_rows), rows))


def with_rows(table: Table, values: Mapping[str, Floats]) -> Table:
    """More rows, whose other cells are empty."""
    count = len(next(iter(values.values())))
    longer = _taking(table, np.append(np.arange(table.n_rows), np.full(count, -1)))
    return with_values(longer, np.arange(count) + table.n_rows, values)


def with_values(table: Table, rows: Integers, values: Mapping[str, Floats]) -> Table:
    cells, columns = table.cells, list(table.columns)
    for j, column in enumerate(columns):
        if column.name in values and column.numbers is not None:
            numbers, written = column.numbers.copy(), pl.Series(values[column.name])
            numbers[rows] = values[column.name]
            columns[j], series = replace(column, numbers=numbers), cells[column.name]
            if series.dtype == pl.String:
                written = written.cast(pl.String).str.replace(
                    ".", table.dialect.decimal or ".", literal=True
                )
            cells = cells.with_columns(series.cast(written.dtype).clone().scatter(rows, written))
    return _derived(table, tuple(columns), cells)


def _taking(table: Table, rows: Integers) -> Table:
    """A row of -1 is a new, empty one."""
    columns = tuple(
        column
        if column.numbers is None
        else replace(column, numbers=np.append(column.numbers, np.nan)[rows])
        for column in table.columns
    )
    padded = pl.concat([table.cells, table.cells.clear(1)])
    return _derived(table, columns, padded[rows % len(padded)])


def _derived(table: Table, columns: tuple[Column, ...], cells: pl.DataFrame) -> Table:
    """It is no longer what any file holds."""
    name = table.name + _EDITED * (table.path is not None)
    return Table(name, columns, cells, dialect=table.dialect)
