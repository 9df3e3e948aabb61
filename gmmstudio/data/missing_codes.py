"""Recognises numbers that stand for "no answer", such as -999."""

import re

import numpy as np

from gmmstudio.arrays import Floats

_CUSTOMARY = re.compile(r"-?(9+[789]|888+|777+)(\.9+)?|-[19]")
_NEGATIVE_NINES = re.compile(r"-99+(\.9+)?")
_MOST_CODES = 3
_ABSURDLY_FAR = 50


def missing_codes(column: Floats) -> tuple[float, ...]:
    """Repeated values at either end of a column, far outside its other values."""
    for sign in (1.0, -1.0):
        if codes := _codes_at_top(column, sign):
            return codes + missing_codes(np.where(np.isin(column, codes), np.nan, column))
    return ()


def _codes_at_top(column: Floats, sign: float) -> tuple[float, ...]:
    extreme = np.fmax.reduce(column) if sign > 0 else np.fmin.reduce(column)
    if np.count_nonzero(column == extreme) < 2:
        return ()
    rest, codes = sign * column[~np.isnan(column)], []
    for _ in range(_MOST_CODES):  # 997, 998 and 999 may stand side by side
        top = rest.max()
        codes.append(float(sign * top))
        rest = rest[rest < top]
        if len(rest) < 3 or not np.any((rest > rest.min()) & (rest < rest.max())):
            break
        # A code at the other end must not pass for the column's own range.
        span = rest.max() - rest[rest > rest.min()].min()
        written = f"{sign * top:.12g}"
        customary = _CUSTOMARY.fullmatch(written)
        impossible = _NEGATIVE_NINES.fullmatch(written) and sign < 0 and rest.max() <= 0
        if impossible or top - rest.max() > span * (1 if customary else _ABSURDLY_FAR):
            return tuple(codes)
        if not customary:
            break
    return ()
