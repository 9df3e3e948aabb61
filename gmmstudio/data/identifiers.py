"""Recognises columns that name rows or people, and so are neither fitted nor reported."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats
from gmmstudio.data import name_hints
from gmmstudio.data.cells import are_whole, cells_matching

MOST_CATEGORIES = 20  # with more values, text names things rather than groups them
ROW_NUMBERS, CODES = "row numbers", "codes"  # reasons that do not imply individuals
UNIQUE, _NAMED = "never repeats", "by its name"

# E-mail addresses, links, IP addresses, telephone numbers, and UUIDs or hashes.
_PERSONAL = r"\S@\S+\.\w|://|^\d{1,3}(\.\d{1,3}){3}$|^\+?\(?\d[\d ()-]{8,}$|^[0-9a-fA-F-]{16,}$"
_SAMPLE_ROWS = 2000  # a sample rules out most columns without a pass over all their rows
_LEAST_ROWS = 10  # fewer values may all differ by chance
_LEAST_ROWS_FOR_SHAPE = 30  # with fewer, a bell curve too passes the test of uniformity
_EXPECTED_TIES = 10  # where chance gives this many equal pairs, P(none) is about e^-10
_LEAST_SUBJECTS = 15  # fewer runs of equal length may be the doses of an experiment


def why_text_identifies(name: str, text: pl.Series) -> str:
    """The reason why a sample of text, none missing, names rows or people. Empty if it does not."""
    distinct = text.unique()
    if distinct.str.contains(_PERSONAL).sum() > len(distinct) / 2:
        return "addresses or keys"
    if len(distinct) == len(text):
        return UNIQUE
    if name_hints.names_identifier(name) or name_hints.names_person(name):
        return _NAMED
    serial = distinct.str.replace_all(r"\d+", "0").n_unique() == 1  # such as S001, S002, …
    return "serial numbers" if serial and len(distinct) > MOST_CATEGORIES else ""


def zero_padded(columns: Sequence[pl.Series]) -> set[str]:
    """The names of the columns with a number such as 007 in their first rows."""
    texts = [cells.head(_SAMPLE_ROWS) for cells in columns if cells.dtype == pl.String]
    if not texts:
        return set()
    padded = cells_matching(texts, r"^\s*0\d+\s*$").any(axis=1)
    return {text.name for text in compress(texts, padded)}


def why_numbers_identify(name: str, values: Floats, is_padded: bool, is_first: bool) -> str:
    """The reason why whole numbers (N,), none missing, are identifiers. Empty if they are not."""
    sample = values[:: len(values) // _SAMPLE_ROWS + 1]
    all_differ = _all_differ(sample) and _all_differ(values)
    if all_differ and _are_row_numbers(values, is_first):
        return ROW_NUMBERS
    if name_hints.names_identifier(name):
        return UNIQUE if all_differ else _NAMED
    if is_padded or _are_codes(name, values):
        return CODES
    if len(values) < _LEAST_ROWS or values.min() < 0:
        return ""
    if all_differ:
        return UNIQUE if _are_unique_ids(name, values, is_first) else ""
    return "repeats in blocks" if _are_repeated_ids(name, values, is_first) else ""


def may_identify(name: str, values: Floats) -> bool:
    """Whether a column (N,) that is fitted is spread as identifiers are: distinct and uniform."""
    sample = values[:: len(values) // _SAMPLE_ROWS + 1]
    if len(sample) < _LEAST_ROWS_FOR_SHAPE or not are_whole(sample):
        return False
    if _digit_count(sample) <= 3 or name_hints.names_measurement(name):  # IDs are longer
        return False
    return _all_differ(sample) and _is_uniform(np.sort(sample))


def _all_differ(values: Floats) -> bool:
    ordered = np.sort(values)
    return bool((ordered[1:] != ordered[:-1]).all())


def _digit_count(values: Floats) -> int:
    """How many digits every value has, or 0 if they differ in that."""
    least, most = (len(f"{value:.0f}") for value in (values.min(), values.max()))
    return least if least == most else 0


def _are_row_numbers(values: Floats, is_first: bool) -> bool:
    """Whether distinct whole numbers (N,) have no gaps, and start at 0 or 1 or lead the table.

    Five rows are enough only with every sign: the first column, in order, and from 0 or 1.
    """
    if values.max() != values.min() + len(values) - 1:
        return False
    in_order = bool(np.all(np.diff(values) == 1))
    if values.min() in (0, 1):
        return len(values) >= (5 if in_order and is_first else _LEAST_ROWS)
    return is_first and in_order and len(values) >= _LEAST_ROWS


def _are_codes(name: str, values: Floats) -> bool:
    """Whether numbers (N,) are named as codes, or are as long and alike as bar codes."""
    if name_hints.names_postal_code(name) or (name_hints.names_code(name) and _digit_count(values)):
        return True
    # Bar codes have 12+ digits.
    return bool(values.min() >= 1e11 and values.max() < 2 * values.min())


def _possible_values(levels: Floats) -> float:
    """How many numbers lie in the range of sorted, distinct ones, at the step that they share."""
    steps = np.diff(levels).clip(max=2**53).astype(np.int64)  # floats are exact to 2^53
    return float(np.ptp(levels) / np.gcd.reduce(steps) + 1)


def _is_uniform(levels: Floats) -> bool:
    """Whether sorted values pass the Kolmogorov–Smirnov test of uniformity at 5% (1.36 / √N).

    Measurements fail it, since they have peaks and tails.
    """
    shares = (levels - levels[0]) / np.ptp(levels)
    distance = np.abs(shares - np.linspace(0, 1, len(levels))).max()
    return bool(distance < 1.36 / np.sqrt(len(levels)))


def _are_unique_ids(name: str, values: Floats, is_first: bool) -> bool:
    """Whether whole numbers (N,) that all differ do so because they are identifiers."""
    if name_hints.names_measurement(name):
        return False
    levels, n, digits = np.sort(values), len(values), _digit_count(values)
    possible, hinted = _possible_values(levels), name_hints.may_name_identifier(name)
    if hinted and (digits > 3 or not name.lower().endswith("id")):  # ordinary words end in "id" too
        return True
    if possible == n:  # evenly spaced, as doses and bins are
        return hinted
    # A uniform spread gives the fewest ties, so this errs towards a measurement.
    if n * (n - 1) / 2 / possible > _EXPECTED_TIES:
        return True
    if n < _LEAST_ROWS_FOR_SHAPE or not _is_uniform(levels):
        return False
    random_keys = digits > 5 and np.ptp(levels) > 0.8 * 10**digits  # nearly all of 100000 to 999999
    return bool(hinted or random_keys or (is_first and np.array_equal(levels, values)))


def _are_repeated_ids(name: str, values: Floats, is_first: bool) -> bool:
    """Whether whole numbers (N,) repeat as subjects do in a table with a row for each visit."""
    hinted = name_hints.may_name_identifier(name)
    if not (hinted or is_first):
        return False
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < _LEAST_SUBJECTS:
        return False
    in_runs = np.count_nonzero(np.diff(values)) == len(levels) - 1
    # Four in five subjects have the same number of rows, which allows for a few who dropped out.
    equally_often = np.bincount(counts).max() > 0.8 * len(levels) and np.median(counts) > 1
    # Under a quarter of the possible values are used, so chance does not explain the repeats.
    sparse = _digit_count(values) > 2 and _possible_values(levels) > 4 * len(levels)
    if hinted:
        return bool(equally_often or (sparse and _is_uniform(levels)))
    return bool(in_runs and equally_often)
