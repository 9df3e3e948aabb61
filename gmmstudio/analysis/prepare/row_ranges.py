"""Sets of rows, written as "3,7-12": short to store, and instant to compare."""

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Flags
from gmmstudio.errors import InputError
from gmmstudio.words import quoted


def rows_named(text: str, n_rows: int, verb: str = "use") -> Flags:
    """(n_rows,): the rows that a text such as "3,7-12" names, counting from 1."""
    if not text:
        return np.zeros(n_rows, bool)
    parts = pl.Series([text]).str.split(",")[0]
    ends = parts.str.extract_groups(r"^\s*([0-9]{1,15})(?:\s*-\s*([0-9]{1,15}))?\s*$").struct
    firsts = ends[0].cast(pl.Int64).fill_null(0).to_numpy()
    lasts = ends[1].fill_null(ends[0]).cast(pl.Int64).fill_null(0).to_numpy()
    if len(bad := np.flatnonzero((firsts < 1) | (lasts < firsts) | (lasts > n_rows))):
        raise InputError(
            f"Cannot {verb} row {quoted(parts[int(bad[0])])}; give rows from 1 to {n_rows:,}, "
            "such as 3,7-12."
        )
    starts, stops = (np.bincount(each, minlength=n_rows + 1) for each in (firsts - 1, lasts))
    return np.cumsum(starts - stops)[:-1] > 0


def excluded_rows(text: str, n_rows: int) -> Flags:
    """(n_rows,): the rows that a text names, which must leave enough to fit."""
    flags = rows_named(text, n_rows, "exclude")
    if text and n_rows - np.count_nonzero(flags) < 2:
        raise InputError("That would leave fewer than two rows to fit; exclude fewer.")
    return flags


def as_ranges(flags: Flags) -> str:
    """The inverse of `rows_named`: the text for some flags (n_rows,)."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    runs = pl.DataFrame({"first": edges[::2] + 1, "last": edges[1::2]})
    last = pl.when(pl.col("last") > pl.col("first")).then("last")
    words = pl.concat_str("first", last, separator="-", ignore_nulls=True)
    return str(runs.select(words.str.join(",")).item())
