"""Varied partitions of the rows, from which searches start. None depends on the columns' units."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.data.outliers import isolated_rows, sparse_rows, without
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.starts import start_from_labels
from gmmstudio.engine.kmeans.lloyd import kmeans_end, kmeans_plus_plus, nearest_centres
from gmmstudio.engine.kmeans.restarts import best_kmeans
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.monitor import Monitor

_MOST_COLUMNS_TO_WHITEN = 100  # with more, whitening drowns the clusters in noise
_LUMPY = 0.2  # the share of rows on one value from which K-means tends to split by that value


@dataclass(frozen=True, eq=False)
class Partition:
    space: Space
    labels: Integers
    centres: Floats  # (K, d), in the rows' own units

    @cached_property
    def signature(self) -> tuple[Rows, bytes]:
        """Equal for partitions that differ only in how they number their groups."""
        firsts = np.full(len(self.centres), len(self.labels))
        firsts[self.labels[::-1]] = np.arange(len(self.labels))[::-1]
        return self.space.core, firsts.argsort().argsort().astype(np.int16)[self.labels].tobytes()

    def start(self, problem: Problem) -> Mixture:
        on_core = replace(problem, rows=self.space.core, whole=problem.whole or problem)
        return start_from_labels(on_core, self.labels, len(self.centres), self.centres)


@dataclass(frozen=True, eq=False)
class Space:
    """The rows, in coordinates where K-means' distances make sense."""

    core: Rows  # in their own units; those that are left to the noise have no weight
    rows: Rows
    back: Floats  # (d, d), which with the core's means leads back to its units
    tilted: bool = False

    def seeded(self, k: int, rng: np.random.Generator) -> Partition:
        return self._partition(kmeans_plus_plus(self.rows, k, rng, greedy=False))

    def settled(self, k: int, rng: np.random.Generator, monitor: Monitor) -> Partition:
        centres = kmeans_plus_plus(self.rows, k, rng)
        return self._partition(kmeans_end(self.rows, centres, 1e-4, 50, monitor).centres)

    def best(self, k: int, rng: np.random.Generator, monitor: Monitor) -> Partition:
        _, end = best_kmeans(self.rows, k, rng, restarts=3, swaps=3, monitor=monitor)
        return self._partition(end.centres)

    def _partition(self, centres: Floats) -> Partition:
        labels = nearest_centres(self.rows, centres)
        return Partition(self, labels, centres @ self.back + self.core.means)


def spaces_for(problem: Problem) -> list[Space]:
    """One space for each way in which these rows could mislead K-means."""
    rows = problem.rows
    core = without(rows, isolated_rows(rows)) if problem.noise else rows
    spaces = [_standardised(core)]
    if 1 < rows.d <= min(_MOST_COLUMNS_TO_WHITEN, rows.n / 2):
        spaces.append(_whitened(spaces[0]))
    lumpy = rows.mode_shares > _LUMPY
    if lumpy.any() and not lumpy.all():
        spaces.append(_standardised(core, muted=lumpy))
    if problem.noise and len(sparse := sparse_rows(spaces[0].rows)):
        spaces.append(_standardised(without(core, sparse)))
    return spaces


def _standardised(core: Rows, muted: Flags | None = None) -> Space:
    scores = (core.values - core.means) / core.scales
    if muted is not None:
        scores[:, muted] = 0
    return Space(core, Rows(scores, core.weights), np.diag(core.scales))


def _whitened(standardised: Space) -> Space:
    """Undoes a stretch that all the clusters share, and that K-means would cut across."""
    core, scores = standardised.core, np.nan_to_num(standardised.rows.values)
    # einsum, since the rounding of a matrix product depends on the number of threads.
    weighted = scores.T * (core.weights_of() / core.total_weight)
    variances, axes = np.linalg.eigh(np.einsum("in,nj->ij", weighted, scores))
    spreads = np.sqrt(np.maximum(variances, 1e-6))
    white = Rows(np.einsum("ni,ij->nj", scores, axes / spreads), core.weights)
    return Space(core, white, (axes * spreads).T * core.scales, tilted=True)
