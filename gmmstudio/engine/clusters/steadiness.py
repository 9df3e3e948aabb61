"""How much of each cluster is found again when the rows are resampled (Hennig, 2007)."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.agreement import contingency
from gmmstudio.engine.blas import one_blas_thread
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.starts import seed_centres, start_from_centres
from gmmstudio.engine.model.component import SingularCovariance
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.search.local_optima import run_from, shortened
from gmmstudio.engine.threads import parallel_map
from gmmstudio.options.fit_options import Seeding, Stopping

STEADY = 0.75  # the mean Jaccard index from which Hennig counts a cluster as stable
RESAMPLES = 12  # give that mean to about 0.03, which is enough to tell steady from not

_ROUGHLY = Stopping(tolerance=3e-4, max_iterations=15)  # labels settle long before the likelihood
_MOST_WORK = 2_000_000  # multiply-adds in an iteration; a costlier model is tested on fewer rows
_ROWS_PER_COMPONENT = 50  # but on at least so many, or the lack of rows would unsettle it
_MOST_COUNT = 1e12  # the largest mean that a Poisson count is drawn with


def steadiness(
    problem: Problem, mixture: Mixture, grouping: Grouping, monitor: Monitor = SILENT
) -> Floats:
    """(C,): each cluster's mean Jaccard index with its refits. NaN if the sample lacks it.

    Each resample is fitted from the mixture and from a new start, and the likelier fit counts.
    """
    count, rows = grouping.n_clusters, _affordable(problem, mixture.k)
    if count == 1:
        return np.ones(1)
    labels = score_rows(mixture, rows, grouping=grouping).labels

    def of_resample(seed: int) -> Floats:
        rng = np.random.default_rng(seed)
        counts = rng.poisson(np.minimum(rows.weights_of(), _MOST_COUNT)).astype(float) + 1e-9
        resampled = replace(problem, rows=rows.with_weights(counts), whole=problem)
        refit = _refitted(resampled, mixture, rng, monitor)
        return _jaccard(labels, as_clusters(refit, rows, labels, count), count)

    with one_blas_thread(rows.d):
        return np.asarray(np.mean(parallel_map(of_resample, range(RESAMPLES)), axis=0))


def _affordable(problem: Problem, k: int) -> Rows:
    rows = problem.sample
    size = rows.n * _MOST_WORK // replace(problem, rows=rows).work(k)
    size = max(size, _ROWS_PER_COMPONENT * k)
    return rows if size >= rows.n else rows.take(np.arange(size) * rows.n // size)


def _refitted(
    problem: Problem, mixture: Mixture, rng: np.random.Generator, monitor: Monitor
) -> Mixture:
    stopping = shortened(_ROUGHLY, problem)
    runs = [run_from(problem, mixture, stopping, monitor)]
    with suppress(SingularCovariance):
        centres = seed_centres(problem.rows, mixture.k, Seeding.KMEANS, rng, monitor)
        runs.append(run_from(problem, start_from_centres(problem, centres), stopping, monitor))
    best = min(filter(None, runs), key=lambda solution: solution.rank, default=None)
    return best.end.mixture if best else mixture


def as_clusters(other: Mixture, rows: Rows, labels: Integers, count: int) -> Integers:
    """(N,): the rows' clusters under another mixture, given their `labels` among `count` clusters.

    Each of its components stands for the cluster that has most of that component's rows.
    """
    components = score_rows(other, rows).labels
    shared = contingency(components + 1, labels + 1, (other.k + 1, count + 1))[1:, 1:]
    return np.append(shared.argmax(axis=1), NOISE)[components]


def _jaccard(first: Integers, second: Integers, count: int) -> Floats:
    table = contingency(first + 1, second + 1, (count + 1, count + 1))
    both, sizes = np.diag(table)[1:], table.sum(axis=1)[1:]
    either = sizes + table.sum(axis=0)[1:] - both
    return np.where(sizes > 0, both / np.maximum(either, 1), np.nan)
