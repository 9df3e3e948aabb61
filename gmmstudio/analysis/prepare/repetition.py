"""Notices about values and rows that repeat too often to be chance."""

import numpy as np

from gmmstudio.analysis.notices import Notice, read_as_missing
from gmmstudio.analysis.prepare.measurements import Measurement
from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.table import Table
from gmmstudio.engine.data.rows import Rows
from gmmstudio.words import listed, quoted

_EXCESS_REPEATS = 0.2  # of the rows, beyond chance; a few duplicates hardly change a criterion
_COPIES = 0.8  # of the pairs that are equal in all columns but one, the share equal in that too
_MOST_TRIED = 8  # columns to leave out in turn; enough for a median, and each costs a sort
_SPIKE_SHARE = 0.03  # of the rows; a rarer value is unlikely to attract a component
_PILE_SHARE = 0.01  # likewise at either end of a column, where values are clipped at a limit
_SPIKE_HEIGHT = 5  # times the count of the next commonest value, which an ordinary mode is not
_CONTINUOUS_LEVELS = 20  # with fewer distinct values, as in ratings, one may well dominate


def repeated_values(table: Table, rows: Rows, columns: list[Measurement]) -> list[Notice]:
    """Name the values that are far commoner than any other in their column, as zero often is."""
    spikes = {
        (column.name, value): share
        for column, (levels, counts) in zip(columns, rows.levels, strict=True)
        for value, share in _spikes(levels, counts).items()
        if value not in table.column(column.name).doubtful_codes
    }
    found = [
        f"{quoted(name)} is {x:.6g} in {share:.0%} of the rows"
        for (name, x), share in spikes.items()
    ]
    text = (
        f"{listed(found)}. Such a pile is fitted as it is, and may be a limit of the measurement. "
        "Read it as missing if it means “no value”."
    )
    return [Notice(text, read_as_missing(tuple(spikes)))] if spikes else []


def _spikes(levels: Floats, counts: Integers) -> dict[float, float]:
    """Of a column's commonest value and its two ends, those that stand out, with their shares."""
    if len(levels) < _CONTINUOUS_LEVELS:
        return {}
    least = {int(counts.argmax()): _SPIKE_SHARE, 0: _PILE_SHARE, len(levels) - 1: _PILE_SHARE}
    usual, shares = np.delete(counts, list(least)).max(), counts / counts.sum()
    return {
        float(levels[i]): float(shares[i])
        for i in sorted(least)
        if shares[i] >= least[i] and counts[i] >= _SPIKE_HEIGHT * usual
    }


def repeated_rows(rows: Rows) -> list[Notice]:
    """Warn when whole rows repeat far more often than coarse values alone would explain.

    Where rows are equal by chance, many more are equal in all columns but one. Copies are not so.
    """
    values = np.nan_to_num(rows.values[rows.sample_indices])
    factors = np.random.default_rng(0).uniform(1, 2, rows.d)

    def repeats(columns: Floats) -> tuple[float, float]:
        """The share of rows that repeat an earlier one, and the number of equal pairs."""
        keys = np.einsum("nj,j->n", columns, factors[: columns.shape[1]])
        counts = np.unique_counts(keys).counts
        return 1 - len(counts) / len(keys), float(counts @ (counts - 1))

    share, pairs = repeats(values)
    if share < _EXCESS_REPEATS or rows.d == 1:
        return []
    nearly = [repeats(np.delete(values, j, axis=1))[1] for j in range(min(rows.d, _MOST_TRIED))]
    by_chance = repeats(np.random.default_rng(0).permuted(values, axis=0))[0]
    if share - by_chance < _EXCESS_REPEATS or pairs < _COPIES * np.median(nearly) * (rows.d > 2):
        return []
    text = f"About {share:.0%} of the rows are exact duplicates of others."
    return [Notice(f"{text} Each counts as new evidence, so an automatic K may be too high.")]
