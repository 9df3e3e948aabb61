"""The few directions in which a table of many columns varies more than noise would."""

from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.factor_analysis import leading_factors
from gmmstudio.engine.model.mixture import Mixture

# Where the factors never give way to noise, the lesser ones mostly set a few odd rows apart.
_MOST_SCORES, _ROWS_PER_SCORE = 15, 20


@dataclass(frozen=True, eq=False)
class FactorScores:
    """Takes rows to their coordinates along the leading factors, where noise has variance 1."""

    centre: Floats  # (D,)
    weights: Floats  # (d, r) from offsets to scores
    to_units: Floats  # (r, D) from scores to offsets, which are 0 for any indicators
    leave_only_noise: bool  # whether these factors account for every correlation

    @classmethod
    def of(cls, rows: Rows) -> FactorScores:
        """With each factor that stands clear of the noise, and at least one."""
        found = leading_factors(rows)
        count = found.n_clear
        if not found.leave_only_noise:
            count = min(_MOST_SCORES, rows.n // _ROWS_PER_SCORE, count)
        axes, spreads = found.axes[: max(count, 1)], np.sqrt(found.unique)
        to_units = np.pad(axes * spreads, [(0, 0), (0, rows.d - rows.n_measured)])
        return cls(rows.means, (axes / spreads).T, to_units, found.leave_only_noise)

    def __call__(self, rows: Rows) -> Rows:
        """The scores of some rows. A missing cell counts as its column's mean."""
        offsets = rows.values[:, : rows.n_measured] - self.centre[: rows.n_measured]
        if rows.has_missing:
            np.nan_to_num(offsets, copy=False)
        return Rows(offsets @ self.weights, rows.weights, (), rows.known)


@dataclass(frozen=True, eq=False)
class ScoreMixtures:
    """Mixtures fitted to the factor scores, which give starts for a fit of all the columns."""

    scores: FactorScores
    by_k: dict[int, Mixture]
