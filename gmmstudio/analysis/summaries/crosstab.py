"""Clusters counted against other groupings of the same rows."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.table import Column
from gmmstudio.engine.agreement import best_matching, contingency
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.options.table_options import Role

_MOST_GROUPS = 24  # rows that a table can show legibly; rarer groups are pooled
_STRENGTHS = ((0.5, "strong"), (0.3, "moderate"), (0.1, "weak"), (0.0, "very weak"))  # Cohen (1988)
_SIGNIFICANT = 0.05  # the conventional level for a p-value


@dataclass(frozen=True, eq=False)
class Crosstab:
    """A row for each group and a column for each cluster, then one for noise if it has rows."""

    names: tuple[str, ...]  # of the groups
    groups: Integers  # (N,) -1 for a row that is in none, and so is not counted
    clusters: Integers  # (N,) -1 for noise
    counts: Floats
    k: int

    @classmethod
    def of(cls, groups: Integers, names: tuple[str, ...], clusters: Integers, k: int) -> Crosstab:
        """Count rows by their group (N,) and their cluster (N,), of which there are K."""
        counts = contingency(groups.astype(np.intp) + 1, clusters + 1, (len(names) + 1, k + 1))
        counts = np.roll(counts[1:], -1, axis=1)
        return cls(names, groups, clusters, counts if counts[:, k].any() else counts[:, :k], k)

    def rows_in(self, group: int, cluster: int) -> Flags:
        """(N,): the rows that one entry counts. Cluster K is the noise."""
        wanted = cluster if cluster < self.k else -1
        return np.asarray((self.groups == group) & (self.clusters == wanted))

    def diagonal_order(self) -> Integers:
        """The groups, each at the place of the cluster that it matches, then the unmatched."""
        matched = best_matching(self.counts[:, : self.k].T)[1]
        return np.concatenate([matched, np.setdiff1d(np.arange(len(self.names)), matched)])


@dataclass(frozen=True, eq=False)
class Link:
    """How the clusters relate to a column that the fit never saw."""

    column: str
    table: Crosstab
    strength: float  # Cramér's V
    p: float  # of Pearson's chi-squared test of independence

    @classmethod
    def of(cls, column: str, table: Crosstab) -> Link:
        """Measure the link that a table of counts shows."""
        return cls(column, table, *association(table.counts))

    @property
    def verdict(self) -> str:
        """The strength in a word. A link that chance would explain is none, however strong."""
        if self.p > _SIGNIFICANT:
            return "no clear"
        return next(word for least, word in _STRENGTHS if self.strength >= least)


def links_of(result: Result, monitor: Monitor = SILENT) -> tuple[Link, ...]:
    """The clusters' link with each unfitted column that groups the rows, strongest first."""
    dataset, links = result.dataset, []
    seen = {*dataset.fitted, dataset.settings.known}
    for column in dataset.table.columns:
        monitor.check()
        if column.name in seen or (column.name, Role.IGNORED) in dataset.settings.roles:
            continue
        if grouped := _grouped(dataset, column):
            table = Crosstab.of(*grouped, result.scores.labels, result.model.mixture.k)
            links.append(Link.of(column.name, table))
    return tuple(sorted(links, key=lambda link: -link.strength))


def association(counts: Floats) -> tuple[float, float]:
    """Cramér's V of a table of counts, and the p-value of the chi-squared test.

    V has Bergsma's correction, without which many small groups would pass for a link.
    """
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    n, degrees = counts.sum(), np.array(counts.shape) - 1
    if degrees.min() < 1:
        return 0.0, 1.0
    phi_squared = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
    greatest = (degrees - degrees**2 / (n - 1)).min()
    excess = max(phi_squared - degrees.prod() / (n - 1), 0)
    strength = float(min(np.sqrt(excess / greatest), 1)) if greatest > 0 else 0.0
    return strength, float(chdtrc(degrees.prod(), max(n * phi_squared, 0)))


def _grouped(dataset: Dataset, column: Column) -> tuple[Integers, tuple[str, ...]] | None:
    sample_indices = dataset.usable.table_rows(dataset.rows.sample_indices)
    distinct = dataset.table.cells[column.name].gather(sample_indices).n_unique()
    missing = column.codes_under(dataset.settings)
    is_label = column.name == dataset.settings.label
    if column.role is Role.IDENTIFIER and distinct > len(sample_indices) / 2:
        return None
    if column.numbers is not None and distinct > _MOST_GROUPS / 2 and not is_label:
        numbers = dataset.usable.take(column.numbers)
        values = np.where(np.isin(numbers, missing), np.nan, numbers)
        return _by_quartile(values, values[dataset.rows.sample_indices])
    if distinct > max(len(sample_indices) / 2, _MOST_GROUPS):
        return None
    codes, names = dataset.table.classes(column.name, missing)
    return _commonest(dataset.usable.take(codes), names)


def _by_quartile(values: Floats, sample: Floats) -> tuple[Integers, tuple[str, ...]] | None:
    sample = sample[np.isfinite(sample)]
    if not len(sample):
        return None
    cuts = np.unique(np.quantile(sample, [0.25, 0.5, 0.75], method="lower"))
    groups = np.where(np.isnan(values), -1, np.searchsorted(cuts, values)).astype(np.int8)
    return groups, (*(f"up to {cut:.6g}" for cut in cuts), f"over {cuts[-1]:.6g}")


def _commonest(codes: Integers, names: tuple[str, ...]) -> tuple[Integers, tuple[str, ...]] | None:
    sizes = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    present = np.count_nonzero(sizes)
    if present < 2:
        return None
    kept = np.sort(np.argsort(-sizes, kind="stable")[: min(present, _MOST_GROUPS)])
    groups = np.full(len(names) + 1, len(kept), np.int8)
    groups[kept], groups[-1] = np.arange(len(kept)), -1
    return groups[codes], (*(names[i] for i in kept), *["(others)"] * int(present > len(kept)))
