"""The default fit: varied starts, short runs, the best polished, and the rivals kept."""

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
    SHORT_RUN,
    distinct,
    recover,
    refine,
    run_from,
    run_in_family,
)
from gmmstudio.engine.search.partitions import Partition, Space, spaces_for
from gmmstudio.engine.threads import parallel_map, threads_if_worth
from gmmstudio.options.fit_options import Stopping

LARGER_SUBSAMPLE = 12  # times the first, to decide between contenders

_MOST_STARTS, _FEWEST_STARTS = 32, 8
_STARTS_WORK = 300_000_000  # of one pass from every start, beyond which there are fewer starts
_FINALISTS, _CONTENDERS = 8, 3
_COLLAPSED_ITERATIONS = 40
_CONTENDING = 0.01  # in log-likelihood for each row
_WORTHWHILE = 0.005  # the least gain for each row that earns a move
# With more components than this, seeds almost never land one in each cluster without swap moves.
_MOST_WITHOUT_SWAPS = 8
# Simpler families have smoother likelihoods, so a run that settles in one first often ends higher.
_TILTED_DETOURS, _UPRIGHT_DETOURS = ("", "VEE", "EEE", ""), ("", "VEI", "EEI", "")


class _Recipe(NamedTuple):
    partition: Partition
    detour: str  # the family to fit first, if any


def search(
    problem: Problem,
    k: int,
    seed: int,
    stopping: Stopping,
    monitor: Monitor = SILENT,
    starts: int | None = None,
) -> list[Solution]:
    """The distinct solutions found, best first and collapsed ones last."""
    small = on_subsample(problem, k, seed)
    starts = starts or _affordable_starts(small, k)
    with threads_if_worth(problem.work(k)):
        found = distinct(_explore(small, k, seed, starts, monitor), small)
        finalists = distinct(found + _rearranged(small, found[0], monitor), small)[:_FINALISTS]
        if small is not problem:
            return _on_all_rows(problem, finalists, seed, stopping, monitor)
        return _converged(problem, finalists, stopping, monitor)


def _converged(
    problem: Problem, solutions: list[Solution], stopping: Stopping, monitor: Monitor
) -> list[Solution]:
    """A collapsed fit may creep on for ever, so it is converged only if it is still the best."""
    briefly = replace(stopping, max_iterations=min(stopping.max_iterations, _COLLAPSED_ITERATIONS))

    def converge(one: Solution) -> Solution:
        one = refine(problem, one, briefly, monitor) if one.collapsed else one
        return one if one.collapsed else refine(problem, one, stopping, monitor)

    best, *others = distinct(parallel_map(converge, solutions), problem)
    if best.collapsed and not best.end.converged:
        return distinct([refine(problem, best, stopping, monitor), *others], problem)
    return [best, *others]


def on_subsample(problem: Problem, k: int, seed: int, times: int = 1) -> Problem:
    rows = subsample(problem.rows, k, np.random.default_rng(seed), times)
    return problem if rows is problem.rows else replace(problem, rows=rows, whole=problem)


def _affordable_starts(problem: Problem, k: int) -> int:
    if k > _MOST_WITHOUT_SWAPS:
        return _FEWEST_STARTS
    return min(max(_STARTS_WORK // problem.work(k), _FEWEST_STARTS), _MOST_STARTS)


def _recipe(
    problem: Problem, spaces: list[Space], k: int, seed: int, index: int, monitor: Monitor
) -> _Recipe:
    """The spaces take turns. Each gives its best K-means, two plain ones, then bare seeds."""
    rng = np.random.default_rng([seed, index])
    turn, space = index // len(spaces), spaces[index % len(spaces)]
    detours = _UPRIGHT_DETOURS if problem.family.diagonal else _TILTED_DETOURS
    detour = detours[turn % len(detours)]
    if turn == 0 or k > _MOST_WITHOUT_SWAPS:
        return _Recipe(space.best(k, rng, monitor), detour)
    # With few rows for the parameters, what bare seeds find is mostly spurious.
    if turn % 8 >= 3 and problem.rows.n > problem.n_parameters(k):
        return _Recipe(space.seeded(k, rng), detour)
    return _Recipe(space.settled(k, rng, monitor), detour)


def _explore(problem: Problem, k: int, seed: int, starts: int, monitor: Monitor) -> list[Solution]:
    """A short run from each distinct start."""
    spaces = spaces_for(problem)
    recipes = parallel_map(
        lambda i: _recipe(problem, spaces, k, seed, i, monitor), range(starts if k > 1 else 1)
    )
    alike: dict[object, list[_Recipe]] = {}
    for recipe in recipes:
        alike.setdefault((recipe.partition.signature, recipe.detour), []).append(recipe)
    finished: list[Solution] = []
    reporting = threading.Lock()

    def run(group: list[_Recipe]) -> Solution | None:
        solution = _short_run(problem, group[0], monitor)
        if solution is None:
            return None
        with reporting:
            leads = all(solution.rank < other.rank for other in finished)
            finished.append(solution)
            monitor.advance(len(finished) / (len(alike) + _FINALISTS))
            if leads:
                monitor.report_best(solution.end)
        return replace(solution, reached=len(group))

    return list(filter(None, parallel_map(run, list(alike.values()))))


def _short_run(problem: Problem, recipe: _Recipe, monitor: Monitor) -> Solution | None:
    first = problem.with_family(family_named(recipe.detour)) if recipe.detour else problem
    try:
        solution = run_from(first, recipe.partition.start(first), SHORT_RUN, monitor)
    except SingularCovariance:
        return None
    if solution and recipe.detour:
        solution = run_in_family(problem, solution.end.mixture, monitor)
    return solution and recover(problem, solution, monitor)


def _rearranged(problem: Problem, best: Solution, monitor: Monitor) -> list[Solution]:
    """Improve a solution by splitting every component and merging back, again and again.

    A move must also make the clusters crisper. Hunting for likelihood alone ends with components
    that patch the tails of clusters, not components that are clusters.
    """
    rows = problem.rows

    def crispness(solution: Solution) -> float:
        return solution.end.log_likelihood - classification_entropy(
            score_rows(solution.end.mixture, rows), rows
        )

    found: list[Solution] = []
    k = best.end.mixture.k
    roomy = rows.n >= 4 * k * problem.family.least_rows(rows.d)
    for _ in range(k - 2 if roomy else 0):
        doubled = run_in_family(
            problem, split_components(best.end.mixture, np.arange(k), rows.scales), monitor
        )
        better = doubled and run_in_family(problem, merge_down(doubled.end.mixture, k), monitor)
        bar = best.end.log_likelihood + _WORTHWHILE * rows.total_weight
        if not better or better.collapsed or better.end.log_likelihood < bar:
            break
        if crispness(better) < crispness(best):
            break
        found.append(best := better)
        monitor.report_best(best.end)
    return found


def _on_all_rows(
    problem: Problem, solutions: list[Solution], seed: int, stopping: Stopping, monitor: Monitor
) -> list[Solution]:
    """Rank a subsample's solutions on all the rows, spending passes only on those that may win."""
    solutions = distinct([refine(problem, one, EVALUATE, monitor) for one in solutions], problem)
    bar = solutions[0].end.log_likelihood - _CONTENDING * problem.rows.total_weight
    close = sum(one.end.log_likelihood > bar for one in solutions[:_CONTENDERS])
    if close > 1:
        larger = on_subsample(problem, solutions[0].end.mixture.k, seed, LARGER_SUBSAMPLE)
        solutions[:close] = [
            refine(problem, refine(larger, one, SHORT_RUN, monitor), EVALUATE, monitor)
            for one in solutions[:close]
        ]
        solutions = distinct(solutions, problem)
    return distinct([refine(problem, solutions[0], stopping, monitor), *solutions[1:]], problem)
