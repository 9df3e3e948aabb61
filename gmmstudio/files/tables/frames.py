"""A table from a frame or an array that a program holds."""

from dataclasses import replace
from typing import Any

import numpy as np
lazy import polars as pl

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.tables.formats.typed import typed_table
from gmmstudio.options.table_options import Dialect


def read_frame(source: Any, dialect: Dialect) -> Table:
    """A pandas or polars frame, or an array (N, d) or (N,), whose columns are named x1, x2, …"""
    if isinstance(source, pl.DataFrame | pl.Series):
        columns = pl.DataFrame(source).get_columns()
    elif hasattr(source, "iloc"):
        named = source.items() if source.ndim == 2 else [(source.name or "x1", source)]
        columns = [_from_pandas(str(name), column) for name, column in named]
    else:
        columns = [pl.Series(f"x{j}", each) for j, each in enumerate(_as_matrix(source).T, 1)]
    return replace(typed_table(columns, dialect, lambda _: None), name="The data")


def _from_pandas(name: str, column: Any) -> pl.Series:
    """Through NumPy, since polars' own conversion needs pyarrow."""
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return pl.Series(name, column.to_numpy())
    if column.dtype.kind in "iuf":
        return pl.Series(name, column.to_numpy(float, na_value=np.nan))
    cells = column.astype("string").to_numpy(object, na_value=None)
    return pl.Series(name, cells.tolist(), pl.String)


def _as_matrix(source: Any) -> np.ndarray:
    try:
        values = np.asarray(source, float)
    except TypeError, ValueError:
        values = np.zeros(())
    if values.ndim not in (1, 2):
        raise InputError("That is no table; give a path, a frame or an array of numbers (N, d).")
    return values[:, None] if values.ndim == 1 else values
