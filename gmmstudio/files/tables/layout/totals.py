"""Rows that sum up other rows. They are known by their values, whatever they are called.

Evidence is -log10 of the chance of a match, or roughly the number of digits that agree: a match
that chance would give once in 1,000 tries is worth 3.
"""

import re
import warnings

import numpy as np

from gmmstudio.arrays import Floats

LONGEST_BLOCK = 20_000  # rows; subtotals belong to tables that were laid out by hand

_SUM_NAME = r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|somme|suma|gesamt|合计|合計)"
_STATISTIC_NAME = r"mean|average|avg|median|min|max|sd|std|st\.? ?dev|count|mittelwert|moyenne"
_ENOUGH_EVIDENCE = 5.0  # one chance in 100,000, since a false total loses a row of data
_MOST_COLUMN_EVIDENCE = 4.0  # so that one column alone is never enough
_LABEL_EVIDENCE = 2.0  # text that no row above has, or a gap where they have text


def names_sum(cell: str) -> bool:
    """Whether a cell is a word for a sum, such as "Grand total"."""
    return bool(re.fullmatch(rf"(?i){_SUM_NAME}\s*(?:\(.*\))?\W*", cell))


def names_summary(cell: str) -> bool:
    """Whether a cell is a word for a sum or a statistic, such as "Total" or "Mean (SD)"."""
    named = re.fullmatch(rf"(?i)(?:{_STATISTIC_NAME})(?:imum)?\s*(?:\(.*\))?\W*", cell)
    return bool(named) or names_sum(cell)


def block_totals(values: Floats) -> list[int]:
    """The rows of a table (N, d) that each equal the sum of the block above them, or below."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    precision = _precision(values)
    rows = np.arange(len(values))
    for order in (rows, rows[::-1]):
        if found := _totals_below(values[order], precision):
            return sorted(order[found].tolist())
    if not 4 < len(values) <= LONGEST_BLOCK:  # two blocks and their totals take five rows or more
        return []
    # Subtotals may stand above their blocks and the grand total below them all, or the reverse.
    for grand, *rest in (rows[::-1], rows):
        found = _totals_below(values[rest], precision)
        whole = np.delete(values[rest], found, axis=0).sum(axis=0)
        if found and _sum_evidence(values[grand, None], whole[None], precision, len(rest)).any():
            return sorted([int(grand), *(int(rest[at]) for at in found)])
    return []


def are_summaries(footers: Floats, labels: list[str], data: Floats) -> bool:
    """Whether each of some rows (M, d) is the sum or another statistic of the data (N, d).

    `labels` has each row's leading text where that is unlike the rows above, and else "".
    Only a labelled row can be a statistic other than the sum.
    """
    precision, total = _precision(data), 0.0
    with warnings.catch_warnings(action="ignore"):  # an empty column has no statistics
        sums = np.nansum(data, axis=0, keepdims=True)
        for row, label in zip(footers, labels, strict=True):
            as_sum = float(_sum_evidence(np.nan_to_num(row)[None], sums, precision, len(data))[0])
            evidence = as_sum if as_sum > 0 else _statistic_evidence(row, data, label)
            if evidence is None:
                return False
            total += evidence + (_LABEL_EVIDENCE if label and evidence > 0 else 0)
            total += _ENOUGH_EVIDENCE if names_summary(label) else 0
    return total >= _ENOUGH_EVIDENCE


def _precision(values: Floats) -> Floats:
    """The last decimal place (d,) of each column, such as 0.01, judged from the first 200 rows.

    A column with more than six decimals counts as unrounded, and gets 1e-9.
    """
    sample, precision = (
        np.nan_to_num(values[:200], posinf=0, neginf=0),
        np.full(values.shape[1], 1e-9),
    )
    for decimals in range(6, -1, -1):
        rounded = np.isclose(sample, sample.round(decimals), rtol=1e-12, atol=0).all(axis=0)
        precision[rounded] = 10.0**-decimals
    return precision


def _sum_evidence(rows: Floats, sums: Floats, precision: Floats, n: int | Floats) -> Floats:
    """The evidence (M,) that each row (M, d) equals its sum of `n` rows. Zero if it does not.

    Whole numbers must agree to 0.1%, and fractions to within their rounding. A column such as a
    rate need not add up, so most of the nonzero columns are enough, or half if they match well.
    """
    sizes = np.abs(rows)
    # The total's own rounding, and 2.6 standard deviations of the sum of n rounding errors.
    rounding = precision * (0.5 + 0.75 * np.sqrt(n)) + 1e-9 * sizes
    tolerance = np.where(precision == 1, 1e-3 * sizes, rounding)
    equal = (sizes > 0) & (np.abs(rows - sums) <= tolerance)
    odds = np.maximum(sizes / np.maximum(2 * tolerance, precision), 1.1)  # any match counts a bit
    evidence = (np.log10(odds).clip(max=_MOST_COLUMN_EVIDENCE) * equal).sum(axis=1)
    majority = 2 * equal.sum(axis=1) - (sizes > 0).sum(axis=1)
    accepted = (majority > 0) | ((majority == 0) & (evidence > _ENOUGH_EVIDENCE / 2))
    return np.where(accepted, evidence, 0)


def _totals_below(values: Floats, precision: Floats) -> list[int]:
    """The rows that are the sum of the block above them, or of the last several blocks."""
    totals: dict[int, float] = {}  # with the evidence for each
    block_sums: list[Floats] = []
    start = 0
    while start < len(values) and (found := _next_total(values[start:], precision, bool(totals))):
        row, evidence = start + found[0], found[1]
        totals[row] = evidence
        block_sums.append(values[start:row].sum(axis=0))
        # The sums of the last 2, 3, … blocks, up to 200 so that the time stays linear.
        start, grand_sums = row + 1, np.cumsum(block_sums[::-1][:200], axis=0)[1:]
        while start < len(values) and len(grand_sums):
            if not (grand := _sum_evidence(values[start, None], grand_sums, precision, row)).any():
                break
            totals[start], start = grand.max(), start + 1
    # Totals that divide up the whole table support each other. Otherwise each is judged alone.
    if start == len(values) and len(totals) > 1 and sum(totals.values()) >= _ENOUGH_EVIDENCE:
        return list(totals)
    return [row for row, evidence in totals.items() if evidence >= _ENOUGH_EVIDENCE]


def _next_total(values: Floats, precision: Floats, may_be_single: bool) -> tuple[int, float] | None:
    """The first row that is the sum of all those before it, and the evidence for that."""
    for length in (64, 1024, LONGEST_BLOCK):  # most blocks are short, so try those first
        block = values[:length]
        counts = np.arange(1.0, len(block))[:, None]
        evidence = _sum_evidence(block[1:], np.cumsum(block, axis=0)[:-1], precision, counts)
        # The total of one row equals it, but so does a duplicate, so that counts for little.
        evidence[:1] = np.minimum(evidence[:1], 0.1 * may_be_single)
        if len(rows := np.flatnonzero(evidence)):
            # Sums of signed values go up and down, so each row is another chance of a match.
            tries = np.log10(rows[0] + 1) * (block[: rows[0] + 1].min() < 0)
            return int(rows[0]) + 1, float(evidence[rows[0]] - tries)
        # Once most columns' sums have passed all their values, no later row can equal them.
        largest = np.abs(values[:LONGEST_BLOCK]).max(axis=0)
        if length >= len(values) or np.mean(np.abs(block.sum(axis=0)) > largest) > 0.5:
            break
    return None


def _statistic_evidence(row: Floats, data: Floats, label: str) -> float | None:
    """The evidence that a labelled row (d,) is a statistic of the data (N, d), or None if not.

    A mean or a standard deviation may be off by 2% of the spread. Other statistics must agree to
    the digits written, and give no evidence, since a row of data may equal them too.
    """
    if not label:
        return None
    stated = np.isfinite(row)
    row, data = row[stated], data[:, stated]
    rounding = 0.51 * _precision(row[None])  # half of the last place, and room for float error
    spreads = np.nanstd(data, axis=0, ddof=1)
    if extreme := {"min": np.nanmin, "max": np.nanmax}.get(label[:3].lower()):  # Max may be a name
        return 0.0 if np.all(np.abs(row - extreme(data, axis=0)) <= rounding) else None
    for statistic in (np.nanmean(data, axis=0), spreads, np.nanstd(data, axis=0)):
        if np.all(np.abs(row - statistic) <= np.maximum(rounding, 0.02 * spreads)):
            evidence = np.log10(spreads / np.maximum(np.abs(row - statistic), rounding))
            # Weak matches are dropped: many a real rating is within rounding of the mean.
            return float(evidence[evidence > 1].clip(max=3).sum())  # capped, as for sums
    others = [*np.nanquantile(data, np.linspace(0, 1, 5), axis=0), np.isfinite(data).sum(axis=0)]
    return 0.0 if any(np.all(np.abs(row - other) <= rounding) for other in others) else None
