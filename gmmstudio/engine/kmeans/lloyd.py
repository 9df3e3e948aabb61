"""Lloyd's K-means, as a generator of steps, and the ways to seed it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import LANES, LOSSES, SUMS
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import chunks, parallel_map, passes_per_call
from gmmstudio.options.fit_options import Ending
lazy from gmmstudio.engine.kernels import compiled

TOLERANCE = 1e-7
MAX_ITERATIONS = 1000


@dataclass(frozen=True, eq=False)
class KMeansStep:
    """Centres with their own inertia."""

    iteration: int  # 0 for the start
    centres: Floats  # (K, d)
    inertia: float
    sizes: Floats  # (K,) the weight nearest to each centre
    ending: Ending | None = None  # set on the last step of a run

    @property
    def by_size(self) -> Integers:
        return np.argsort(-self.sizes, kind="stable")


def _work(rows: Rows, k: int) -> int:
    return rows.n_tiles * LANES * (k + 8) * (2 * rows.d + 2)


def _nearest(rows: Rows, centres: Floats, distances: Floats) -> Integers:
    labels, centres = np.empty(rows.n_tiles * LANES, np.int32), np.array(centres, order="C")
    parallel_map(
        lambda span: compiled.nearest(rows.tiles, *span, centres, labels, distances),
        chunks(rows.n_tiles, _work(rows, len(centres))),
    )
    return labels[: rows.n]


def nearest_centres(rows: Rows, centres: Floats) -> Integers:
    return _nearest(rows, centres, np.empty((0, 1, LANES)))


def _tally(rows: Rows, centres: Floats, spans: list[tuple[int, int]]) -> Floats:
    return reduce(
        np.add,
        parallel_map(lambda span: compiled.assign_and_sum(rows.tiles, *span, centres), spans),
    )


def _refill(rows: Rows, centres: Floats, moved: Floats, empty: Integers) -> None:
    """Move each empty centre to the row that is worst served."""
    distances = np.empty((rows.n_tiles, 1, LANES))
    _nearest(rows, centres, distances)
    served = np.where(rows.weights_of() > 0, distances.ravel()[: rows.n], -1)
    farthest = rows.values[np.argpartition(-served, range(len(empty)))[: len(empty)]]
    moved[empty] = np.where(np.isnan(farthest), rows.means, farthest)


def kmeans_steps(
    rows: Rows,
    centres: Floats,
    tolerance: float = 0.0,
    max_iterations: int = MAX_ITERATIONS,
    skip_steps: bool = False,
) -> Iterator[KMeansStep]:
    """The start, then each iteration, until no label changes. In a hurry, only some of them.

    It also ends once the centres' squared movement is within `tolerance` of the mean variance.
    """
    centres = np.array(centres, float, order="C")
    work, iteration, ending = _work(rows, len(centres)), 0, None
    spans = chunks(rows.n_tiles, work)
    least = tolerance * float(np.mean(rows.scales**2)) if tolerance else 0.0
    while True:
        if (
            skip_steps
            and not ending
            and (passes := min(passes_per_call(work), max_iterations - iteration))
        ):
            iteration += compiled.iterate_lloyd(rows.tiles, centres, least, passes)
        sums, moved = _tally(rows, centres, spans), np.empty_like(centres)
        sizes, movement = sums[:, SUMS, -1], compiled.update_centres(sums, centres, moved)
        inertia = float(sums[:, LOSSES, -1].sum())
        if movement == 0 or inertia == 0:
            ending = Ending.LABELS
        elif iteration >= max_iterations:
            ending = ending or Ending.CAP
        yield KMeansStep(iteration, centres, inertia, sizes, ending)
        if ending:
            return
        if math.isnan(movement):
            _refill(rows, centres, moved, np.flatnonzero(sizes == 0))
        elif movement <= least:
            ending = Ending.MEANS
        centres, iteration = moved, iteration + 1


def kmeans_end(
    rows: Rows,
    centres: Floats,
    tolerance: float = 0.0,
    max_iterations: int = MAX_ITERATIONS,
    monitor: Monitor = SILENT,
) -> KMeansStep:
    for step in kmeans_steps(rows, centres, tolerance, max_iterations, skip_steps=True):
        monitor.check()
        last = step
    return last


def kmeans_plus_plus(
    rows: Rows, k: int, rng: np.random.Generator, keep: Floats | None = None, greedy: bool = True
) -> Floats:
    """k-means++ seeds, after the centres to keep."""
    centres, given = np.zeros((k, rows.d)), 0 if keep is None else len(keep)
    centres[:given] = keep
    dice = rng.random((k, 2 + int(math.log(k)) if greedy else 1))
    compiled.seed(rows.tiles, rows.total_weight, rows.means, centres, given, dice)
    return centres


def random_row_centres(rows: Rows, k: int, rng: np.random.Generator) -> Floats:
    """K distinct rows. Should the draw hold too few, k-means++ supplies the rest."""
    drawn = rows.values[rng.choice(rows.n, min(rows.n, 4 * k), replace=False)]
    drawn = np.where(np.isnan(drawn), rows.means, drawn)
    firsts = np.sort(np.unique(drawn, axis=0, return_index=True)[1])[:k]
    return drawn[firsts] if len(firsts) == k else kmeans_plus_plus(rows, k, rng, drawn[firsts])
