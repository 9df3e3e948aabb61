"""Bootstrap standard errors and 95% intervals of the clusters, in the file's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from gmmstudio.analysis.fit.moments import SortedColumn, memberships
from gmmstudio.analysis.fit.run import Run
from gmmstudio.arrays import Floats
from gmmstudio.engine.clusters.cut_offs import CutOff, moved_cut_off
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.inference.bootstrap import Refits, bootstrap
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.transform import Transform
from gmmstudio.engine.monitor import Monitor
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import RESAMPLES

_QUICK_WORK = (
    1_000_000  # multiply-adds in an iteration, up to which resampling takes a second or two
)


class Sampling(NamedTuple):
    """How some estimates vary from one resample to the next. Each array has their shape."""

    errors: Floats  # standard errors
    low: Floats  # the 2.5th percentile
    high: Floats  # the 97.5th

    @classmethod
    def of(cls, resampled: Floats) -> Sampling:
        """From the estimates (B, …) in each resample."""
        low, high = np.quantile(resampled, [0.025, 0.975], axis=0, method="weibull")
        return cls(resampled.std(axis=0, ddof=1), low, high)

    def of_column(self, j: int) -> Sampling:
        """Of estimates (C, D), those (C,) in one column."""
        return Sampling(*(each[:, j] for each in self))

    @property
    def intervals(self) -> Floats:
        """(…, 2): low and high."""
        return np.stack([self.low, self.high], axis=-1)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """What the bootstrap says of C clusters, largest first. K and the joins are taken as given."""

    resamples: int
    weights: Sampling  # (C,)
    means: Sampling  # (C, D), with the probabilities of any levels
    cut_offs: Sampling  # (M,)
    medians: dict[int, Sampling]  # (C,) for each column that they were asked for


def is_quick(run: Run) -> bool:
    """Whether the usual bootstrap is quick enough to do without being asked."""
    problem, k = run.fit.problem, run.fit.start.k
    work = problem.iteration_work(k)
    return problem.rows.d == 1 or work <= _QUICK_WORK


def uncertainty_of(
    run: Run,
    mixture: Mixture,
    grouping: Grouping,
    cuts: Sequence[CutOff],
    medians: Sequence[int],
    monitor: Monitor,
) -> Uncertainty:
    """Bootstrap a run's mixture and its cut-offs, which are in the units of the fit."""
    settings, transform = run.settings, run.dataset.transform
    members = np.equal.outer(grouping.clusters, range(grouping.n_clusters)).astype(float)
    low, high = run.dataset.rows.box[:, 0]
    edges = np.array([low, *(cut.value for cut in cuts), high])
    by_rows = _ByRows(transform, grouping, medians)

    def statistic(refits: Refits) -> Floats:
        """(B, P): the weights, means and medians, and the parameters that give any cut-offs."""
        weights = refits.weights @ members
        means = members.T @ (refits.weights[:, :, None] * refits.means) / weights[:, :, None]
        means = by_rows(refits, means * transform.scales + transform.shifts)
        one_column = refits.weights, refits.means[:, :, 0], refits.variances.sum(axis=2)
        return np.hstack([weights, means.reshape(len(weights), -1), *one_column * bool(cuts)])

    count, counted = settings.bootstrap or RESAMPLES, run.dataset.has_counts
    found = bootstrap(run.fit.problem, mixture, statistic, count, settings.seed, counted, monitor)
    if len(found) < 2:
        raise InputError("No resample could be fitted; use fewer clusters or a simpler family.")
    c, d = grouping.n_clusters, mixture.d
    weights, centres, parameters = np.split(found, [c, c + c * (d + len(medians))], axis=1)
    cut_offs, (shares, means, variances) = (
        np.empty((len(found), len(cuts))),
        np.split(parameters, 3, 1),
    )
    for i, cut in enumerate(cuts):
        own = shares, means, np.sqrt(variances), mixture.dof, edges[[i, i + 2]]
        cut_offs[:, i : i + 1] = transform.to_file(moved_cut_off(cut, grouping, *own)[:, None])
    centres = centres.reshape(len(found), c, -1)
    return Uncertainty(
        len(found),
        Sampling.of(weights),
        Sampling.of(centres[:, :, :d]),
        Sampling.of(cut_offs),
        {j: Sampling.of(centres[:, :, d + i]) for i, j in enumerate(medians)},
    )


class _ByRows:
    """What only a resample's rows can give: medians, and means through a function such as a log."""

    def __init__(self, transform: Transform, grouping: Grouping, medians: Sequence[int]) -> None:
        self._transform, self._grouping, self._medians = transform, grouping, medians
        self._columns = cache(self._in_file)

    def _in_file(self, rows: Rows) -> tuple[Floats, Floats, list[SortedColumn]]:
        values = self._transform.to_file(rows.values)
        ordered = [SortedColumn(values[:, j]) for j in self._medians]
        return np.nan_to_num(values), 1.0 - np.isnan(values), ordered

    def __call__(self, refits: Refits, means: Floats) -> Floats:
        """(B, C, D + medians), given the model's own means (B, C, D)."""
        if not (self._transform.functions or self._medians):
            return means
        values, seen, ordered = self._columns(refits.rows)
        medians = np.empty((*means.shape[:2], len(ordered)))
        for b, counts in enumerate(refits.row_weights):
            weights = memberships(refits.mixture(b), self._grouping, refits.rows, counts)
            if self._transform.functions:
                means[b] = weights @ values / (weights @ seen + np.finfo(float).tiny)
            for i, column in enumerate(ordered):
                medians[b, :, i] = column.quantiles(weights, [0.5])[:, 0]
        return np.concatenate([means, medians], axis=2)
