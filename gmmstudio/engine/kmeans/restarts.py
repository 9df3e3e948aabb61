"""The best K-means that restarts and swap moves can find."""

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.data.subsample import subsample
from gmmstudio.engine.kmeans.lloyd import KMeansStep, kmeans_end, kmeans_plus_plus
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import parallel_map

RESTARTS = 16  # more would miss the best optimum less often, at a cost in proportion

_LOOSE = 1e-5  # a loose tolerance, since these runs only rank the starts
_LEAST_GAIN = 1e-5  # share of the inertia; runs to that tolerance may differ so much at one optimum
_MOST_SWAP_ROUNDS = 50  # only bounds the time: a round without a gain ends the search


def _swapped(rows: Rows, step: KMeansStep, rng: np.random.Generator) -> Floats:
    """Remove a centre, probably one that is cheap to merge (Ward's cost), and seed it anew."""
    centres, sizes = step.centres, step.sizes + 1e-300  # so that empty clusters give no 0 / 0
    squares = np.square(centres[:, None] - centres).sum(axis=2)
    np.fill_diagonal(squares, np.inf)
    merging_costs = (squares * sizes[:, None] * (sizes / (sizes[:, None] + sizes))).min(axis=1)
    rank = min(rng.geometric(0.3) - 1, len(centres) - 1)  # the cheapest 30% of the time
    coarse = np.log(merging_costs + 1e-300).round(6)  # so that rounding does not order a pair
    dropped = np.argsort(coarse, kind="stable")[rank]
    return kmeans_plus_plus(rows, len(centres), rng, np.delete(centres, dropped, axis=0))


def best_kmeans_start(
    rows: Rows, k: int, seed: int, restarts: int = RESTARTS, monitor: Monitor = SILENT
) -> tuple[Floats, Floats]:
    """The centres from which to run K-means on all the rows, and roughly where they will end."""
    rng = np.random.default_rng(seed)
    sample = subsample(rows, k, rng)
    start, end = best_kmeans(sample, k, rng, restarts, restarts // 2, monitor)
    return start if sample is rows else end.centres, end.centres


def best_kmeans(
    rows: Rows, k: int, rng: np.random.Generator, restarts: int, swaps: int, monitor: Monitor
) -> tuple[Floats, KMeansStep]:
    """The best start (K, d) and its last step: restarts, then rounds of `swaps` swap moves."""

    def best_of(starts: list[Floats]) -> tuple[Floats, KMeansStep]:
        ends = parallel_map(lambda start: kmeans_end(rows, start, _LOOSE, monitor=monitor), starts)
        least = min(end.inertia for end in ends)
        # The first of the near-ties, so that rounding does not pick the winner.
        winner = next(i for i, end in enumerate(ends) if end.inertia <= least * (1 + 1e-9))
        return starts[winner], ends[winner]

    start, end = best_of([kmeans_plus_plus(rows, k, rng) for _ in range(restarts if k > 1 else 1)])
    for _ in range(_MOST_SWAP_ROUNDS if swaps and k > 1 else 0):
        other_start, other_end = best_of([_swapped(rows, end, rng) for _ in range(swaps)])
        if other_end.inertia >= end.inertia * (1 - _LEAST_GAIN):
            break
        start, end = other_start, other_end
    return start, end
