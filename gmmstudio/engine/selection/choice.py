"""Chooses the number of components and the covariance family.

Every candidate (a K and a family) is screened with a short run. Those that might win are
converged, and the best few, the leaders, get the full search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gmmstudio.engine.data.neighbours import has_shapes
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.loop import EVALUATE
from gmmstudio.engine.model.component import SingularCovariance
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Candidate, Solution
from gmmstudio.engine.model.scoring import classification_entropy, score_rows
from gmmstudio.engine.model.split_merge import by_scatter, count_modes, merge_down, split_components
from gmmstudio.engine.monitor import SILENT, CancelOnly, Monitor
from gmmstudio.engine.search.factor_scores import ScoreMixtures
from gmmstudio.engine.search.local_optima import (
    distinct,
    refine,
    run_from,
    run_in_family,
    short_run,
    shortened,
)
from gmmstudio.engine.search.multi_start import LARGER_SUBSAMPLE, on_subsample, search
from gmmstudio.engine.search.partitions import Partition, score_space, spaces_for
from gmmstudio.engine.selection.model_table import ModelTable
from gmmstudio.engine.selection.pruning import (
    BOUNDING_FAMILIES,
    dropped_siblings,
    reason_to_drop,
    reason_to_skip,
)
from gmmstudio.engine.threads import parallel_map, threads_if_worth
from gmmstudio.options.fit_options import Criterion, Stopping

FIRST_RANGE = range(1, 10)  # the values of K that are always tried, as in mclust
HIGHEST_AUTOMATIC_K = 50  # bounds the time that an automatic choice can take

_SCREENING = Stopping(tolerance=2e-4, max_iterations=20)  # rough, since every candidate gets it
_CARRIED_FAMILIES = 3  # how many go past the first range, where fits cost more
_JUMP_FROM, _JUMP_FACTOR = 5, 3  # from a best K of 5, try 3K too; `extend` says why
# Of the added components, the least share that must be new modes. Under 1, as clusters may touch.
_NEW_MODES = 1 / 3
_ROWS_PER_STRETCH = 12  # twice the rows that a tilted component in two columns needs
_SUBDIVIDES = "it only subdivides the clusters that fewer components find"
_MERGES = "not tried, as the leading factors show more groups than this"
_SPLITS = 3  # how many of the best model's widest components to try splitting; each costs a run
_CONTENDERS = 10  # the most candidates to converge; each costs a long run
_MARGIN, _MARGIN_PER_ROW = 40, 0.004  # what converging may yet take off a screened criterion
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
    chooser = _Chooser(problem, max(ks or FIRST_RANGE), table, seed, monitor, starts)
    chooser.screen_all(ks, monitor)
    chooser.calibrate()
    chooser.converge_contenders(stopping)
    monitor.advance(0.85)
    return chooser.search_leaders(stopping)


def screen_models(
    problem: Problem, ks: Sequence[int] | None, families: Sequence[Family], monitor: Monitor
) -> list[Candidate]:
    """The candidates that `select` would go on to converge and search, best first by BIC.

    No extra components are spent on following bands.
    """
    table = ModelTable(families, Criterion.BIC, monitor)
    _Chooser(problem, max(ks or FIRST_RANGE), table, 0, monitor, bands=False).screen_all(
        ks, monitor
    )
    return table.ranked


class _Chooser:
    """Fills in a table. With many rows, short runs use a subsample and are scored on a larger."""

    def __init__(
        self,
        problem: Problem,
        highest: int,
        table: ModelTable,
        seed: int,
        monitor: Monitor,
        starts: ScoreMixtures | None = None,
        bands: bool = True,
    ) -> None:
        self._table, self._seed, self._monitor = table, seed, CancelOnly(monitor)
        small = on_subsample(problem, highest, seed)
        larger = on_subsample(problem, highest, seed, LARGER_SUBSAMPLE)
        self._whole, self._larger, self._small = (
            {family: each.with_family(family) for family in table.families}
            for each in (problem, larger, small)
        )
        self._rows, self._subsampled = problem.rows, small is not problem
        self._spaces = spaces_for(small)
        self._follows_shapes = bands and problem.regularised and has_shapes(small.rows)
        self._distinct_rows = problem.rows.count_distinct(max(highest, HIGHEST_AUTOMATIC_K))
        self._highest, self._starts = highest, starts
        # Further runs cost too much on a large table, and seldom find more along one column.
        self._brief = self._subsampled or bool(starts) or problem.rows.d == 1
        self._scores = starts and score_space(self._spaces[0].inliers, starts.scores)
        self._partitions: dict[int, list[Partition]] = {}
        self._found: dict[tuple[int, Family], list[Solution]] = {}  # by the full search

    def screen_all(self, ks: Sequence[int] | None, progress: Monitor) -> None:
        """Screen each family at each K, and then the neighbours of the best."""
        first, families = ks or FIRST_RANGE, self._table.families
        for done, k in enumerate(first, 1):
            with threads_if_worth(self._whole[families[-1]].work(k)):
                self.screen(k, families)
            progress.advance(0.7 * done / len(first))
        if ks is None:
            self.extend()
        if not self._starts:  # the fit that gave those has tried its own neighbours
            self.try_neighbours()
        elif self._table.ranked:
            best = self._table.ranked[0]
            again = dropped_siblings(best, self._table)
            self._table.record(parallel_map(lambda family: self._run(best.k, family), again))

    def screen(self, k: int, families: Sequence[Family]) -> None:
        """Give a short run with K components to each of these families that has had none."""
        wanted = [family for family in families if not self._table.get(k, family)]
        if k > self._distinct_rows:
            reason = f"only {self._distinct_rows} distinct rows"
            self._table.record(Candidate(k, family, reason=reason) for family in wanted)
        elif self._starts and k < self._starts.fewest:
            self._table.record(Candidate(k, family, reason=_MERGES) for family in wanted)
        elif wanted:
            if k not in self._partitions:
                self._partitions[k] = self._partitions_into(k)
            # These go first because `reason_to_skip` judges the others by their results.
            first = [family for family in wanted if family.factored or family in BOUNDING_FAMILIES]
            for batch in (first, [family for family in wanted if family not in first]):
                self._table.record(parallel_map(lambda family: self._screened(k, family), batch))

    def _partitions_into(self, k: int) -> list[Partition]:
        def best(i: int) -> Partition:
            rng = np.random.default_rng([self._seed, i])
            return self._spaces[i].from_best_kmeans(k, rng, self._monitor)

        unique: dict[object, Partition] = {}
        for partition in parallel_map(best, range(len(self._spaces))):
            unique.setdefault(partition.signature, partition)
        if self._scores and self._starts and k in self._starts.by_k:
            partition = self._scores.from_mixture(self._starts.by_k[k])
            unique[partition.signature] = partition
        if self._rows.known is not None:
            unique[None] = self._spaces[0].from_known(k, np.random.default_rng(self._seed))
        elif k not in FIRST_RANGE and self._follows_shapes:
            unique[None] = self._spaces[0].from_stretches(k)
        return list(unique.values())

    def _screened(self, k: int, family: Family) -> Candidate:
        small = self._small[family]
        if reason := reason_to_skip(small, k, self._table):
            return Candidate(k, family, reason=reason)
        if self._starts and (reason := reason_to_drop(small, k, self._highest, self._table)):
            return Candidate(k, family, reason=reason)
        return self._run(k, family)

    def _run(self, k: int, family: Family) -> Candidate:
        """The candidate from a short run from each partition that suits the family."""
        small = self._small[family]
        stopping = shortened(_SCREENING, small)
        suited = [p for p in self._partitions[k] if not (family.diagonal and p.space.whitened)]
        try:
            runs = [run_from(small, each.start(small), stopping, self._monitor) for each in suited]
            return self._from_short_run(family, distinct(runs, small)[0])
        except SingularCovariance:
            return Candidate(k, family, reason="a covariance became singular")

    def extend(self) -> None:
        """Go past the first range until the leader has been compared with its neighbours."""
        visited = set(FIRST_RANGE)
        while self._table.ranked:
            best = self._table.ranked[0].k
            nearby = [best + 1, best + 2, best - 1]
            # Many evenly spaced clusters look like a few stripes until K is near their number.
            if best >= _JUMP_FROM and max(visited) < 2 * best:
                nearby.append(_JUMP_FACTOR * best)
            # Likewise, only many short components can follow the turns of a spiral.
            if self._follows_shapes:
                nearby.append(min(HIGHEST_AUTOMATIC_K, self._rows.n // _ROWS_PER_STRETCH))
            k = next((k for k in nearby if 0 < k <= HIGHEST_AUTOMATIC_K and k not in visited), 0)
            if not k:
                # Drop a jump that lost, so that the Ks in the table have no gap.
                self._table.forget_from(next(k for k in count(best) if k not in visited))
                self._screen_for_new_clusters(best, self._table.families)
                return
            visited.add(k)
            leading = list(dict.fromkeys(one.family for one in self._table.ranked))
            freest = self._table.families[-1:] if self._follows_shapes else ()
            self._screen_for_new_clusters(
                k, [*dict.fromkeys([*leading[:_CARRIED_FAMILIES], *freest])]
            )

    def _screen_for_new_clusters(self, k: int, families: Sequence[Family]) -> None:
        """Screen, but past the first range rule out candidates that add too few modes.

        Clusters are never quite Gaussian, so with enough rows more components always score better.
        """
        self.screen(k, families)
        below = next((one for one in self._table.ranked if one.k < k), None)
        if k in FIRST_RANGE or below is None:
            return
        needed = count_modes(below.mixture) + max((k - below.k) * _NEW_MODES, 1)
        self._table.record(
            replace(one, reason=_SUBDIVIDES)
            for one in self._table.ranked_at(k)
            if not one.reason and count_modes(one.mixture) < needed
        )

    def try_neighbours(self) -> None:
        """Try the leader with two components merged, or one split, as starts for K ± 1."""
        tried: set[tuple[int, Family]] = set()
        while (ranked := self._table.ranked) and (ranked[0].k, ranked[0].family) not in tried:
            leader, scales = ranked[0], self._rows.scales
            tried.add((leader.k, leader.family))
            if leader.k > max(self._rows.n_classes, 1):
                self._try_start(merge_down(leader.mixture, leader.k - 1), leader.family)
            if leader.k + 1 in FIRST_RANGE:
                for source in by_scatter(leader.mixture, scales)[:_SPLITS, None]:
                    self._try_start(split_components(leader.mixture, source, scales), leader.family)

    def _try_start(self, start: Mixture, family: Family) -> None:
        known = self._table.get(start.k, family)
        if not known or not known.solution or (known.reason and not known.solution.collapsed):
            return
        if run := run_in_family(self._small[family], start, self._monitor):
            new = self._from_short_run(family, run)
            if new.fitted.rank < known.fitted.rank:
                self._table.record([new])

    def calibrate(self) -> None:
        """Correct the subsample's likelihoods by the leader's error, which all nearly share."""
        for leader in self._table.ranked[:1]:
            whole, estimate = self._whole[leader.family], leader.fitted
            if self._larger[leader.family].rows is not whole.rows:
                exact = refine(whole, estimate, EVALUATE, self._monitor)
                self._table.shift(exact.end.log_likelihood - estimate.end.log_likelihood)

    def converge_contenders(self, stopping: Stopping) -> None:
        """Continue the runs of the candidates that are close enough to the leader to win."""
        margin = _MARGIN + _MARGIN_PER_ROW * self._rows.total_weight
        contenders = self._table.leaders(_CONTENDERS, margin)
        self._table.record(parallel_map(lambda one: self._converged(one, stopping), contenders))

    def _converged(self, candidate: Candidate, stopping: Stopping) -> Candidate:
        """Continue from the candidate's own short run, and from the best of the other families."""
        problem = self._whole[candidate.family]
        own = refine(problem, candidate.fitted, short_run(problem), self._monitor)
        if self._brief:
            return self._candidate(candidate.family, own)
        others = [one for one in self._table.ranked_at(candidate.k)[:2] if one is not candidate]
        borrowed = [run_in_family(problem, other.mixture, self._monitor) for other in others]
        best = distinct([own, *borrowed], problem)[0]
        return self._candidate(candidate.family, refine(problem, best, stopping, self._monitor))

    def search_leaders(self, stopping: Stopping) -> Selection:
        """Give the best few candidates the full search, and choose the best of them."""
        leaders = self._table.leaders(1 if self._brief else _MOST_SEARCHED, _SEARCH_MARGIN)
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
            solutions = _searched(problem, one, self._seed, stopping, self._monitor, starts)
            self._found[one.k, one.family] = solutions
            self._table.record([searched_candidate(problem, solutions[0])])
        return next(one for one in self._table.ranked if (one.k, one.family) in self._found)

    def _worth_other_families(self, best: Candidate) -> bool:
        problem = self._whole[best.family]
        costly = self._subsampled or best.k > _MOST_SEARCHED_K
        return problem.regularised and not (costly or problem.wide)

    def _runners_up(self, best: Candidate) -> list[Candidate]:
        """Start other families from the best optimum, and return those that may now win."""
        for other in self._table.ranked_at(best.k)[: _CARRIED_FAMILIES + 1]:
            if (other.k, other.family) not in self._found:
                self._try_start(best.mixture, other.family)
        cheap = self._whole[best.family].work(best.k) < _CHEAP
        limit = self._table.value(best) + _RUNNER_UP_MARGIN * cheap
        return [
            one
            for one in self._table.ranked_at(best.k)[:2]
            if (one.k, one.family) not in self._found and self._table.value(one) < limit
        ]

    def _from_short_run(self, family: Family, solution: Solution) -> Candidate:
        if self._subsampled:
            solution = refine(self._larger[family], solution, EVALUATE, self._monitor)
        return self._candidate(family, solution)

    def _candidate(self, family: Family, solution: Solution) -> Candidate:
        return _candidate(self._whole[family], solution, self._small[family].rows)


def search_candidate(
    problem: Problem, candidate: Candidate, seed: int, stopping: Stopping, monitor: Monitor
) -> Candidate:
    """Give the full search to a candidate that has had only a short run."""
    problem = problem.with_family(candidate.family)
    best = _searched(problem, candidate, seed, stopping, monitor)[0]
    new = searched_candidate(problem, best)
    return replace(new, reason=_SUBDIVIDES) if candidate.reason == _SUBDIVIDES else new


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
    return replace(_candidate(problem, solution, problem.rows), converged=solution.end.converged)


def _candidate(problem: Problem, solution: Solution, rows: Rows) -> Candidate:
    """Score a solution. ICL's entropy comes from `rows`, which may be a subsample."""
    end = solution.end
    entropy = classification_entropy(score_rows(end.mixture, rows), rows)
    n_parameters = problem.n_parameters(end.mixture.k)
    criteria = Criteria(end.log_likelihood, n_parameters, problem.rows.total_weight, entropy)
    reason = "a component collapsed" if solution.collapsed else ""
    return Candidate(end.mixture.k, problem.family, criteria, solution, reason)
