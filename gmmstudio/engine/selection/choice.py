"""Chooses the number of components and the covariance family.

Every candidate (a K and a family) is screened with a short run. Those that might win are
converged, and the best few, the leaders, get the full search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Candidate, Solution
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.search.factor_scores import ScoreMixtures
from gmmstudio.engine.search.local_optima import (
    SHORT_RUN,
    distinct,
    refine,
    run_in_family,
)
from gmmstudio.engine.search.multi_start import search
from gmmstudio.engine.selection.model_table import ModelTable
from gmmstudio.engine.selection.screening import (
    CARRIED_FAMILIES,
    FIRST_RANGE,
    SUBDIVIDES,
    Screening,
    candidate_of,
)
from gmmstudio.engine.threads import parallel_map
from gmmstudio.options.fit_options import Criterion, Stopping

_CONTENDERS = 10  # the most candidates to converge; each costs a long run
_MARGIN, _MARGIN_PER_ROW = 40, 0.004  # what converging may yet take off a screened criterion
_MARGIN_PER_CELL = 0.015  # likewise, with many columns for the rows
_MOST_SEARCHED = 3  # candidates that get the full search, which is the costliest step
# So many components mostly trace a shape, where a better optimum would give the same clusters.
_MOST_SEARCHED_K = 12
# Where a pass costs under so many multiply-adds, the second family at the best K is searched too,
# if it is within what a full search often takes off a criterion.
_CHEAP, _RUNNER_UP_MARGIN = 200_000, 20
_STARTS_FOR_ONE_COLUMN = 8  # along a line, more starts only repeat the same few partitions
_SEARCH_MARGIN = 6  # in the criterion; a greater gap in BIC is "strong" evidence on the usual scale


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen model and its solutions, with the candidates that it was compared with."""

    problem: Problem  # with the chosen family
    solutions: list[Solution]  # for the chosen K, best first
    candidates: tuple[Candidate, ...] = ()

    @property
    def bic(self) -> float:
        """That of the best solution."""
        return bic_of(self.problem, self.solutions[0])


def bic_of(problem: Problem, solution: Solution) -> float:
    """A solution's BIC, in the units of the fit."""
    n_parameters = problem.n_parameters(solution.end.mixture.k)
    return Criteria(solution.end.log_likelihood, n_parameters, problem.rows.total_weight, 0).bic


def select(
    problem: Problem,
    ks: Sequence[int] | None,
    families: Sequence[Family],
    criterion: Criterion,
    seed: int,
    stopping: Stopping,
    monitor: Monitor = SILENT,
    starts: ScoreMixtures | None = None,
) -> Selection:
    """Choose among these Ks and families. With `ks` None, try 1 to 9, and more if needed.

    A table of many columns has further `starts`, and fewer of its models are tried.
    """
    table = ModelTable(families, criterion, monitor)
    screening = Screening(problem, max(ks or FIRST_RANGE), table, seed, monitor, starts)
    screening.screen_all(ks, monitor)
    screening.calibrate()
    chooser = _Chooser(screening)
    chooser.converge_contenders(stopping)
    monitor.advance(0.85)
    return chooser.search_leaders(stopping)


class _Chooser:
    """Takes the screened candidates that might win to their optima."""

    def __init__(self, screening: Screening) -> None:
        self._screening, self._table, self._whole = screening, screening.table, screening.whole
        self._monitor = screening.monitor
        self._found: dict[tuple[int, Family], list[Solution]] = {}  # by the full search

    def converge_contenders(self, stopping: Stopping) -> None:
        """Continue the runs of the candidates that are close enough to the leader to win."""
        problem = self._whole[self._table.families[0]]
        most, per_row = _CONTENDERS, _MARGIN_PER_ROW
        if problem.has_many_columns and problem.wide:  # whose short runs were the shortest
            most, per_row = _MOST_SEARCHED, _MARGIN_PER_CELL * problem.rows.n_measured
        contenders = self._table.leaders(most, _MARGIN + per_row * problem.rows.total_weight)
        self._table.record(parallel_map(lambda one: self._converged(one, stopping), contenders))

    def _converged(self, candidate: Candidate, stopping: Stopping) -> Candidate:
        """Continue from the candidate's own short run, and from the best of the other families."""
        problem = self._whole[candidate.family]
        own = refine(problem, candidate.fitted, SHORT_RUN, self._monitor)
        if self._screening.brief:
            return self._screening.candidate(candidate.family, own)
        others = [one for one in self._table.ranked_at(candidate.k)[:2] if one is not candidate]
        borrowed = [run_in_family(problem, other.mixture, self._monitor) for other in others]
        best = distinct([own, *borrowed], problem)[0]
        return self._screening.candidate(
            candidate.family, refine(problem, best, stopping, self._monitor)
        )

    def search_leaders(self, stopping: Stopping) -> Selection:
        """Give the best few candidates the full search, and choose the best of them."""
        only_best = self._screening.subsampled or self._screening.rows.d == 1
        leaders = self._table.leaders(1 if only_best else _MOST_SEARCHED, _SEARCH_MARGIN)
        # Where nothing could be fitted, the simplest candidate is tried regardless.
        leaders = leaders or [self._table.in_order()[0]]
        best = self._best_after_searching(leaders, stopping)
        if self._worth_other_families(best):
            best = self._best_after_searching(self._runners_up(best), stopping)
        candidates = self._table.in_order()
        return Selection(self._whole[best.family], self._found[best.k, best.family], candidates)

    def _best_after_searching(self, candidates: list[Candidate], stopping: Stopping) -> Candidate:
        """Give these the full search, and return the best of all that have had it."""
        for one in candidates:
            problem = self._whole[one.family]
            starts = _STARTS_FOR_ONE_COLUMN if problem.rows.d == 1 else None
            solutions = _searched(
                problem, one, self._screening.seed, stopping, self._monitor, starts
            )
            self._found[one.k, one.family] = solutions
            self._table.record([searched_candidate(problem, solutions[0])])
        return next(one for one in self._table.ranked if (one.k, one.family) in self._found)

    def _worth_other_families(self, best: Candidate) -> bool:
        problem = self._whole[best.family]
        costly = self._screening.subsampled or best.k > _MOST_SEARCHED_K
        return problem.regularised and not (costly or problem.wide)

    def _runners_up(self, best: Candidate) -> list[Candidate]:
        """Start other families from the best optimum, and return those that may now win."""
        for other in self._table.ranked_at(best.k)[: CARRIED_FAMILIES + 1]:
            if (other.k, other.family) not in self._found:
                self._screening.try_start(best.mixture, other.family)
        cheap = self._whole[best.family].work(best.k) < _CHEAP
        limit = self._table.value(best) + _RUNNER_UP_MARGIN * cheap
        return [
            one
            for one in self._table.ranked_at(best.k)[:2]
            if (one.k, one.family) not in self._found and self._table.value(one) < limit
        ]


def search_candidate(
    problem: Problem, candidate: Candidate, seed: int, stopping: Stopping, monitor: Monitor
) -> Candidate:
    """Give the full search to a candidate that has had only a short run."""
    problem = problem.with_family(candidate.family)
    best = _searched(problem, candidate, seed, stopping, monitor)[0]
    new = searched_candidate(problem, best)
    return replace(new, reason=SUBDIVIDES) if candidate.reason == SUBDIVIDES else new


def _searched(
    problem: Problem,
    candidate: Candidate,
    seed: int,
    stopping: Stopping,
    monitor: Monitor,
    starts: int | None = None,
) -> list[Solution]:
    """The search's solutions, with the candidate's own if no start of the search did as well."""
    if candidate.solution and (
        problem.wide or (problem.regularised and candidate.k > _MOST_SEARCHED_K)
    ):
        return [refine(problem, candidate.solution, stopping, monitor)]
    solutions = search(problem, candidate.k, seed, stopping, monitor, starts)
    if candidate.solution and candidate.solution.rank < solutions[0].rank:
        own = refine(problem, candidate.solution, stopping, monitor)
        return distinct([*solutions, replace(own, reached=1)], problem)
    return solutions


def searched_candidate(problem: Problem, solution: Solution) -> Candidate:
    """The candidate whose full search ended in this solution."""
    return replace(candidate_of(problem, solution, problem.rows), converged=solution.end.converged)
