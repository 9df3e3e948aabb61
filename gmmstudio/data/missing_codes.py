"""Recognises numbers that stand for "no value", such as -999.

A value is a code only if it is of a customary form and cannot be data in its column. Where it
could be either, it stays a number and a notice offers it to the user as a possible code.
"""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.cells import are_whole

_NINES = re.compile(r"(9+[6-9]|55|66+|77+|88+)(\.(9+|25))?")
_EXTREMES_OF_TYPES = (-32768, -32767, -2147483648, -2147483647, 2147483647)  # of int16, int32
_FLOAT_FILLER = 1e19  # formats fill empty cells with 1e20, 1e30 or the greatest float
_SMALL_CODES = (-1, -7, -8, -9)  # the others from -1 to -9 are customary only on rating scales
_HIGHEST_RATING = 10  # the longest usual scale is 0 to 10
_HIGHEST_AGE = 120  # ages, scores and percentages reach 99, so only longer codes are certain
_LEAST_ROWS = 20  # with fewer, a gap between values may be chance
_FAR = 5  # ranges of the column; a positive value that is any nearer may be in a long tail


class Codes(NamedTuple):
    """The values of a column that mean "no value", and those that may."""

    certain: tuple[float, ...] = ()
    doubtful: tuple[float, ...] = ()


def find_codes(values: Floats, is_money: bool = False) -> Codes:
    """Judge the customary values, such as -9 and 999, at either end of a column (N,).

    Each is judged by its gap from the data, against the data's range. On a rating scale a code need
    not repeat; elsewhere a lone value is an outlier, unless it is below -9. Prices end in nines by
    design, so in a column of money only a file format's filler is a certain positive code.
    """
    if not any(_is_customary(float(end.reduce(values))) for end in (np.fmin, np.fmax)):
        return Codes()
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    # levels[first:last] are not customary. levels[low:high] add those that adjoin them: the data.
    first = _count_leading(levels, lambda value: value < 0 and _is_customary(value))
    last = len(levels) - _count_leading(levels[::-1], lambda v: v > 0 and _is_customary(v))
    if last - first < 2 or levels[0] == -levels[-1]:  # no range to judge by, or a scale of -2 to 2
        return Codes()
    low, high = _extend_to_gaps(levels, counts, first, last)
    span = levels[high - 1] - levels[low]
    is_scale = is_rating_scale(levels[first:high]) and counts[first:high].sum() >= _LEAST_ROWS
    unsigned = levels[first] >= 0 and levels[low] >= -1  # -1 may be a code even right beside 0

    certain, doubtful = [], []
    for at in (*range(first), *range(last, len(levels))):
        value, repeats = float(levels[at]), counts[at] > 1
        gap = max(levels[low] - value, value - levels[high - 1], 0)
        if value > 0:
            far = repeats and value > _HIGHEST_AGE and gap > _FAR * span
            is_code = far or (is_scale and value > _HIGHEST_RATING)
            is_code &= _is_filler(value) or not (is_money or _is_like_a_price(value))
        elif value < -9:  # such as -99: a whole range away, or in a column with no other sign
            is_code = gap > span or (levels[first] >= 0 and (repeats or gap > 0))
        elif is_scale:  # one -1 may be the tail of a count, but one -9 is too far away for that
            is_code = unsigned and gap > (0 if repeats else span)
        else:  # within a fifth of the range, it may be the tail of a signed column
            is_code = unsigned and value in _SMALL_CODES and repeats and gap > span / 5
        # Such as -1 beside 0 to 10: the only sign in the column, and commoner than its neighbour.
        odd_sign = value in _SMALL_CODES and unsigned and counts[at] >= max(counts[first], 3)
        apart = gap > 0 and (unsigned or not -10 < value < 0)
        if is_code:
            certain.append(value)
        elif repeats and (odd_sign or apart):
            doubtful.append(value)
    return Codes(tuple(certain), tuple(doubtful))


def codes_out_of_range(
    values: Floats, low: float, high: float, is_money: bool
) -> tuple[float, ...]:
    """The customary codes among some values (N,) that data from `low` to `high` cannot reach.

    Each value is judged alone, so the answer for one row does not depend on the others.
    """
    span = high - low
    far = (values < low - span) | ((values > high + _FAR * span) & (not is_money))
    return tuple(
        value
        for value in np.unique(values[far]).tolist()
        if _is_customary(value) and not _is_like_a_price(value)
    )


def is_rating_scale(levels: Floats) -> bool:
    """Whether a column's distinct values are whole numbers within 0 to 10."""
    whole = are_whole(levels)
    return bool(whole and len(levels) and levels.min() >= 0 and levels.max() <= _HIGHEST_RATING)


def has_stray_zeros(values: Floats) -> bool:
    """Whether ratings (N,) run from 1 to 5 or 1 to 7, the usual scales, but for a few zeros.

    Few means rarer than any rating and under a tenth of all: more would be a point of the scale.
    """
    if np.fmax.reduce(values) not in (5, 7) or np.fmin.reduce(values) != 0:
        return False
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return is_rating_scale(levels) and counts[0] < min(counts[1:].min(), counts.sum() / 10)


def _is_customary(value: float) -> bool:
    """Whether people or programs use a value as a code: -1 to -9, 7 to 9, 99, 888 and the like."""
    small = value in range(-9, 0) or value in (7, 8, 9)
    return small or _is_filler(value) or bool(_NINES.fullmatch(f"{abs(value):.12g}"))


def _is_filler(value: float) -> bool:
    return value in _EXTREMES_OF_TYPES or _FLOAT_FILLER < abs(value) < np.inf


def _is_like_a_price(value: float) -> bool:
    return value > 0 and f"{value:.12g}".endswith(".99")


def _count_leading(levels: Floats, wanted: Callable[[float], bool]) -> int:
    return sum(1 for _ in takewhile(wanted, map(float, levels)))


def _extend_to_gaps(levels: Floats, counts: Integers, first: int, last: int) -> tuple[int, int]:
    """Widen a range of the levels over the customary values that no gap sets apart from it.

    On a rating scale a gap is a skipped number. Elsewhere it is wider than the nearest tenth of
    the rows, since values thin out in a tail.
    """
    ordinary = levels[first:last]
    below = above = 1.0
    if not is_rating_scale(ordinary):
        shares = np.cumsum(counts[first:last]) / counts[first:last].sum()
        low, high = ordinary[np.searchsorted(shares, [0.1, 0.9])]
        below, above = max(low, ordinary[1]) - ordinary[0], ordinary[-1] - min(high, ordinary[-2])
    while first > 0 and levels[first] - levels[first - 1] <= below:
        first -= 1
    while last < len(levels) and levels[last] - levels[last - 1] <= above:
        last += 1
    return first, last
