"""Tables with points added, removed or moved. The table given is never changed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.table import Table


def blank_table() -> Table:
    """A table with columns x and y and no rows, to paint points on."""
    return Table.of_numbers("Canvas", {"x": np.zeros(0), "y": np.zeros(0)}, {})


def without_rows(table: Table, rows: Integers) -> Table:
    """The table less the rows with these indices (M,)."""
    return _edited(table.take(np.delete(np.arange(table.n_rows), rows)))


def with_rows(table: Table, values: Mapping[str, Floats]) -> Table:
    """The table with M more rows: these values (M,) by column name, and empty cells elsewhere."""
    count = len(next(iter(values.values())))
    columns = tuple(
        c if c.numbers is None else replace(c, numbers=np.append(c.numbers, np.full(count, np.nan)))
        for c in table.columns
    )
    cells = pl.concat([table.cells, table.cells.clear(count)], rechunk=True)
    longer = _edited(replace(table, columns=columns, cells=cells))
    return with_values(longer, np.arange(count) + table.n_rows, values)


def with_values(table: Table, rows: Integers, values: Mapping[str, Floats]) -> Table:
    """The table with new values (M,), by column name, in the rows with these indices (M,)."""
    cells, columns = table.cells, list(table.columns)
    for j, column in enumerate(columns):
        if column.name in values and column.numbers is not None:
            numbers, written = column.numbers.copy(), pl.Series(values[column.name])
            numbers[rows] = values[column.name]
            columns[j], series = replace(column, numbers=numbers), cells[column.name]
            if series.dtype == pl.String:
                mark = table.dialect.decimal or "."
                written = written.cast(pl.String).str.replace(".", mark, literal=True)
            cells = cells.with_columns(series.cast(written.dtype).clone().scatter(rows, written))
    return _edited(replace(table, columns=tuple(columns), cells=cells))


def _edited(table: Table) -> Table:
    """The table without its path and notices, since it is no longer what any file holds."""
    name = f"{table.name} (edited)" if table.path else table.name
    return replace(table, name=name, notices=(), path=None)
