"""Finds columns that other columns determine, such as a total or the same length in inches."""

import numpy as np

from gmmstudio.arrays import Floats

# Bounds on the eigenvalue of the correlation matrix below which a direction has no spread.
_EXACT = 1e-11  # above float64's error, for columns that are not rounded
_NEARLY = 1e-4  # so that coarse rounding cannot make a strong correlation pass for a formula
_SPARE_ROWS = 5  # beyond d, since about d rows lie in or near a plane by chance
_RELATED = 0.05  # of the greatest weight; rounding alone gives every column a little


def redundant_columns(values: Floats, floors: Floats) -> list[int]:
    """Columns of `values` (N, d) whose removal leaves no linear relation, to within rounding.

    `floors` (d,) is the variance that rounding adds to each column.
    """
    gaps = np.isnan(values).sum(axis=0)
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < values.shape[1] + _SPARE_ROWS:
        return []
    deviations = values.std(axis=0)
    kept = np.flatnonzero(deviations > 0)
    if len(kept) < 2:
        return []
    correlations = np.eye(len(deviations))
    correlations[np.ix_(kept, kept)] = np.corrcoef(values[:, kept].T)
    redundant: list[int] = []
    while True:
        variances, axes = np.linalg.eigh(correlations[np.ix_(kept, kept)])
        rounding = (floors[kept] / deviations[kept] ** 2) @ axes**2
        flat = variances < np.clip(3 * rounding, _EXACT, _NEARLY)
        if not flat.any():
            return sorted(redundant)
        # Of the columns in the relations, the least complete goes, and then the one that weighs
        # most in them, so that the order of columns does not decide. Among equals it is the last.
        weights = (axes[:, flat] ** 2).sum(axis=1)
        related = weights > _RELATED * weights.max()
        weights[~related | (gaps[kept] < gaps[kept][related].max())] = 0
        index = np.flatnonzero(weights > weights.max() * (1 - 1e-3))[-1]
        redundant.append(int(kept[index]))
        kept = np.delete(kept, index)
