"""Cells as people write them: numbers such as 1 234,5 and (12) and 7%, and words for no value."""

import re
from collections.abc import Sequence

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Flags, Floats

# Case matters: "Na" is sodium.
MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "..", "...", "?", "\\N"}
    | {"NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "#NV", "<NA>", "NaN", "nan", "NAN"}
    | {"NULL", "null", "Null", "missing", "Missing", "MISSING"}
)
# Among classes, "None" is one of them.
MISSING_NUMBER = MISSING | {"None", "none", "nil"}
_DIGITS = re.compile(r"\d+")


def is_missing(text: pl.Series, spellings: frozenset[str] = MISSING) -> pl.Series:
    """A mask (N,) of the cells that are null, or that spell a missing value."""
    return text.str.strip_chars().is_in(list(spellings)).fill_null(True)


def cells_matching(columns: Sequence[pl.Series], pattern: str) -> Flags:
    """A mask (d, N) of the cells of d text columns that hold a pattern."""
    # As one series, since each call to polars takes as long as thousands of cells do.
    found = pl.concat(columns).str.contains(pattern).fill_null(False)
    return found.to_numpy().reshape(len(columns), len(columns[0]))


def are_whole(values: Floats) -> bool:
    """Whether some values (N,) are all whole numbers."""
    return bool((values == np.rint(values)).all())


def mask_digits(cell: str) -> str:
    """Each run of digits as one 0, so that "s001" and "s040" are both "s0"."""
    return _DIGITS.sub("0", cell)


UNIT_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺¢%‰]|EUR|USD|GBP|CHF|kr|zł|Kč)"
_SPACE = "[ \t\u00a0\u2009\u202f]"
_SIGN = "[-+−–]"
_DIGIT = "[0-9０-９]"
_TO_ASCII = dict(zip("０１２３４５６７８９．−–", "0123456789.--", strict=True))


def _pattern(decimal: str, thousands: str) -> str:
    """A regular expression for a number, in the syntax that Python and polars share."""
    mark = f"(?:[{thousands}'’]|{_SPACE})"
    # India groups by two above the first thousand.
    by_two = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    grouped = f"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+" + (f"|{by_two}" if decimal != "," else "")
    digits = f"(?:(?:{grouped}|{_DIGIT}+)(?:[{decimal}]{_DIGIT}*)?|[{decimal}]{_DIGIT}+)"
    unit = f"(?:{_SPACE}*{UNIT_SIGN}{_SPACE}*)?"
    size = f"{digits}(?:[eE]{_SIGN}?[0-9]+)?"
    signed = f"{_SIGN}{unit}{size}|{unit}{_SIGN}?{size}|{unit}{size}-"
    return rf"^\s*(?:{signed}|{unit}\({unit}{size}{unit}\)){unit}\s*$"


PATTERNS = {".": _pattern(".．", ","), ",": _pattern(",", ".")}
_ANY_NUMBER = "|".join([*PATTERNS.values(), r"^\s*[-+]?(?i:inf|infinity)\s*$"])
_PLAIN_NUMBER = re.compile(r"-?[0-9]+[.,]?[0-9]*")  # most are, and this is far quicker to match
# Every number has this outline. It rules out most text, and compiles in a twentieth of the time.
_OUTLINE = re.compile(
    rf"(?:{UNIT_SIGN}|\W)*+(?:\d++(?:\W\d\d\d?)*(?:\W\d*+)?(?:[eE]\W?\d+)?|(?i:inf))\D*"
)


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    if _PLAIN_NUMBER.fullmatch(cell):
        return True
    return bool(_OUTLINE.fullmatch(cell) and re.match(_ANY_NUMBER, cell))


def may_be_numbers(text: pl.Series) -> pl.Series:
    """A mask (N,) that rules out the cells that start with a word, at little cost."""
    return text.str.contains(rf"^(?:[^A-Za-z]|{UNIT_SIGN}|(?i:inf|nan))")


def parse_numbers(text: pl.Series, decimal: str) -> pl.Series:
    """Floats, with null where a cell is not a number. Signs such as % and $ do not rescale."""
    bare = text.str.strip_chars()
    if decimal == ",":
        # Swapped, so that a thousands point fails the cast rather than passing as a decimal.
        bare = bare.str.replace_many([",", "."], [".", ","])
    values = bare.cast(pl.Float64, strict=False)
    if values.null_count() == text.null_count():
        return values
    failed = values.is_null().arg_true()
    formatted = failed.filter(text.gather(failed).str.contains(PATTERNS[decimal]))
    return (
        values.scatter(formatted, _parse_formatted(bare.gather(formatted)))
        if len(formatted)
        else values
    )


def _parse_formatted(text: pl.Series) -> pl.Series:
    """Floats from cells with currency signs, thousands marks, brackets or a trailing minus."""
    text = text.str.replace_many(_TO_ASCII).str.replace_all(UNIT_SIGN, "")
    negative = text.str.contains(r"\(|(?:^|[^eE])-")
    digits = text.str.replace_all(r"[^-0-9.eE]", "").str.strip_chars("-")
    size = digits.cast(pl.Float64, strict=False)
    return (-size).zip_with(negative, size)
