"""The text of cells: how people write that one has no value, and what cells have in common."""

import re

lazy import polars as pl

# Case matters: "Na" is sodium.
MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "..", "...", "?", "\\N"}
    | {"NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "#NV", "<NA>", "NaN", "nan", "NAN"}
    | {"NULL", "null", "Null", "missing", "Missing", "MISSING"}
)
# Among classes, "None" is one of them.
MISSING_NUMBER = MISSING | {"None", "none", "nil"}


def is_missing(text: pl.Series, spellings: frozenset[str] = MISSING) -> pl.Series:
    return text.str.strip_chars().is_in(list(spellings)).fill_null(True)


def outline(cell: str) -> str:
    """What s001 and s040 have in common."""
    return re.sub(r"\d+", "0", cell)
