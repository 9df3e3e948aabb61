"""Varied partitions of the rows, from which searches start. None depends on the columns' units."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.em import Problem
from gmmstudio.engine.kmeans import kmeans_end, nearest_centres, plus_plus_centres
from gmmstudio.engine.kmeans_search import best_kmeans
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.monitor import Monitor
from gmmstudio.engine.outliers import isolated_rows, without
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.starts import start_from_labels


@dataclass(frozen=True, eq=False)
class Partition:
    labels: Integers
    centres: Floats  # (K, d), in the rows' own units

    @cached_property
    def signature(self) -> bytes:
        """Equal for partitions that differ only in how they number their groups."""
        firsts = np.full(len(self.centres), len(self.labels))
        firsts[self.labels[::-1]] = np.arange(len(self.labels))[::-1]
        return firsts.argsort().argsort().astype(np.int16)[self.labels].tobytes()


@dataclass(frozen=True, eq=False)
class Space:
    """The rows, in coordinates where K-means' distances make sense."""

    rows: Rows
    back: Floats  # (d', d) and
    origin: Floats  # (d,) lead back to the rows' own units

    def partition(self, centres: Floats) -> Partition:
        return Partition(nearest_centres(self.rows, centres), centres @ self.back + self.origin)

    def seeded(self, k: int, rng: np.random.Generator) -> Partition:
        return self.partition(plus_plus_centres(self.rows, k, rng, greedy=False))

    def settled(self, k: int, rng: np.random.Generator, monitor: Monitor) -> Partition:
        centres = plus_plus_centres(self.rows, k, rng)
        return self.partition(kmeans_end(self.rows, centres, 1e-4, 50, monitor).centres)

    def best(self, k: int, rng: np.random.Generator, monitor: Monitor) -> Partition:
        return self.partition(best_kmeans(self.rows, k, rng, 3, 3, monitor)[1].centres)


class Ground:
    """The rows that a search explores, less those that belong to the noise."""

    def __init__(self, rows: Rows, noise: bool, muted: Integers | None = None) -> None:
        """Partitions take no account of the `muted` columns."""
        core = self._core = without(rows, isolated_rows(rows)) if noise else rows
        scores = (core.values - core.means) / core.scales
        if muted is not None:
            scores[:, muted] = 0
        self.standardised = Space(Rows(scores, core.weights), np.diag(core.scales), core.means)

        # Whitening undoes a stretch that all the clusters share, and that K-means would cut across.
        scores = np.nan_to_num(scores)
        weighted = scores.T * (core.weights_of() / core.total_weight)
        variances, axes = np.linalg.eigh(np.einsum("in,nj->ij", weighted, scores))
        spreads = np.sqrt(np.maximum(variances, 1e-6))
        white = Rows(np.einsum("ni,ij->nj", scores, axes / spreads), core.weights)
        self.whitened = Space(white, (axes * spreads).T * core.scales, core.means)

    def start(self, problem: Problem, partition: Partition) -> Mixture:
        on_core = replace(problem, rows=self._core, whole=problem.whole or problem)
        return start_from_labels(
            on_core, partition.labels, len(partition.centres), partition.centres
        )
