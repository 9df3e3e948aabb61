"""The lines of a profile: each column's mean, median or share in each cluster, and its rank."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gmmstudio.analysis.fit.moments import SortedColumn
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.uncertainty import Sampling, Uncertainty
from gmmstudio.arrays import Floats
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.monitor import SILENT, Monitor

SEPARATION = "the share of a column's variance that lies between the clusters (η²)"
# A mean misleads where it lies this many standard deviations from the median, as it does for an
# exponential (0.31). Chance alone puts it up to about 1.5/√n away, which is allowed on top.
_SKEWED, _BY_CHANCE = 0.2, 1.5
_TINY = np.finfo(float).tiny


class Measure(StrEnum):
    """What describes a cluster in one column."""

    MEAN = "mean"
    MEDIAN = "median"  # of a skewed column
    SHARE = "share"  # of the rows that have a level, or a 1 in a column of 0 and 1


@dataclass(frozen=True, eq=False)
class ProfileLine:
    """One measurement, or one level of a categorical column, in the file's own units."""

    name: str
    feature: int  # its index among the dataset's features
    measure: Measure
    centres: Floats  # (C,)
    spreads: Floats  # (C,) standard deviations or, for medians, (C, 2) quartiles
    separation: float  # of its whole column, from 0 to 1
    function: Function  # after which all the rows have this mean and standard deviation:
    origin: float
    unit: float

    def standardised(self, values: Floats) -> Floats:
        """In standard deviations from the overall mean, on the scale that was fitted."""
        return (self.function(values) - self.origin) / self.unit

    def sampling(self, uncertainty: Uncertainty) -> Sampling:
        """How the centres (C,) vary between resamples."""
        if self.measure is Measure.MEDIAN:
            return uncertainty.medians[self.feature]
        return uncertainty.means.of_column(self.feature)


def skewed_columns(result: Result) -> tuple[int, ...]:
    """The measurements that were transformed, or are skewed within a cluster."""
    dataset, sample = result.dataset, result.run.fit.problem.sample
    weights = result.memberships(sample)
    seen = ~np.isnan(sample.values)
    values, sizes = np.nan_to_num(sample.values), weights @ seen + _TINY  # (C, d)
    means = weights @ values / sizes
    squares = [
        own @ (seen * (values - mean) ** 2) for own, mean in zip(weights, means, strict=True)
    ]
    counts = sizes * sample.n / sample.total_weight + _TINY
    allowed = np.sqrt(squares / sizes) * (_SKEWED + _BY_CHANCE / np.sqrt(counts))

    def is_skewed(j: int) -> bool:
        medians = SortedColumn(sample.values[:, j]).quantiles(weights, [0.5])[:, 0]
        excess = (np.abs(medians - means[:, j]) - allowed[:, j]).max()
        # Rounding moves a median by up to half a step.
        return bool(excess > 0 and excess > np.diff(sample.levels[j][0]).min() / 2)

    functions, continuous = dataset.transform.functions, sample.continuous
    return tuple(
        j for j in range(sample.n_measured) if j in functions or (continuous[j] and is_skewed(j))
    )


def profile_uncertainty(result: Result, monitor: Monitor = SILENT) -> Uncertainty:
    """The bootstrap, with every median that the profile shows."""
    return result.uncertainty(monitor, skewed_columns(result))


def profile_lines(result: Result) -> tuple[ProfileLine, ...]:
    """A line for each measurement and level, with the columns that best part the clusters first.

    A column with two levels has a line for the second alone.
    """
    dataset, (means, variances) = result.dataset, _moments(result)
    shares = result.model.mixture.weights / result.model.mixture.weights.sum()
    origins = shares @ means
    between = shares @ (means - origins) ** 2
    totals = between + shares @ variances + _TINY
    skewed, features = skewed_columns(result), dataset.features
    weights = result.memberships(dataset.rows) if skewed else np.zeros(0)

    def line(j: int, separation: float) -> ProfileLine:
        centres, spreads, measure = means[:, j], np.sqrt(variances[:, j]), Measure.MEAN
        function, transform = dataset.transform.functions.get(j, Function()), dataset.transform
        if j in skewed:
            found = SortedColumn(dataset.rows.values[:, j]).quantiles(weights, [0.5, 0.25, 0.75])
            found = function.inverse(found * transform.scales[j] + transform.shifts[j])
            centres, spreads, measure = found[:, 0], found[:, 1:], Measure.MEDIAN
        elif j >= len(dataset.columns) or _is_flag(result, j):
            measure = Measure.SHARE
        unit = float(np.sqrt(totals[j]))
        name = features[j]
        return ProfileLine(
            name, j, measure, centres, spreads, separation, function, origins[j], unit
        )

    lines = [
        line(j, float(between[own].sum() / totals[own].sum()))
        for own in _features_by_column(result)
        for j in (own[1:] if len(own) == 2 else own)
    ]
    return tuple(sorted(lines, key=lambda each: -round(each.separation, 9)))


def _features_by_column(result: Result) -> Iterator[list[int]]:
    first = 0
    for size in (*[1] * len(result.dataset.columns), *result.dataset.rows.categories):
        yield [*range(first, first := first + size)]


def _is_flag(result: Result, j: int) -> bool:
    transform, levels = result.dataset.transform, result.dataset.rows.levels[j][0]
    return len(levels) == 2 and np.allclose(
        levels * transform.scales[j] + transform.shifts[j], [0, 1]
    )


def _moments(result: Result) -> tuple[Floats, Floats]:
    """(C, D) each: the clusters' means and variances, in transformed units."""
    model, problem = result.model, result.run.fit.problem
    fitted = model.grouping.pooled(model.components.as_gaussians)
    means, variances, d = (
        model.mixture.means.copy(),
        model.mixture.variances.copy(),
        len(model.columns),
    )
    if problem.rests_on_floors(result.end.em.mixture):  # a floor would overstate the spreads
        variances = result.observed.variances.copy()
    transformed = list(model.transform.functions)
    means[:, transformed] = fitted.means[:, transformed]
    variances[:, transformed] = fitted.variances[:, transformed]
    variances[:, d:] = means[:, d:] * (1 - means[:, d:])
    return means, np.maximum(variances, 0)
