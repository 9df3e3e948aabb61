"""Chooses between Gaussian and t components, and the degrees of freedom of the t."""

import math
from collections.abc import Callable
from dataclasses import replace

from gmmstudio.engine.model.component import StudentT
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.split_merge import merge_down
from gmmstudio.engine.monitor import CancelOnly, Monitor
from gmmstudio.engine.search.local_optima import distinct, refine, run_in_family, short_run
from gmmstudio.engine.search.multi_start import on_subsample
from gmmstudio.engine.selection.choice import Selection, bic_of
from gmmstudio.options.fit_options import Stopping

# The likelihood is too flat between these to tell more apart. Under 3 a t has no variance.
DEGREES_OF_FREEDOM = (3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 30.0)
_CLEARLY_BETTER = 10.0  # in BIC: "very strong" evidence on the usual scale for Bayes factors


def with_t_if_needed(
    choose: Callable[[Problem, Monitor], Selection],
    gaussian: Selection,
    fewest: int,
    monitor: Monitor,
) -> Selection:
    """Choose again among t mixtures if one, of `fewest` components or more, beats the Gaussians."""
    mixture = gaussian.solutions[0].end.mixture
    plain = on_subsample(gaussian.problem, mixture.k, seed=0)
    heavy = plain.with_dof(StudentT.dof)
    target = bic_of(plain, refine(plain, gaussian.solutions[0], short_run(plain), monitor))
    previous = math.inf
    for k in range(mixture.k, fewest - 1, -1):
        solution = run_in_family(heavy, merge_down(mixture, k), monitor)
        if solution is None or (bic := bic_of(heavy, solution)) > previous:
            break
        if bic < target - _CLEARLY_BETTER:
            chosen = choose(gaussian.problem.with_dof(StudentT.dof), CancelOnly(monitor))
            return chosen if chosen.bic < gaussian.bic else gaussian
        mixture, previous = solution.end.mixture, bic
    return gaussian


def with_best_dof(chosen: Selection, stopping: Stopping, monitor: Monitor) -> Selection:
    """The solutions of a t mixture, continued at the likeliest degrees of freedom."""
    best = chosen.solutions[0]
    small = on_subsample(chosen.problem, best.end.mixture.k, seed=0)
    dof, highest = DEGREES_OF_FREEDOM[0], -math.inf
    # The likelihood has one peak, so the first fall ends the search.
    for each in DEGREES_OF_FREEDOM:
        reached = refine(small.with_dof(each), best, short_run(small), monitor).end.log_likelihood
        if reached < highest:
            break
        dof, highest = each, reached
    if dof == chosen.problem.component.dof:
        return chosen
    problem = chosen.problem.with_dof(dof)
    kept = chosen.solutions if small is chosen.problem else [best]  # each costs many full passes
    solutions = [refine(problem, one, stopping, monitor) for one in kept]
    return replace(chosen, problem=problem, solutions=distinct(solutions, problem))
