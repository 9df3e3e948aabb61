"""Local optima: running EM to one, telling two apart, and replaying a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gmmstudio.engine.em.collapse import collapsed
from gmmstudio.engine.em.loop import converge, em_steps
from gmmstudio.engine.model.component import SingularCovariance
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Solution, Step
from gmmstudio.engine.model.split_merge import reseed
from gmmstudio.engine.monitor import Monitor
from gmmstudio.options.fit_options import Stopping

SHORT_RUN = Stopping(tolerance=1e-5, max_iterations=40)  # enough to rank starts, and cheap

# Runs that stop early end only near their optimum, so two of them count as the same within these.
_SAME_LIKELIHOOD = 1e-3  # in log-likelihood per row
_SAME_MEAN = 0.2  # standard deviations
_TIE = 1e-6  # in log-likelihood per row; a smaller lead says only where EM happened to stop
# With many columns, a rough run gets so many multiply-adds a component, or so many iterations.
_ROUGH_WORK, _FEWEST_ITERATIONS = 4_000_000, 3
_REPLAY_WORK = 2_500_000_000  # multiply-adds; a replay only shows a fit, so its cost is capped
_LONGEST_REPLAY = 200  # iterations; plain EM can take thousands, with little to see
_LONGEST_WIDE_REPLAY = 20  # with many columns, later iterations move nothing that a plot shows


def shortened(stopping: Stopping, problem: Problem) -> Stopping:
    """A rough run's rule, made rougher for many columns.

    There a start is seldom far from its optimum, and rival fits differ by far more likelihood.
    """
    if not problem.has_many_columns:
        return stopping
    longest = min(max(_ROUGH_WORK // problem.work(1), _FEWEST_ITERATIONS), stopping.max_iterations)
    tolerance = stopping.tolerance * problem.rows.n_measured
    return replace(stopping, tolerance=tolerance, max_iterations=longest)


def short_run(problem: Problem) -> Stopping:
    """The rule for a run that only ranks starts or models."""
    return shortened(SHORT_RUN, problem)


def run_from(
    problem: Problem, start: Mixture, stopping: Stopping, monitor: Monitor
) -> Solution | None:
    """Run accelerated EM. None if a covariance turns singular, as it can without floors."""
    try:
        end = converge(problem, start, stopping, monitor)
    except SingularCovariance:
        return None
    return Solution(start, end, bool(collapsed(problem, end).any()))


def refine(problem: Problem, solution: Solution, stopping: Stopping, monitor: Monitor) -> Solution:
    """Continue a solution's run, possibly on other rows. It keeps its original start."""
    further = run_from(problem, solution.end.mixture, stopping, monitor)
    if further is None:
        return replace(solution, collapsed=True)
    end = replace(further.end, iteration=solution.end.iteration + further.end.iteration)
    if further.end.iteration:
        return replace(solution, end=end, collapsed=further.collapsed)
    # No M-step ran, so what was known about collapse still holds.
    known = replace(solution.end, log_likelihood=end.log_likelihood, ending=end.ending)
    return replace(solution, end=known)


def run_in_family(problem: Problem, mixture: Mixture, monitor: Monitor) -> Solution | None:
    """A short run from a mixture of any family. One EM step brings it into the problem's."""
    try:
        *_, first = em_steps(problem, mixture, Stopping(tolerance=0, max_iterations=1))
    except SingularCovariance:
        return None
    return run_from(problem, first.mixture, short_run(problem), monitor)


def recover(problem: Problem, solution: Solution, monitor: Monitor) -> Solution:
    """The better of a solution and, if it collapsed, a run with the failed components restarted."""
    if not solution.collapsed or (failed := collapsed(problem, solution.end)).all():
        return solution
    restarted = reseed(solution.end.mixture, failed, problem.rows.scales)
    again = run_in_family(problem, restarted, monitor)
    return replace(again, recovered=True) if again and not again.collapsed else solution


def same_optimum(a: Step, b: Step, problem: Problem) -> bool:
    """Whether the likelihoods agree, and each mean of either mixture is near one of the other."""
    if abs(a.log_likelihood - b.log_likelihood) > _SAME_LIKELIHOOD * problem.rows.total_weight:
        return False
    variances = a.mixture.variances[:, None]
    offsets = a.mixture.means[:, None] - b.mixture.means
    distances = (np.square(offsets) / variances).mean(axis=2)
    return bool(max(distances.min(axis=0).max(), distances.min(axis=1).max()) < _SAME_MEAN**2)


def distinct(solutions: Sequence[Solution | None], problem: Problem) -> list[Solution]:
    """One solution for each optimum, best first and collapsed ones last.

    None stands for a run that failed. Raises SingularCovariance if they all did.
    """
    found = list(filter(None, solutions))
    if len(found) == 1:
        return found
    if not found:
        raise SingularCovariance
    tie = _TIE * problem.rows.total_weight
    groups: list[list[Solution]] = []
    for one in sorted(found, key=lambda solution: solution.rank):
        comparable = (group for group in groups if group[0].collapsed == one.collapsed)
        matching = next((g for g in comparable if same_optimum(g[0].end, one.end, problem)), None)
        if matching is None:
            groups.append(matching := [])
        matching.append(one)
    kept = []
    for group in groups:
        # Keep the earliest of those that tie, so that rounding does not decide which is shown.
        tied = [one for one in group if one.end.log_likelihood >= group[0].end.log_likelihood - tie]
        first = min(tied, key=lambda one: (one.recovered, found.index(one)))
        kept.append(replace(first, reached=sum(one.reached for one in group)))
    return kept


def replay(problem: Problem, solution: Solution, stopping: Stopping) -> Iterator[Step]:
    """Repeat a solution's run as plain EM. If that is long, the last step skips to the end."""
    end = solution.end
    affordable = _REPLAY_WORK // problem.work(end.mixture.k)
    longest = _LONGEST_WIDE_REPLAY if problem.has_many_columns else _LONGEST_REPLAY
    longest = min(affordable, longest, stopping.max_iterations - 1)
    shown, arrived = 0, False
    for step in em_steps(problem, solution.start, replace(stopping, max_iterations=longest)):
        overtaken = step.log_likelihood >= end.log_likelihood
        arrived = (overtaken or step.converged) and same_optimum(step, end, problem)
        if overtaken:
            break
        yield replace(step, ending=None)
        shown += 1
    yield replace(end, iteration=shown, skips_ahead=not arrived)
