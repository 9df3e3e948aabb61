"""Rows that sum up other rows. They are known by their values, whatever they are called.

Evidence is counted in digits: a match that chance would give once in 1,000 tries is worth 3.
"""

import re
import warnings

import numpy as np

from gmmstudio.arrays import Floats

LONGEST_BLOCK = 20_000  # rows; subtotals belong to tables that were laid out by hand

_SUM_NAME = r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|somme|suma|gesamt|合计|合計)"
_STATISTIC_NAME = r"mean|average|avg|median|min|max|sd|std|st\.? ?dev|count|mittelwert|moyenne"
_CONVINCING = 5.0  # digits
_MOST_DIGITS_A_COLUMN = 4.0  # so that one column alone is never convincing
_DIGITS_OF_A_LABEL = 2.0  # text that no row above has, or a gap where they have text


def names_sum(cell: str) -> bool:
    """Such as "Grand total"."""
    return bool(re.fullmatch(rf"(?i){_SUM_NAME}\s*(?:\(.*\))?\W*", cell))


def names_summary(cell: str) -> bool:
    """Such as "Total" or "Mean (SD)"."""
    named = re.fullmatch(rf"(?i)(?:{_STATISTIC_NAME})(?:imum)?\s*(?:\(.*\))?\W*", cell)
    return bool(named) or names_sum(cell)


def block_totals(values: Floats) -> list[int]:
    """The rows of a table (N, d) that each equal the sum of the block above them, or below."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    steps = _steps(values)
    rows = np.arange(len(values))
    for order in (rows, rows[::-1]):
        if found := _totals_below(values[order], steps):
            return sorted(order[found].tolist())
    # Subtotals may stand above their blocks and the grand total below them all, or the reverse.
    for grand, *rest in (rows[::-1], rows) if 4 < len(values) <= LONGEST_BLOCK else ():
        found = _totals_below(values[rest], steps)
        whole = np.delete(values[rest], found, axis=0).sum(axis=0)
        if found and _digits_of_sums(values[grand, None], whole[None], steps, len(rest)).any():
            return sorted([int(grand), *(int(rest[at]) for at in found)])
    return []


def sum_up(footers: Floats, labels: list[str], data: Floats) -> bool:
    """Whether each of some rows (M, d) is the sum or another statistic of the data (N, d).

    `labels` has each row's leading text where that is unlike the rows above, and else nothing.
    """
    steps, digits = _steps(data), 0.0
    with warnings.catch_warnings(action="ignore"):  # an empty column has no statistics
        sums, n = np.nansum(data, axis=0), len(data)
        for row, label in zip(footers, labels, strict=True):
            found = float(_digits_of_sums(np.nan_to_num(row)[None], sums[None], steps, n)[0])
            matches = found > 0
            if label and not matches:
                matches, found = _match_statistic(row, data, label)
            if not matches:
                return False
            digits += found + _DIGITS_OF_A_LABEL * (found > 0) * bool(label)
            digits += _CONVINCING * names_summary(label)
    return digits >= _CONVINCING


def _steps(values: Floats) -> Floats:
    """(d,): the last decimal place to which each column is written."""
    sample, steps = np.nan_to_num(values[:200], posinf=0, neginf=0), np.full(values.shape[1], 1e-9)
    for decimals in range(6, -1, -1):
        rounded = np.isclose(sample, sample.round(decimals), rtol=1e-12, atol=0).all(axis=0)
        steps[rounded] = 10.0**-decimals
    return steps


def _digits_of_sums(rows: Floats, sums: Floats, steps: Floats, n: int | Floats) -> Floats:
    """(M,): the evidence that each row equals its sum of `n` rows. Zero if it does not.

    Whole numbers add up exactly, and fractions to within their rounding. A column such as a rate
    need not add up, so most columns are enough.
    """
    sizes = np.abs(rows)
    slack = np.where(steps == 1, 1e-3 * sizes, steps * (0.5 + 0.75 * np.sqrt(n)) + 1e-9 * sizes)
    equal = (sizes > 0) & (np.abs(rows - sums) <= slack)
    resolution = np.maximum(2 * slack, steps)
    each = np.log10(np.maximum(sizes / resolution, 1.1)).clip(max=_MOST_DIGITS_A_COLUMN)
    digits = (each * equal).sum(axis=1)
    margin = 2 * equal.sum(axis=1) - (sizes > 0).sum(axis=1)
    return np.where((margin > 0) | ((margin == 0) & (digits > 2.5)), digits, 0)


def _totals_below(values: Floats, steps: Floats) -> list[int]:
    """Go down the table block by block. A total may be followed by one of several blocks."""
    totals: dict[int, float] = {}  # with the evidence for each
    block_sums: list[Floats] = []
    start = 0
    while start < len(values) and (found := _next_total(values[start:], steps, bool(totals))):
        row, totals[start + found[0]] = start + found[0], found[1]
        block_sums.append(values[start:row].sum(axis=0))
        start, wider = row + 1, np.cumsum(block_sums[::-1][:200], axis=0)
        while start < len(values) and len(wider) > 1:
            digits = _digits_of_sums(values[start, None], wider[1:], steps, row)
            if not digits.any():
                break
            totals[start], start = digits.max(), start + 1
    if start == len(values) and len(totals) > 1 and sum(totals.values()) >= _CONVINCING:
        return list(totals)
    return [row for row, digits in totals.items() if digits >= _CONVINCING]


def _next_total(values: Floats, steps: Floats, may_be_single: bool) -> tuple[int, float] | None:
    """The first row that is the sum of all those before it, and the evidence for that."""
    for length in (64, 1024, LONGEST_BLOCK):
        block = values[:length]
        counts = np.arange(1.0, len(block))[:, None]
        digits = _digits_of_sums(block[1:], np.cumsum(block, axis=0)[:-1], steps, counts)
        # The total of one row equals it, but so does a duplicate.
        digits[:1] = np.minimum(digits[:1], 0.1 * may_be_single)
        if len(rows := np.flatnonzero(digits)):
            # Sums of signed values wander, and so get one chance to match at each row.
            tries = np.log10(rows[0] + 1) * (block[: rows[0] + 1].min() < 0)
            return int(rows[0]) + 1, float(digits[rows[0]] - tries)
        # Once the sums have passed every value, no later row can equal them.
        reach = np.abs(values[:LONGEST_BLOCK]).max(axis=0)
        if length >= len(values) or np.mean(np.abs(block.sum(axis=0)) > reach) > 0.5:
            break
    return None


def _match_statistic(row: Floats, data: Floats, label: str) -> tuple[bool, float]:
    """Whether a row (d,) is a statistic of the data to the digits written, and the evidence."""
    stated = np.isfinite(row)
    row, data = row[stated], data[:, stated]
    slack, spreads = 0.51 * _steps(row[None]), np.nanstd(data, axis=0, ddof=1)
    extremes = {"min": np.nanmin(data, axis=0), "max": np.nanmax(data, axis=0)}
    if (extreme := extremes.get(label[:3].lower())) is not None:  # or else it is someone's name
        return bool(np.all(np.abs(row - extreme) <= slack)), 0.0
    for statistic in (np.nanmean(data, axis=0), spreads, np.nanstd(data, axis=0)):
        if np.all(np.abs(row - statistic) <= np.maximum(slack, 0.02 * spreads)):
            closeness = np.log10(spreads / np.maximum(np.abs(row - statistic), slack))
            # On a rating scale, many a real row is within rounding of the mean.
            return True, float(closeness[closeness > 1].clip(max=3).sum())
    # A real row may equal any of these, so they are no evidence alone.
    others = [*np.nanquantile(data, np.linspace(0, 1, 5), axis=0), np.isfinite(data).sum(axis=0)]
    return any(np.all(np.abs(row - statistic) <= slack) for statistic in others), 0.0
