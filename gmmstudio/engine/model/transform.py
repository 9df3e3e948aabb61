"""The change between a file's units and those of its fit, with its Jacobian."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.covariances import rescaled
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.model.mixture import Mixture


@dataclass(frozen=True, eq=False)
class Transform:
    """Takes each column from the file's units to the fit's: a function, a shift, then a scale.

    After the functions alone, values are in "transformed" units. Most columns have no function.
    """

    scales: Floats  # (d,)
    shifts: Floats  # (d,)
    functions: frozendict[int, Function] = frozendict()  # by column, for those that have one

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

    def with_indicators(self, count: int) -> Transform:
        """For so many more columns, which stay as they are."""
        scales = np.append(self.scales, np.ones(count))
        return replace(self, scales=scales, shifts=np.append(self.shifts, np.zeros(count)))

    def first(self, d: int) -> Transform:
        """For the first d columns alone."""
        return replace(self, scales=self.scales[:d], shifts=self.shifts[:d])

    def applied(self, values: Floats) -> Floats:
        """Points (…, d) from the file's units to transformed ones."""
        return self._by_column(values, Function.__call__)

    def undone(self, values: Floats) -> Floats:
        """Points (…, d) from transformed units to the file's."""
        return self._by_column(values, Function.inverse)

    def _by_column(self, values: Floats, method: Callable[[Function, Floats], Floats]) -> Floats:
        values = values.copy(order="K") if self.functions else values
        for j, function in self.functions.items():
            values[..., j] = method(function, values[..., j])
        return values

    def to_fit(self, values: Floats) -> Floats:
        """Points (…, d) from the file's units."""
        scaled = self.applied(values) - self.shifts
        scaled /= self.scales
        return scaled

    def to_file(self, values: Floats) -> Floats:
        """Points (…, d) from the units of the fit."""
        return self.undone(values * self.scales + self.shifts)

    def unscaled(self, mixture: Mixture) -> Mixture:
        """A mixture from the units of the fit to transformed ones."""
        return replace(
            mixture,
            means=mixture.means * self.scales + self.shifts,
            spreads=rescaled(mixture.spreads, self.scales),
            box=None if mixture.box is None else mixture.box * self.scales + self.shifts,
        )

    def scaled(self, mixture: Mixture) -> Mixture:
        """A mixture from transformed units to those of the fit."""
        return Transform(1 / self.scales, -self.shifts / self.scales).unscaled(mixture)

    def log_jacobians(self, rows: Rows) -> Floats:
        """(N,): what each fitted row's log density loses in the file's units."""
        logs = np.log(self.scales)
        losses = np.broadcast_to(logs.sum(), rows.n)
        if rows.has_missing:
            losses = np.concatenate([~np.isnan(rows.values[each]) @ logs for each in rows.blocks()])
        for j, function in self.functions.items():
            transformed = rows.values[:, j] * self.scales[j] + self.shifts[j]
            losses = losses - np.nan_to_num(function.log_slope_at(transformed))
        return losses

    def names(self, columns: Sequence[str]) -> dict[str, str]:
        """Each column that has a function, with its name as `--transform` takes it."""
        return {columns[j]: str(function) for j, function in self.functions.items()}
