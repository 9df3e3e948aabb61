"""What the user should know about a finished fit before trusting it."""

from collections.abc import Iterator

import numpy as np

from gmmstudio.analysis.notices import (
    ANY_FAMILY,
    EQUAL_SIZES,
    MORE_ITERATIONS,
    NO_NOISE,
    Notice,
    try_k,
)
from gmmstudio.analysis.run import Run
from gmmstudio.analysis.stability import close_rival
from gmmstudio.arrays import Integers
from gmmstudio.engine.collapse import collapsed, flat_columns
from gmmstudio.engine.mixture import NOISE, Mixture
from gmmstudio.engine.moves import count_bumps
from gmmstudio.engine.noise import has_a_net
from gmmstudio.engine.selection import HIGHEST_AUTOMATIC_K
from gmmstudio.engine.step import Step
from gmmstudio.options.fit_options import Ending, Noise
from gmmstudio.options.parsing import AUTO
from gmmstudio.words import counted, in_rows, named

_FEW_VALUES = 7


def diagnose(run: Run, end: Step, labels: Integers, restarts: int) -> Iterator[Notice]:
    if end.ending is None:
        yield Notice(f"Stopped at iteration {end.iteration}, before EM had converged.")
    elif end.ending is Ending.CAP:
        text = "EM reached the iteration limit before it converged, so the fit may still change."
        yield Notice(text, MORE_ITERATIONS)
    yield from _collapse(run, end)
    if restarts or (run.fit.solution and run.fit.solution.recovered):
        yield Notice("A component collapsed or emptied, and was restarted by splitting another.")
    if run.fit.problem.noise and run.settings.noise is Noise.AUTO:
        rows = run.dataset.usable.table_rows(np.flatnonzero(labels == NOISE))
        taken = f": it holds {counted(len(rows), 'row')} ({in_rows(rows)})" if len(rows) else ""
        yield Notice(f"A noise component is on because of outliers{taken}.", NO_NOISE)
    if run.fit.cells and run.settings.fixed_k is None:
        yield from _edge_of_range(run, end.mixture.k)
        yield from _surplus_clusters(run, end.mixture)
    elif run.fit.solution and run.fit.problem.noise:
        yield from _cluster_of_tails(end.mixture)
    yield from close_rival(run)


def _edge_of_range(run: Run, k: int) -> Iterator[Notice]:
    highest = run.settings.k[1] if run.settings.k else HIGHEST_AUTOMATIC_K
    if k == highest:
        yield Notice(f"The best K, {k}, is the highest that was tried; more may fit better.")
    elif not run.settings.k and k > highest // 2:
        yield Notice(f"K above {highest} was not tried; if you expect more clusters, set K.")


def _surplus_clusters(run: Run, mixture: Mixture) -> Iterator[Notice]:
    """A criterion counts the Gaussians that describe the data, which may outnumber its groups."""
    coarse = np.array([len(values) <= _FEW_VALUES for values, _ in run.dataset.rows.levels])
    if (peaks := count_bumps(mixture)) < mixture.k:
        yield Notice(
            f"The {mixture.k} clusters form only {counted(peaks, 'separate peak')}. They may "
            "overlap, or several may share one skewed or heavy-tailed group; "
            f"compare with K = {peaks}.",
            try_k(peaks),
        )
    elif coarse.any() and not coarse.all():
        peaks = count_bumps(mixture.marginal(np.flatnonzero(~coarse)))
        names = named([run.dataset.columns[j] for j in np.flatnonzero(coarse)])
        if peaks < mixture.k:
            yield Notice(
                f"Some clusters differ mainly in columns with few values ({names}); "
                f"compare with K = {peaks}, or leave those out.",
                try_k(peaks),
            )


def _cluster_of_tails(mixture: Mixture) -> Iterator[Notice]:
    if count_bumps(mixture) < mixture.k and has_a_net(mixture):
        yield Notice(
            "One cluster has no peak of its own, and spreads widely around the others. If it only "
            "holds their heavy tails, two real groups may be left sharing a cluster.",
            EQUAL_SIZES,
        )


def _collapse(run: Run, end: Step) -> Iterator[Notice]:
    problem, columns, k = run.fit.problem, run.dataset.columns, end.mixture.k
    rows, family = problem.rows, problem.family
    cure = None if run.settings.covariance == AUTO else ANY_FAMILY
    if collapsed(problem, end).any():
        if rows.n < family.rows_needed(k, rows.d):
            simpler = "" if family.diagonal else ", or diagonal or spherical covariances"
            cause = (
                f"{counted(rows.n, 'row')} are too few to estimate {family.name} covariances for "
                f"{counted(rows.d, 'column')}, so the fit is unreliable; "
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
        yield Notice(cause, cure)
        return
    higher = [one for one in run.fit.rivals if one.end.log_likelihood > end.log_likelihood]
    flat_in_higher = {j for one in higher if one.collapsed for j in flat_columns(problem, one.end)}
    if flat_in_higher:
        names = named([columns[j] for j in sorted(flat_in_higher)])
        yield Notice(f"Passed over a likelier fit that collapses onto a repeated value of {names}.")
