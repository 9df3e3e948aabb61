"""The change of units between a file and its fit."""

from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Scaling:
    """file's value = fitted value × scale + shift."""

    scales: Floats  # (d,)
    shifts: Floats  # (d,)

    @classmethod
    def identity(cls, d: int) -> Scaling:
        return cls(np.ones(d), np.zeros(d))

    @classmethod
    def standardising(cls, values: Floats, weights: Floats | None, outliers: Integers) -> Scaling:
        """Divide each column of (N, d) by its standard deviation over all the rows, as z-scores do.

        The shift is the mean without the outliers. No distance depends on it, and a shift that
        followed a huge value would cost the other rows their digits.
        """
        scales, shifts = np.empty((2, values.shape[1]))
        for j, column in enumerate(values.T):
            seen = ~np.isnan(column)
            present = column if seen.all() else column[seen]
            shares = None if weights is None else weights[seen]
            shifts[j] = np.average(present, weights=shares)
            scales[j] = np.sqrt(np.average(np.square(present - shifts[j]), weights=shares)) or 1.0
            seen[outliers] = False
            if len(outliers) and seen.any():
                shifts[j] = column[seen].mean()
        return cls(scales, shifts)

    def to_fit(self, values: Floats) -> Floats:
        scaled = values - self.shifts
        scaled /= self.scales
        return scaled

    def to_file(self, values: Floats) -> Floats:
        return values * self.scales + self.shifts
