"""Lloyd's K-means, as a generator of steps, and the ways to seed it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import EXTRAS, LANES, SUMS
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import map_chunks, passes_per_call
from gmmstudio.options.fit_options import Ending
lazy from gmmstudio.engine.kernels import compiled

TOLERANCE = 1e-7  # of the mean variance: the centres move by about 0.0003 standard deviations
MAX_ITERATIONS = 1000  # only bounds the time: the labels or the tolerance should end a run


@dataclass(frozen=True, eq=False)
class KMeansStep:
    """One iteration of K-means: the centres, and the inertia that they give."""

    iteration: int  # 0 for the start
    centres: Floats  # (K, d)
    inertia: float
    sizes: Floats  # (K,) the weight nearest to each centre
    ending: Ending | None = None  # set on the last step of a run

    @property
    def by_size(self) -> Integers:
        """(K,): the clusters, largest first."""
        return np.argsort(-self.sizes, kind="stable")


def _work(rows: Rows, k: int) -> int:
    """Roughly the multiply-adds in one pass. Adding up the sums costs as much as 8 centres."""
    return rows.n_tiles * LANES * (k + 8) * (2 * rows.d + 2)


def _nearest(rows: Rows, centres: Floats, distances: Floats) -> Integers:
    labels, centres = np.empty(rows.n_tiles * LANES, np.int32), np.array(centres, order="C")
    map_chunks(compiled.nearest, rows.tiles, _work(rows, len(centres)), centres, labels, distances)
    return labels[: rows.n]


def nearest_centres(rows: Rows, centres: Floats) -> Integers:
    """(N,): the index of each row's nearest centre (K, d)."""
    return _nearest(rows, centres, np.empty((0, 1, LANES)))


def _relocate_empty(rows: Rows, centres: Floats, moved: Floats, empty: Integers) -> None:
    """Move the centres of empty clusters to the rows that lie farthest from any centre."""
    distances = np.empty((rows.n_tiles, 1, LANES))
    _nearest(rows, centres, distances)
    errors = np.where(rows.weights_of() > 0, distances.ravel()[: rows.n], -1)
    farthest = rows.values[np.argpartition(-errors, range(len(empty)))[: len(empty)]]
    moved[empty] = np.where(np.isnan(farthest), rows.means, farthest)


def kmeans_steps(
    rows: Rows,
    centres: Floats,
    tolerance: float = 0.0,
    max_iterations: int = MAX_ITERATIONS,
    skip_steps: bool = False,
) -> Iterator[KMeansStep]:
    """The start, then each iteration, until no label changes. With `skip_steps`, only some.

    It also ends once the centres' squared movement is within `tolerance` of the mean variance.
    """
    centres = np.array(centres, float, order="C")
    work, iteration, ending = _work(rows, len(centres)), 0, None
    least_movement = tolerance * float(np.mean(rows.scales**2)) if tolerance else 0.0
    while True:
        passes = min(passes_per_call(work), max_iterations - iteration)
        if skip_steps and passes and not ending:
            iteration += compiled.iterate_lloyd(rows.tiles, centres, least_movement, passes)
        sums = reduce(np.add, map_chunks(compiled.assign_and_sum, rows.tiles, work, centres))
        moved = np.empty_like(centres)
        sizes, movement = sums[:, SUMS, -1], compiled.update_centres(sums, centres, moved)
        inertia = float(sums[:, EXTRAS, -1].sum())
        if movement == 0 or inertia == 0:
            ending = Ending.LABELS
        elif iteration >= max_iterations:
            ending = ending or Ending.CAP
        yield KMeansStep(iteration, centres, inertia, sizes, ending)
        if ending:
            return
        if math.isnan(movement):
            _relocate_empty(rows, centres, moved, np.flatnonzero(sizes == 0))
        elif movement <= least_movement:
            ending = Ending.MEANS
        centres, iteration = moved, iteration + 1


def kmeans_end(
    rows: Rows,
    centres: Floats,
    tolerance: float = 0.0,
    max_iterations: int = MAX_ITERATIONS,
    monitor: Monitor = SILENT,
) -> KMeansStep:
    """The last step of `kmeans_steps`."""
    for step in kmeans_steps(rows, centres, tolerance, max_iterations, skip_steps=True):
        monitor.check()
        last = step
    return last


def kmeans_plus_plus(
    rows: Rows, k: int, rng: np.random.Generator, keep: Floats | None = None, greedy: bool = True
) -> Floats:
    """(K, d): the centres to `keep`, then k-means++ seeds. A greedy one is the best of a few."""
    centres, given = np.zeros((k, rows.d)), 0 if keep is None else len(keep)
    centres[:given] = keep
    uniforms = rng.random((k, 2 + int(math.log(k)) if greedy else 1))  # as in scikit-learn
    compiled.seed(rows.tiles, rows.total_weight, rows.means, centres, given, uniforms)
    return centres


def random_row_centres(rows: Rows, k: int, rng: np.random.Generator) -> Floats:
    """(K, d): distinct rows, from a draw of 4K. If that has too few, k-means++ adds the rest."""
    drawn = rows.values[rng.choice(rows.n, min(rows.n, 4 * k), replace=False)]
    drawn = np.where(np.isnan(drawn), rows.means, drawn)
    unique = np.sort(np.unique(drawn, axis=0, return_index=True)[1])[:k]
    return drawn[unique] if len(unique) == k else kmeans_plus_plus(rows, k, rng, drawn[unique])
