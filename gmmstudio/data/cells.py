"""The ways in which people write that a cell has no value."""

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
