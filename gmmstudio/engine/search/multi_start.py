"""The default fit: short runs from varied starts, of which the best few are converged."""

import threading
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmmstudio.engine.data.subsample import subsample
from gmmstudio.engine.em.loop import EVALUATE
from gmmstudio.engine.model.component import SingularCovariance
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Solution
from gmmstudio.engine.model.scoring import classification_entropy, score_rows
from gmmstudio.engine.model.split_merge import merge_down, split_components
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.search.local_optima import (
    distinct,
    recover,
    refine,
    run_from,
    run_in_family,
    short_run,
)
from gmmstudio.engine.search.partitions import Partition, Space, spaces_for
from gmmstudio.engine.threads import parallel_map, threads_if_worth
from gmmstudio.options.fit_options import Stopping

LARGER_SUBSAMPLE = 12  # times the usual size: less sampling error, for deciding between close fits

_MOST_STARTS, _FEWEST_STARTS = 32, 8  # more starts miss the best optimum less often, and cost time
_STARTS_WORK = 300_000_000  # multiply-adds for one pass from every start; beyond it, fewer starts
_FINALISTS = 8  # solutions that are converged and kept; each costs a long run
_CONTENDERS = 3  # solutions that may be refined on the larger subsample; each costs full passes
_CONTENDER_MARGIN = 0.01  # in log-likelihood per row: a lead that may be the subsample's error
_COLLAPSED_ITERATIONS = 40  # one more short run, in which a collapsed fit may still recover
_LEAST_GAIN = 0.005  # in log-likelihood per row; a move that gains less is not worth another round
# With more components than this, seeds almost never land one in each cluster without swap moves.
_MOST_WITHOUT_SWAPS = 8
# Simpler families have smoother likelihoods, so a run that begins in one often ends higher.
_FIRST_FAMILIES, _FIRST_DIAGONAL_FAMILIES = ("", "VEE", "EEE", ""), ("", "VEI", "EEI", "")


class _Start(NamedTuple):
    partition: Partition
    first_family: str  # the code of a simpler family to fit first, or empty


def search(
    problem: Problem,
    k: int,
    seed: int,
    stopping: Stopping,
    monitor: Monitor = SILENT,
    starts: int | None = None,
) -> list[Solution]:
    """Fit K components from many starts: the distinct solutions, best first and collapsed last."""
    small = on_subsample(problem, k, seed)
    starts = starts or _affordable_starts(small, k)
    with threads_if_worth(problem.work(k)):
        found = distinct(_first_runs(small, k, seed, starts, monitor), small)
        finalists = distinct(found + _split_and_merge(small, found[0], monitor), small)[:_FINALISTS]
        if small is not problem:
            return _on_all_rows(problem, finalists, seed, stopping, monitor)
        return _converged(problem, finalists, stopping, monitor)


def _converged(
    problem: Problem, solutions: list[Solution], stopping: Stopping, monitor: Monitor
) -> list[Solution]:
    """Converge each solution. A collapsed one can be very slow, so only if it is the best."""
    brief = replace(stopping, max_iterations=min(stopping.max_iterations, _COLLAPSED_ITERATIONS))

    def converge(one: Solution) -> Solution:
        one = refine(problem, one, brief, monitor) if one.collapsed else one
        return one if one.collapsed else refine(problem, one, stopping, monitor)

    best, *others = distinct(parallel_map(converge, solutions), problem)
    if best.collapsed and not best.end.converged:
        return distinct([refine(problem, best, stopping, monitor), *others], problem)
    return [best, *others]


def on_subsample(problem: Problem, k: int, seed: int, times: int = 1) -> Problem:
    """The problem on a weighted subsample, `times` the usual size; itself if rows are few."""
    rows = subsample(problem.rows, k, np.random.default_rng(seed), times)
    return problem if rows is problem.rows else replace(problem, rows=rows, whole=problem)


def _affordable_starts(problem: Problem, k: int) -> int:
    if k > _MOST_WITHOUT_SWAPS or (problem.has_many_columns and problem.wide):
        return _FEWEST_STARTS
    return min(max(_STARTS_WORK // problem.work(k), _FEWEST_STARTS), _MOST_STARTS)


def _start(
    problem: Problem, spaces: list[Space], k: int, seed: int, index: int, monitor: Monitor
) -> _Start:
    """The start with this index. The spaces take turns.

    A space gives its best K-means partition, then two ordinary ones, then mostly plain seeds.
    """
    rng = np.random.default_rng([seed, index])
    turn, space = index // len(spaces), spaces[index % len(spaces)]
    codes = _FIRST_DIAGONAL_FAMILIES if problem.family.diagonal else _FIRST_FAMILIES
    simpler = problem.rows.n_measured and not problem.family.factors
    first_family = codes[turn % len(codes)] if simpler else ""
    if problem.rows.known is not None and turn % 3 == 0:
        return _Start(space.from_known(k, rng), first_family)
    if turn == 0 or k > _MOST_WITHOUT_SWAPS:
        return _Start(space.from_best_kmeans(k, rng, monitor), first_family)
    # With few rows for the parameters, the optima that plain seeds lead to are mostly spurious.
    if turn % 8 >= 3 and problem.rows.n > problem.n_parameters(k):
        return _Start(space.from_seeds(k, rng), first_family)
    return _Start(space.from_kmeans(k, rng, monitor), first_family)


def _first_runs(
    problem: Problem, k: int, seed: int, starts: int, monitor: Monitor
) -> list[Solution]:
    """A short run from each distinct start."""
    spaces = spaces_for(problem)
    indices = range(starts if k > 1 else 1)
    groups: dict[object, list[_Start]] = {}
    for start in parallel_map(lambda i: _start(problem, spaces, k, seed, i, monitor), indices):
        groups.setdefault((start.partition.signature, start.first_family), []).append(start)
    finished: list[Solution] = []
    lock = threading.Lock()

    def run(group: list[_Start]) -> Solution | None:
        solution = _first_run(problem, group[0], monitor)
        if solution is None:
            return None
        with lock:
            leads = all(solution.rank < other.rank for other in finished)
            finished.append(solution)
            monitor.advance(len(finished) / (len(groups) + _FINALISTS))
            if leads:
                monitor.report_best(solution.end)
        return replace(solution, reached=len(group))

    return list(filter(None, parallel_map(run, list(groups.values()))))


def _first_run(problem: Problem, start: _Start, monitor: Monitor) -> Solution | None:
    first = problem.with_family(family_named(start.first_family)) if start.first_family else problem
    try:
        solution = run_from(first, start.partition.start(first), short_run(first), monitor)
    except SingularCovariance:
        return None
    if solution and start.first_family:
        earlier, solution = solution, run_in_family(problem, solution.end.mixture, monitor)
        if solution and first.family == problem.family:  # or the replay would begin at its end
            solution = replace(solution, start=earlier.start)
    return solution and recover(problem, solution, monitor)


def _split_and_merge(problem: Problem, best: Solution, monitor: Monitor) -> list[Solution]:
    """Ever better solutions, from splitting every component in two and merging back to K.

    A move must not lower the classification likelihood, which penalises overlap. Likelihood alone
    favours components that fit the tails of clusters over components that are clusters.
    """
    rows = problem.rows

    def classification_likelihood(solution: Solution) -> float:
        entropy = classification_entropy(score_rows(solution.end.mixture, rows), rows)
        return solution.end.log_likelihood - entropy

    found: list[Solution] = []
    k = best.end.mixture.k
    # Each of the 2K components should have twice the fewest rows that its family needs.
    enough_rows = rows.n >= 4 * k * problem.family.least_rows(rows.n_measured)
    for _ in range(k - 2 if enough_rows else 0):
        halves = split_components(best.end.mixture, np.arange(k), rows.scales)
        doubled = run_in_family(problem, halves, monitor)
        better = doubled and run_in_family(problem, merge_down(doubled.end.mixture, k), monitor)
        threshold = best.end.log_likelihood + _LEAST_GAIN * rows.total_weight
        if not better or better.collapsed or better.end.log_likelihood < threshold:
            break
        if classification_likelihood(better) < classification_likelihood(best):
            break
        found.append(best := better)
        monitor.report_best(best.end)
    return found


def _on_all_rows(
    problem: Problem, solutions: list[Solution], seed: int, stopping: Stopping, monitor: Monitor
) -> list[Solution]:
    """Rank a subsample's solutions on all the rows, spending passes only on those that may win."""
    solutions = distinct([refine(problem, one, EVALUATE, monitor) for one in solutions], problem)
    threshold = solutions[0].end.log_likelihood - _CONTENDER_MARGIN * problem.rows.total_weight
    close = sum(one.end.log_likelihood > threshold for one in solutions[:_CONTENDERS])
    if close > 1:
        larger = on_subsample(problem, solutions[0].end.mixture.k, seed, LARGER_SUBSAMPLE)
        solutions[:close] = [
            refine(problem, refine(larger, one, short_run(larger), monitor), EVALUATE, monitor)
            for one in solutions[:close]
        ]
        solutions = distinct(solutions, problem)
    return distinct([refine(problem, solutions[0], stopping, monitor), *solutions[1:]], problem)
