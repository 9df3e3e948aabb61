"""The default fit: varied starts, short runs, the best polished, and the rivals kept."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.engine.collapse import collapsed, reseed, split
from gmmstudio.engine.em import Problem, Step, em_steps, summit
from gmmstudio.engine.families import family_named
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.partitions import Ground, Partition
from gmmstudio.engine.scoring import SingularCovariance
from gmmstudio.engine.stopping import Ending, Stopping
from gmmstudio.engine.subsample import subsample
from gmmstudio.engine.threads import parallel_map

STARTS = 32

_SHORT = Stopping(tolerance=1e-5, max_iterations=40)
_FINALISTS = 8
_FEWEST_STARTS = 8
_STARTS_WORK = 2_000_000_000  # of one pass from every start, beyond which there are fewer
_CONTENDING = 0.01  # in log-likelihood for each row
_REPLAY_WORK = 5_000_000_000
_LONGEST_REPLAY = 200


@dataclass(frozen=True, eq=False)
class Solution:
    """A local optimum."""

    start: Mixture
    end: Step
    collapsed: bool
    reached: int = 1  # by how many starts
    recovered: bool = False  # whether it came from restarting a collapsed component

    @property
    def rank(self) -> tuple[bool, float]:
        return self.collapsed, -self.end.log_likelihood


def climb_from(
    problem: Problem, start: Mixture, stopping: Stopping, monitor: Monitor
) -> Solution | None:
    """None if a covariance turns singular, as it can with the floors off."""
    try:
        end = summit(problem, start, stopping, monitor)
    except SingularCovariance:
        return None
    return Solution(start, end, bool(collapsed(problem, end).any()))


def polish(problem: Problem, solution: Solution, stopping: Stopping, monitor: Monitor) -> Solution:
    better = climb_from(problem, solution.end.mixture, stopping, monitor)
    if better is None:
        return replace(solution, collapsed=True)
    end = replace(better.end, iteration=solution.end.iteration + better.end.iteration)
    return replace(solution, end=end, collapsed=better.collapsed)


def _same(a: Solution, b: Solution, problem: Problem) -> bool:
    gap = abs(a.end.log_likelihood - b.end.log_likelihood) / problem.rows.total_weight
    if gap > 1e-3 or a.collapsed != b.collapsed:
        return False
    first, second = a.end.mixture, b.end.mixture
    variances = np.diagonal(first.covariances, axis1=1, axis2=2)[:, None]
    distances = (np.square(first.means[:, None] - second.means) / variances).mean(axis=2)
    return bool(max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.2**2)


def distinct(solutions: Sequence[Solution | None], problem: Problem) -> list[Solution]:
    """Best first, with those that found the same optimum merged."""
    kept: list[Solution] = []
    for solution in sorted(filter(None, solutions), key=lambda solution: solution.rank):
        twin = next((i for i, other in enumerate(kept) if _same(other, solution, problem)), None)
        if twin is None:
            kept.append(solution)
        else:
            kept[twin] = replace(kept[twin], reached=kept[twin].reached + solution.reached)
    if not kept:
        raise SingularCovariance
    return kept


class _Search:
    def __init__(self, problem: Problem, k: int, seed: int, monitor: Monitor) -> None:
        self._k, self._seed, self._monitor = k, seed, monitor
        self._problem = on_subsample(problem, k, seed)
        self._ground = Ground(self._problem.rows, problem.noise)
        self._best: Solution | None = None
        self._lock, self._done = threading.Lock(), itertools.count(1)

    def run(self, starts: int | None, hints: Sequence[Mixture], stopping: Stopping) -> list[Solution]:
        problem = self._problem
        if starts is None:
            starts = min(max(_STARTS_WORK // problem.work(self._k), _FEWEST_STARTS), STARTS)
        recipes = parallel_map(self._recipe, range(starts if self._k > 1 else 1))
        alike: dict[tuple[bytes, bool], list[Partition]] = {}
        for partition, tied_first in recipes:
            alike.setdefault((partition.signature, tied_first), []).append(partition)
        found = parallel_map(
            lambda key: self._explore(alike[key], key[1], len(alike)), list(alike)
        ) + [climb_from(problem, hint, _SHORT, self._monitor) for hint in hints]
        finalists = distinct(found, problem)[:_FINALISTS]
        return distinct(
            parallel_map(lambda one: polish(problem, one, stopping, self._monitor), finalists),
            problem,
        )

    def _recipe(self, index: int) -> tuple[Partition, bool]:
        """Start number `index`: a partition, and whether to fit a tied covariance first."""
        rng = np.random.default_rng([self._seed, index])
        space = self._ground.whitened if index % 2 else self._ground.standardised
        if index < 2:
            return space.best(self._k, rng, self._monitor), False
        kind = index // 2 % 4
        if kind < 2:
            return space.settled(self._k, rng, self._monitor), kind == 1
        return space.seeded(self._k, rng), kind == 3

    def _explore(self, alike: list[Partition], tied_first: bool, of: int) -> Solution | None:
        problem, monitor = self._problem, self._monitor
        try:
            if tied_first:
                family = family_named("EEI" if problem.family.diagonal else "EEE")
                tied = replace(problem, family=family)
                rough = summit(tied, self._ground.start(tied, alike[0]), _SHORT, monitor)
                start = into_family(problem, rough.mixture)
            else:
                start = self._ground.start(problem, alike[0])
        except SingularCovariance:
            return None
        solution = climb_from(problem, start, _SHORT, monitor)
        if solution is None:
            return None
        solution = replace(self._recover(solution), reached=len(alike))
        with self._lock:
            leads = self._best is None or solution.rank < self._best.rank
            self._best = solution if leads else self._best
            monitor.advance(0.8 * next(self._done) / of, solution.end if leads else None)
        return solution

    def _recover(self, solution: Solution) -> Solution:
        problem = self._problem
        failed = collapsed(problem, solution.end) if solution.collapsed else None
        if failed is None or failed.all():
            return solution
        start = into_family(problem, reseed(solution.end.mixture, failed, problem.rows.scales))
        again = climb_from(problem, start, _SHORT, self._monitor)
        return replace(again, recovered=True) if again and again.rank < solution.rank else solution


def into_family(problem: Problem, mixture: Mixture) -> Mixture:
    """One EM step, after which any mixture belongs to the problem's family."""
    *_, last = em_steps(problem, mixture, Stopping(tolerance=0, max_iterations=1))
    return last.mixture


def on_subsample(problem: Problem, k: int, seed: int) -> Problem:
    rows = subsample(problem.rows, k, np.random.default_rng(seed))
    return problem if rows is problem.rows else replace(problem, rows=rows, whole=problem)


def on_all_rows(
    problem: Problem, solutions: Sequence[Solution], stopping: Stopping, monitor: Monitor
) -> list[Solution]:
    """Rank a subsample's solutions on all the rows, spending passes only on those that may win."""
    for margin, rule in ((np.inf, Stopping(max_iterations=0)), (_CONTENDING, _SHORT), (0, stopping)):
        cut = solutions[0].end.log_likelihood - margin * problem.rows.total_weight
        solutions = distinct(
            [
                polish(problem, one, rule, monitor)
                if one.end.log_likelihood >= cut and (margin == np.inf or index < 3)
                else one
                for index, one in enumerate(solutions)
            ],
            problem,
        )
    return list(solutions)


def search(
    problem: Problem,
    k: int,
    seed: int,
    stopping: Stopping = Stopping(),  # noqa: B008
    monitor: Monitor = SILENT,
    starts: int | None = None,
    hints: Sequence[Mixture] = (),
) -> list[Solution]:
    """The distinct solutions found, best first and collapsed ones last."""
    runner = _Search(problem, k, seed, monitor)
    solutions = runner.run(starts, hints, stopping)
    if runner._problem is not problem:
        solutions = on_all_rows(problem, solutions, stopping, monitor)
    return solutions


def replay(problem: Problem, solution: Solution, stopping: Stopping) -> Iterator[Step]:
    """A solution's run as plain EM from its start. One last step stands for whatever remains."""
    end = solution.end
    longest = min(_REPLAY_WORK // problem.work(end.mixture.k), _LONGEST_REPLAY)
    capped = replace(stopping, max_iterations=min(longest, stopping.max_iterations - 1))
    shown, skipped = 0, end.iteration
    for step in em_steps(problem, solution.start, capped):
        if step.log_likelihood >= end.log_likelihood:
            skipped = 0
            break
        yield replace(step, ending=None)
        shown += 1
        if step.ending not in (None, Ending.CAP) and _same(solution, replace(solution, end=step), problem):
            skipped = 0
    yield replace(end, iteration=shown, skipped=skipped)
