"""Varied partitions of the rows, from which searches start. None depends on the columns' units."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.data.neighbours import Stretches
from gmmstudio.engine.data.outliers import isolated_rows, sparse_rows, without
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.starts import start_from_labels
from gmmstudio.engine.kmeans.lloyd import kmeans_end, kmeans_plus_plus, nearest_centres
from gmmstudio.engine.kmeans.restarts import best_kmeans
from gmmstudio.engine.model.factor_analysis import principal_axes
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import Monitor
from gmmstudio.engine.search.factor_scores import FactorScores

# With more columns, the many directions without clusters dominate. So they are not whitened, and
# K-means runs on the leading principal axes.
_MOST_COLUMNS, _PRINCIPAL_AXES = 100, 30
_REPEATED_SHARE = 0.2  # of the rows on one value, from which K-means tends to split by that value


@dataclass(frozen=True, eq=False)
class Partition:
    """A hard assignment of the rows to K groups, made in one space."""

    space: Space
    labels: Integers  # (N,)
    centres: Floats  # (K, d), in the rows' own units

    @cached_property
    def signature(self) -> tuple[Rows, bytes]:
        """Equal for partitions that differ only in how they number their groups."""
        firsts = np.full(len(self.centres), len(self.labels))
        firsts[self.labels[::-1]] = np.arange(len(self.labels))[::-1]
        numbers = firsts.argsort().argsort().astype(np.int16)  # in order of first appearance
        return self.space.inliers, numbers[self.labels].tobytes()

    def start(self, problem: Problem) -> Mixture:
        """The mixture that one M-step fits to the groups, leaving out the outliers."""
        on_inliers = replace(problem, rows=self.space.inliers, whole=problem.whole or problem)
        return start_from_labels(on_inliers, self.labels, len(self.centres), self.centres)


@dataclass(frozen=True, eq=False)
class Space:
    """The rows, in coordinates where K-means' distances make sense."""

    inliers: Rows  # in their own units, with no weight on the outliers
    rows: Rows  # the same, in this space's coordinates
    origin: Floats  # (d,) in the rows' own units
    to_units: Floats  # (m, d): takes a point here to its offset from the origin
    whitened: bool = False

    def from_seeds(self, k: int, rng: np.random.Generator) -> Partition:
        """Give each row to the nearest of K plain k-means++ seeds."""
        return self._partition(kmeans_plus_plus(self.rows, k, rng, greedy=False))

    def from_kmeans(self, k: int, rng: np.random.Generator, monitor: Monitor) -> Partition:
        """One run of K-means, stopped early since EM carries on from it."""
        centres = kmeans_plus_plus(self.rows, k, rng)
        return self._partition(kmeans_end(self.rows, centres, 1e-4, 50, monitor).centres)

    def from_best_kmeans(self, k: int, rng: np.random.Generator, monitor: Monitor) -> Partition:
        """The best of a few runs of K-means, improved by swap moves."""
        _, end = best_kmeans(self.rows, k, rng, restarts=3, swaps=3, monitor=monitor)
        return self._partition(end.centres)

    def from_known(self, k: int, rng: np.random.Generator) -> Partition:
        """Give each row to the nearest of the known classes' means, and of seeds for the rest."""
        known, values = self.inliers.known, self.rows.values
        classes = (np.nan_to_num(values[known == c]) for c in range(self.inliers.n_classes))
        means = np.array([each.sum(axis=0) / max(len(each), 1) for each in classes])
        return self._partition(kmeans_plus_plus(self.rows, k, rng, keep=means))

    def from_mixture(self, mixture: Mixture) -> Partition:
        """Give each row to its likeliest component, of a mixture in this space."""
        labels = score_rows(mixture, self.rows).labels
        return Partition(self, labels, mixture.means @ self.to_units + self.origin)

    def from_stretches(self, k: int) -> Partition:
        """K stretches along the graph of nearest neighbours, for curves that K-means would cut."""
        centres = np.tile(self.inliers.means, (k, 1))
        return Partition(self, self._stretches.labels(k), centres)

    @cached_property
    def _stretches(self) -> Stretches:
        return Stretches(np.nan_to_num(self.rows.values))

    def _partition(self, centres: Floats) -> Partition:
        labels = nearest_centres(self.rows, centres)
        return Partition(self, labels, centres @ self.to_units + self.origin)


def spaces_for(problem: Problem) -> list[Space]:
    """The standardised rows, and another space for each way they could mislead K-means.

    Those are correlated columns, columns with a much-repeated value, and scattered outliers.
    """
    rows = problem.rows
    inliers = without(rows, isolated_rows(rows)) if problem.noise else rows
    spaces = [_standardised(inliers)]
    few_columns = 1 < rows.d <= min(_MOST_COLUMNS, rows.n / 2)
    if problem.family.factors:
        spaces.append(_sphered(score_space(inliers, FactorScores.of(inliers))))
    elif few_columns and not (problem.wide or rows.categories):
        spaces.append(_whitened(spaces[0]))
    repeated = rows.mode_shares > _REPEATED_SHARE
    if repeated.any() and not repeated.all():
        spaces.append(_standardised(inliers, ignored=repeated))
    if problem.noise and len(sparse := sparse_rows(spaces[0].rows)):
        spaces.append(_standardised(without(inliers, sparse)))
    return spaces


def _standardised(inliers: Rows, ignored: Flags | None = None) -> Space:
    scales = inliers.scales.copy()
    scales[inliers.n_measured :] = 1  # or a rare level would lie far from all else
    scores = (inliers.values - inliers.means) / scales
    if ignored is not None:
        scores[:, ignored] = 0
    if inliers.d <= _MOST_COLUMNS:
        return Space(inliers, Rows(scores, inliers.weights), inliers.means, np.diag(scales))
    np.nan_to_num(scores, copy=False)
    axes = principal_axes(scores * np.sqrt(inliers.weights_of())[:, None], _PRINCIPAL_AXES)
    return Space(inliers, Rows(scores @ axes.T, inliers.weights), inliers.means, axes * scales)


def score_space(inliers: Rows, scores: FactorScores) -> Space:
    """The rows' scores on the leading factors."""
    return Space(inliers, scores(inliers), scores.centre, scores.to_units)


def _sphered(space: Space) -> Space:
    """Uncorrelated coordinates, each with variance 1, so that K-means follows no strong factor."""
    rows, scales = space.rows, space.rows.scales
    sphered = Rows(rows.values / scales, rows.weights)
    return replace(space, rows=sphered, to_units=space.to_units * scales[:, None], whitened=True)


def _whitened(standardised: Space) -> Space:
    """Undoes a stretch that all the clusters share, and that K-means would cut across."""
    inliers, scores = standardised.inliers, np.nan_to_num(standardised.rows.values)
    # einsum, since the rounding of a matrix product depends on the number of threads.
    weighted = scores.T * (inliers.weights_of() / inliers.total_weight)
    variances, axes = np.linalg.eigh(np.einsum("in,nj->ij", weighted, scores))
    spreads = np.sqrt(np.maximum(variances, 1e-6))  # a direction may have no spread
    white = Rows(np.einsum("ni,ij->nj", scores, axes / spreads), inliers.weights)
    return Space(inliers, white, inliers.means, (axes * spreads).T * inliers.scales, whitened=True)
