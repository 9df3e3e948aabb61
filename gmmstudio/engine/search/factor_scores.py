"""The few directions in which a table of many columns varies more than noise would."""

from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.factor_analysis import leading_factors
from gmmstudio.engine.model.mixture import Mixture

# Where the factors never give way to noise, the lesser ones mostly set a few odd rows apart.
_MOST_SCORES, _ROWS_PER_SCORE = 15, 20
# Kurtosis less squared skewness is 3 for a Gaussian, 1.8 for a uniform and 1 for two points.
_UNIFORM, _CHANCE = 1.8, 3.0  # chance takes up to this, over √n, off a uniform column's
_PEAKS_SCALE = 4.0  # such a column's spread, over that of one of its peaks
_MOST_ALONE = 4  # columns that are taken as scores; each adds to the cost of the first fit


@dataclass(frozen=True, eq=False)
class FactorScores:
    """Takes rows to their coordinates along the leading factors, where noise has variance 1."""

    centre: Floats  # (D,)
    weights: Floats  # (d, r) from offsets to scores
    to_units: Floats  # (r, D) from scores to offsets, which are 0 for any indicators
    leave_only_noise: bool  # whether these factors account for every correlation

    @classmethod
    def of(cls, rows: Rows) -> FactorScores:
        """With each factor that stands clear of the noise, and any column with peaks of its own."""
        found = leading_factors(rows)
        count = found.n_clear
        if not found.leave_only_noise:
            count = min(_MOST_SCORES, rows.n // _ROWS_PER_SCORE, count)
        axes, spreads = found.axes[: max(count, 1)], np.sqrt(found.unique)
        alone = _two_peaked(rows, found.unique)
        axes = np.vstack([axes, np.equal.outer(alone, range(len(spreads)))])
        gains = np.ones((len(axes), 1))
        gains[len(axes) - len(alone) :] = _PEAKS_SCALE
        to_units = np.pad(axes * spreads / gains, [(0, 0), (0, rows.d - rows.n_measured)])
        return cls(rows.means, (axes * gains / spreads).T, to_units, found.leave_only_noise)

    def __call__(self, rows: Rows) -> Rows:
        """The scores of some rows. A missing cell counts as its column's mean."""
        offsets = rows.values[:, : rows.n_measured] - self.centre[: rows.n_measured]
        if rows.has_missing:
            np.nan_to_num(offsets, copy=False)
        return Rows(offsets @ self.weights, rows.weights, (), rows.known)


def _two_peaked(rows: Rows, unique: Floats) -> Integers:
    """The few columns that have separate peaks of their own, which no factor would show."""
    d, index = rows.n_measured, rows.sample_indices
    z = np.nan_to_num((rows.values[index, :d] - rows.means[:d]) / rows.scales[:d])
    shares, squares = rows.weights_of(index) / rows.weights_of(index).sum(), z * z
    second, third, fourth = (shares @ each for each in (squares, squares * z, squares * squares))
    second = np.maximum(second, 1e-12)
    flatness = fourth / second**2 - third**2 / second**3
    own = (flatness < _UNIFORM - _CHANCE / np.sqrt(len(z))) & (unique > rows.scales[:d] ** 2 / 2)
    if not own.any():  # `continuous` is slow with many columns
        return np.zeros(0, int)
    columns = np.flatnonzero(own & rows.continuous[:d])
    return columns[np.argsort(flatness[columns])[:_MOST_ALONE]]


@dataclass(frozen=True, eq=False)
class ScoreMixtures:
    """Mixtures fitted to the factor scores, which give starts for a fit of all the columns."""

    scores: FactorScores
    by_k: dict[int, Mixture]
    fewest: int = 1  # the groups that gaps divide there
