"""The change between a file's units and those of its fit, with its Jacobian."""

from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.mixture import Mixture


@dataclass(frozen=True, eq=False)
class Transform:
    """A value in the file is its fitted value × scale + shift, column by column."""

    scales: Floats  # (d,)
    shifts: Floats  # (d,)

    @classmethod
    def identity(cls, d: int) -> Transform:
        """For d columns that are fitted as they are."""
        return cls(np.ones(d), np.zeros(d))

    @classmethod
    def standardising(cls, rows: Rows, outliers: Integers) -> Transform:
        """Divide each column by its standard deviation over all the rows, as z-scores do.

        The shift is the mean without the outliers. No distance depends on it, and a shift that
        followed a huge value would cost the other rows their digits.
        """
        scales, shifts = np.empty((2, rows.d))
        for j, column in enumerate(rows.values.T):
            seen = ~np.isnan(column)
            present = column if seen.all() else column[seen]
            shares = None if rows.weights is None else rows.weights[seen]
            shifts[j] = np.average(present, weights=shares)
            scales[j] = np.sqrt(np.average(np.square(present - shifts[j]), weights=shares)) or 1.0
            seen[outliers] = False
            if len(outliers) and seen.any():
                shifts[j] = column[seen].mean()
        return cls(scales, shifts)

    def to_fit(self, values: Floats) -> Floats:
        """Points (…, d) from the file's units."""
        scaled = values - self.shifts
        scaled /= self.scales
        return scaled

    def to_file(self, values: Floats) -> Floats:
        """Points (…, d) from the units of the fit."""
        return values * self.scales + self.shifts

    def mixture_to_file(self, mixture: Mixture) -> Mixture:
        """The same distribution, in the file's units."""
        return replace(
            mixture,
            means=self.to_file(mixture.means),
            covariances=mixture.covariances * np.outer(self.scales, self.scales),
            box=None if mixture.box is None else self.to_file(mixture.box),
        )

    def mixture_to_fit(self, mixture: Mixture) -> Mixture:
        """The same distribution, in the units of the fit."""
        return Transform(1 / self.scales, -self.shifts / self.scales).mixture_to_file(mixture)

    def log_jacobians(self, rows: Rows) -> Floats:
        """(N,): what each fitted row's log density loses in the file's units."""
        logs = np.log(self.scales)
        if rows.has_missing:
            return np.concatenate([~np.isnan(rows.values[each]) @ logs for each in rows.blocks()])
        return np.broadcast_to(logs.sum(), rows.n)
