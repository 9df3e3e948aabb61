"""The bootstrap likelihood-ratio test of K components against K − 1 (McLachlan, 1987).

Samples are drawn from the smaller model, and both models are fitted to each. A full search of every
sample would be slow, and a weaker search than the data had would raise false alarms. So the data is
ranked among the samples by the statistic that the same short search gives it.
"""

import math
from dataclasses import replace
from functools import partial
from itertools import starmap

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.batches import converge_each
from gmmstudio.engine.kernels.layout import FREE, LANES
from gmmstudio.engine.model.component import pack, sample_from
from gmmstudio.engine.model.covariances import rescaled
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.split_merge import by_scatter, split_components
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import map_batches
from gmmstudio.options.fit_options import Stopping

_LEAST_GAIN = 0.02  # in log-likelihood: small beside the 2 or more that the test turns on
_SCREENING_ITERATIONS, _MOST_ITERATIONS = 4, 40  # for every start, and then for the best
_FEWEST_STARTS = 3  # with fewer components to split, the widest also loses each of its tails
# Parts of a component: a share of its weight, a shift in even splits, and a share of its variance.
_TAILS = ((0.1, 2.5, 1.0), (0.1, -2.5, 1.0))
_MOST_NARROWED = 2  # components, the widest first; each adds a start for every narrow part
_NARROW_PARTS = ((0.2, 0.0, 0.1), (0.15, 1.2, 0.1), (0.15, -1.2, 0.1))
# Where the short search misses a real cluster, this share of the full search's statistic counts.
# By chance alone a full search seldom doubles the statistic; `benchmarks.inference` checks that.
_FULL_SEARCH_SHARE = 0.5
# If the data's statistic is so many times the largest of the first samples', no start would bring a
# later sample up to it, so those get only one.
_PILOT, _OUT_OF_REACH = 64, 2.0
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

    def of_batch(starts: list[Mixture], first: int, batch: range) -> Floats:
        rng = np.random.default_rng([seed, smaller.k, first + batch.start])
        drawn, _ = sample_from(smaller, len(batch) * len(tiles) * LANES, rng)
        cells = np.repeat(tiles[None], len(batch), axis=0)
        cells[:, :, :-1] *= 0  # which leaves the gaps and the weights as they are
        cells[:, :, :-1] += drawn.reshape(len(batch), -1, LANES, smaller.d).mT
        return _statistics(problem, cells, smaller, starts, monitor)

    size = tiles.size + len(starts) * pack(starts[0]).size
    pilot = min(samples, _PILOT)
    found = map_batches(partial(of_batch, starts, 0), pilot, size, lambda _: None)
    if observed > _OUT_OF_REACH * np.concatenate(found).max():
        starts = starts[:1]
    found += map_batches(partial(of_batch, starts, pilot), samples - pilot, size, monitor.advance)
    simulated = np.concatenate(found)
    return (1 + int(np.count_nonzero(simulated >= observed))) / (1 + samples)


def _statistics(
    problem: Problem, cells: Floats, smaller: Mixture, starts: list[Mixture], monitor: Monitor
) -> Floats:
    """(B,): twice the gain in log-likelihood that the short search finds in each set of cells."""
    tolerance = _LEAST_GAIN / problem.rows.total_weight
    stopping = Stopping(tolerance=tolerance, max_iterations=_MOST_ITERATIONS)
    briefly = replace(stopping, max_iterations=_SCREENING_ITERATIONS)
    (null,) = converge_each(problem, cells, [smaller], stopping, monitor).log_likelihoods
    screened = converge_each(problem, cells, starts, briefly, monitor)
    best = np.where(screened.collapsed, -np.inf, screened.log_likelihoods).argmax(axis=0)
    begun = screened.packed[None, best, np.arange(len(cells))]
    _, (larger,), (collapsed,) = converge_each(problem, cells, starts[:1], stopping, monitor, begun)
    gains = np.subtract(
        larger, null, where=np.isfinite(null) & ~collapsed, out=np.zeros(len(cells))
    )
    return np.asarray(2 * np.maximum(gains, 0))


def _starts_from(smaller: Mixture, problem: Problem) -> list[Mixture]:
    """Mixtures with one more component, which is a half, a tail or a narrow part of another."""
    scales = problem.rows.scales
    sources = by_scatter(smaller, scales)
    halves = [split_components(smaller, source, scales) for source in sources[:, None]]

    def with_part(i: int, share: float, shift: float, variance: float) -> Mixture:
        even, source = halves[i], sources[i]
        weights, means, scales = even.weights.copy(), even.means.copy(), np.ones((even.k, 1))
        middle, pair = smaller.means[source], [source, -1]
        weights[pair] = smaller.weights[source] * np.array([1 - share, share])
        means[pair] = middle, middle + shift * (even.means[-1] - middle)
        scales[-1] = math.sqrt(variance)
        spreads = smaller.spreads[np.append(np.arange(smaller.k), source)]
        return even.with_components(weights, means, rescaled(spreads, scales))

    parts = [(0, *each) for each in _TAILS[: max(_FEWEST_STARTS - smaller.k, 0)]]
    if problem.family.freedoms[0] == FREE:
        parts += [(i, *each) for i in range(smaller.k)[:_MOST_NARROWED] for each in _NARROW_PARTS]
    return [*halves, *starmap(with_part, parts)]


def _expanded(rows: Rows) -> Rows:
    """A row for each observation that a table of counts stands for."""
    size = max(min(round(rows.total_weight), _MOST_ROWS), 2)
    places = (np.arange(size) + 0.5) * (rows.total_weight / size)
    index = np.searchsorted(np.cumsum(rows.weights_of()), places)
    return Rows(rows.values[index], None, rows.categories)
