"""The bootstrap likelihood-ratio test of K components against K − 1 (McLachlan, 1987).

Samples are drawn from the smaller model, and both models are fitted to each. A full search of every
sample would be slow, and a weaker search than the data had would raise false alarms. So the data is
ranked among the samples by the statistic that the same short search gives it.
"""

from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.batches import converge_each
from gmmstudio.engine.kernels.layout import LANES
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.split_merge import by_scatter, split_components
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import map_batches
from gmmstudio.options.fit_options import Stopping

_LEAST_GAIN = 0.02  # in log-likelihood: small beside the 2 or more that the test turns on
_SCREENING_ITERATIONS, _MOST_ITERATIONS = 4, 40  # for every start, and then for the best
_FEWEST_STARTS = 3  # with fewer components to split, the widest also loses each of its tails
_TAIL_WEIGHT, _TAIL_SHIFT = 0.1, 2.5  # of a component, and times as far as an even split moves
# Where the short search misses a real cluster, this share of the full search's statistic counts.
# By chance alone a full search seldom doubles the statistic; `benchmarks.inference` checks that.
_FULL_SEARCH_SHARE = 0.5
_MOST_ROWS = 100_000  # that a table of counts is expanded to; more hardly change the distribution


def p_value(
    problem: Problem,
    smaller: Mixture,
    statistic: float,
    samples: int,
    seed: int,
    are_counts: bool = False,
    monitor: Monitor = SILENT,
) -> float:
    """The chance of so large a gain from one more component, if the `smaller` mixture is right.

    `statistic` is twice the gain in log-likelihood that a full search found.
    """
    starts = _starts_from(smaller, problem)
    own = _statistics(problem, problem.rows.tiles.cells[None], smaller, starts, monitor).item()
    observed = min(max(own, _FULL_SEARCH_SHARE * statistic), statistic)
    if are_counts:
        problem = replace(problem, rows=_expanded(problem.rows), whole=problem)
    tiles = problem.rows.tiles.cells

    def of_batch(batch: range) -> Floats:
        rng = np.random.default_rng([seed, smaller.k, batch.start])
        drawn, _ = sample_from(smaller, len(batch) * len(tiles) * LANES, rng)
        cells = np.repeat(tiles[None], len(batch), axis=0)
        cells[:, :, :-1] *= 0  # which leaves the gaps and the weights as they are
        cells[:, :, :-1] += drawn.reshape(len(batch), -1, LANES, smaller.d).mT
        return _statistics(problem, cells, smaller, starts, monitor)

    simulated = np.concatenate(map_batches(of_batch, samples, tiles.size, monitor.advance))
    return (1 + int(np.count_nonzero(simulated >= observed))) / (1 + samples)


def _statistics(
    problem: Problem, cells: Floats, smaller: Mixture, starts: list[Mixture], monitor: Monitor
) -> Floats:
    """(B,): twice the gain in log-likelihood that the short search finds in each set of cells."""
    tolerance = _LEAST_GAIN / problem.rows.total_weight
    stopping = Stopping(tolerance=tolerance, max_iterations=_MOST_ITERATIONS)
    briefly = replace(stopping, max_iterations=_SCREENING_ITERATIONS)
    null = converge_each(problem, cells, smaller, stopping, monitor).log_likelihoods
    screened = [converge_each(problem, cells, start, briefly, monitor) for start in starts]
    best = np.argmax([np.where(e.collapsed, -np.inf, e.log_likelihoods) for e in screened], axis=0)
    begun = np.array([ends.packed for ends in screened])[best, np.arange(len(cells))]
    larger = converge_each(problem, cells, starts[0], stopping, monitor, begun)
    sound = np.isfinite(null) & ~larger.collapsed
    gains = np.subtract(larger.log_likelihoods, null, where=sound, out=np.zeros(len(cells)))
    return np.asarray(2 * np.maximum(gains, 0))


def _starts_from(smaller: Mixture, problem: Problem) -> list[Mixture]:
    """Mixtures with one more component: each component split in two, then the widest unevenly."""
    scales = problem.rows.scales
    sources = by_scatter(smaller, scales)
    starts = [split_components(smaller, source, scales) for source in sources[:, None]]
    even, pair = starts[0], [sources[0], smaller.k]
    for side in (1, -1)[: max(_FEWEST_STARTS - len(starts), 0)]:
        weights, means, middle = even.weights.copy(), even.means.copy(), smaller.means[pair[0]]
        weights[pair] = smaller.weights[pair[0]] * np.array([1 - _TAIL_WEIGHT, _TAIL_WEIGHT])
        means[pair] = middle, middle + side * _TAIL_SHIFT * (even.means[-1] - middle)
        starts.append(even.with_components(weights, means, even.covariances))
    return starts


def _expanded(rows: Rows) -> Rows:
    """A row for each observation that a table of counts stands for."""
    size = max(min(round(rows.total_weight), _MOST_ROWS), 2)
    places = (np.arange(size) + 0.5) * (rows.total_weight / size)
    index = np.searchsorted(np.cumsum(rows.weights_of()), places)
    return Rows(rows.values[index], None, rows.categories)
