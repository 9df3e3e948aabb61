"""Notices about values and rows that repeat too often to be chance."""

import numpy as np

from gmmstudio.analysis.measurements import Measurement
from gmmstudio.analysis.notices import Notice
from gmmstudio.arrays import Floats
from gmmstudio.engine.rows import Rows
from gmmstudio.words import listed, quoted

_EXCESS_REPEATS = 0.2
_SPIKE_SHARE, _SPIKE_HEIGHT, _CONTINUOUS_LEVELS = 0.03, 5, 20


def repeated_values(rows: Rows, columns: list[Measurement]) -> list[Notice]:
    """Warn of a value that towers over the others in its column, as zero often does."""
    spikes = [
        f"{quoted(column.name)} is {levels[counts.argmax()]:.6g} in {share:.0%} of the rows"
        for column, (levels, counts), share in zip(
            columns, rows.levels, rows.mode_shares, strict=True
        )
        if len(levels) >= _CONTINUOUS_LEVELS and share >= _SPIKE_SHARE
        if counts.max() >= _SPIKE_HEIGHT * np.sort(counts)[-2]
    ]
    text = (
        f"{listed(spikes)}. One repeated value can attract a cluster: empty those cells if they "
        "mean “no value”, or consider leaving the column out."
    )
    return [Notice(text)] if spikes else []


def repeated_rows(rows: Rows) -> list[Notice]:
    """Warn when whole rows repeat far more often than coarse values alone would explain."""
    values = np.nan_to_num(rows.values[rows.glimpse][:, :8])

    def repeated(sample: Floats) -> float:
        return 1 - len(np.unique(sample @ np.sqrt(np.arange(2, 2 + sample.shape[1])))) / len(sample)

    share = repeated(values)
    if share - repeated(np.random.default_rng(0).permuted(values, axis=0)) < _EXCESS_REPEATS:
        return []
    return [
        Notice(
            f"About {share:.0%} of the rows are exact duplicates of others. Each counts as new "
            "evidence, so an automatic K may be too high."
        )
    ]
