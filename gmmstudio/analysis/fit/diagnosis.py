"""What the user should know about a finished fit before trusting it."""

from collections.abc import Iterator

import numpy as np

from gmmstudio.analysis.fit.run import Run
from gmmstudio.analysis.notices import (
    ANY_FAMILY,
    EQUAL_SIZES,
    MORE_ITERATIONS,
    NO_NOISE,
    Notice,
)
from gmmstudio.arrays import Integers
from gmmstudio.engine.em.collapse import flat_columns
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.split_merge import count_modes
from gmmstudio.engine.selection.noise import has_catch_all_component
from gmmstudio.engine.selection.screening import HIGHEST_AUTOMATIC_K
from gmmstudio.options.fit_options import Ending, Noise
from gmmstudio.options.parsing import AUTO
from gmmstudio.words import counted, in_rows, named


def diagnose(run: Run, end: Step, labels: Integers, restarts: int) -> Iterator[Notice]:
    """The notices about a run's last step, given its labels (N,) and count of restarts."""
    if end.ending is None:
        yield Notice(f"Stopped at iteration {end.iteration}, before EM had converged.")
    elif end.ending is Ending.CAP:
        text = "EM reached the iteration limit before it converged, so the fit may still change."
        yield Notice(text, MORE_ITERATIONS)
    yield from _collapse(run, end)
    if end.mixture.k > 1 and run.fit.problem.unidentified(end.mixture.k):
        yield Notice(
            "These classes have more parameters than there are patterns of answers, so quite "
            "different ones fit as well; use fewer clusters or more columns."
        )
    if restarts or (run.fit.solution and run.fit.solution.recovered):
        yield Notice("A component collapsed or emptied, and was restarted by splitting another.")
    if run.fit.problem.noise and run.settings.noise is Noise.AUTO:
        rows = run.dataset.usable.table_rows(np.flatnonzero(labels == NOISE))
        taken = f": it holds {counted(len(rows), 'row')} ({in_rows(rows)})" if len(rows) else ""
        yield Notice(f"A noise component is on because of outliers{taken}.", NO_NOISE)
    if run.fit.candidates and run.settings.fixed_k is None:
        yield from _edge_of_range(run)
    elif run.fit.solution and run.fit.problem.noise and not run.grouping.has_joins:
        yield from _catch_all_cluster(end.mixture)


def _edge_of_range(run: Run) -> Iterator[Notice]:
    """By the clusters: where components are joined, more of them would only be joined too."""
    k, highest = run.grouping.n_clusters, (run.settings.k or (1, HIGHEST_AUTOMATIC_K))[1]
    if k == highest:
        yield Notice(f"The best K, {k}, is the highest that was tried; more may fit better.")
    elif not run.settings.k and k > highest // 2:
        yield Notice(f"K above {highest} was not tried; if you expect more clusters, set K.")


def _catch_all_cluster(mixture: Mixture) -> Iterator[Notice]:
    if count_modes(mixture) < mixture.k and has_catch_all_component(mixture):
        yield Notice(
            "One cluster has no peak of its own, and spreads widely around the others. If it only "
            "holds their heavy tails, two real groups may be left sharing a cluster.",
            EQUAL_SIZES,
        )


def _collapse(run: Run, end: Step) -> Iterator[Notice]:
    problem, columns, k = run.fit.problem, run.dataset.columns, end.mixture.k
    rows, family = problem.rows, problem.family
    remedy = None if run.settings.covariance == AUTO else ANY_FAMILY
    if run.has_collapsed(end):
        if rows.n < family.rows_needed(k, rows.n_measured):
            simpler = "" if family.diagonal else ", or diagonal or spherical covariances"
            cause = (
                f"{counted(rows.n, 'row')} are too few to estimate {family.name} covariances for "
                f"{counted(rows.n_measured, 'column')}, so the fit is unreliable; "
                f"use fewer clusters{simpler}."
            )
        elif len(flat := flat_columns(problem, end)):
            names = named([columns[j] for j in flat])
            cause = (
                f"A cluster collapsed onto one repeated value of {names}, which inflates the "
                "likelihood; consider leaving that column out."
            )
        else:
            cause = (
                "A cluster collapsed onto a few rows, which inflates the likelihood; try fewer "
                "clusters or a simpler family."
            )
        yield Notice(cause, remedy)
        return
    higher = [one for one in run.fit.rivals if one.end.log_likelihood > end.log_likelihood]
    flat_in_higher = {j for one in higher if one.collapsed for j in flat_columns(problem, one.end)}
    if flat_in_higher:
        names = named([columns[j] for j in sorted(flat_in_higher)])
        yield Notice(f"Passed over a likelier fit that collapses onto a repeated value of {names}.")
