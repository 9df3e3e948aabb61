"""Chooses the number of components and the covariance family.

Every cell of the table gets a short run. Only those that might win are converged, and the leaders
get the full search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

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
from gmmstudio.engine.search.local_optima import (
    SHORT_RUN,
    distinct,
    refine,
    run_from,
    run_in_family,
)
from gmmstudio.engine.search.multi_start import LARGER_SUBSAMPLE, on_subsample, search
from gmmstudio.engine.search.partitions import Partition, spaces_for
from gmmstudio.engine.selection.model_table import ModelTable
from gmmstudio.engine.selection.pruning import BOUNDING_FAMILIES, reason_to_skip
from gmmstudio.engine.threads import parallel_map, threads_if_worth
from gmmstudio.options.fit_options import Criterion, Stopping

FIRST_RANGE = range(1, 10)
HIGHEST_AUTOMATIC_K = 50

_SCREEN = Stopping(tolerance=2e-4, max_iterations=20)
_CARRIED_FAMILIES = 3  # how many go on past the first range
_LEAP_FROM, _LEAP = 5, 3  # from this K up, so many times as many components are tried too
_NEW_BUMPS = 1 / 3  # the least share of the added components that must be clusters of their own
_SUBDIVIDES = "it only subdivides the clusters that fewer components find"
_SPLITS = 3
_CONTENDERS = 10
_CONTENDING, _CONTENDING_A_ROW = 40, 0.004  # how far behind a short run may be, in the criterion
_SEARCHED, _WORTH_A_SEARCH = 3, 6


@dataclass(frozen=True, eq=False)
class Selection:
    problem: Problem  # with the chosen family
    solutions: list[Solution]  # for the chosen K, best first
    candidates: tuple[Candidate, ...] = ()


def select(
    problem: Problem,
    ks: Sequence[int] | None,
    families: Sequence[Family],
    criterion: Criterion,
    seed: int,
    stopping: Stopping,
    monitor: Monitor = SILENT,
) -> Selection:
    """With `ks` None, try 1 to 9 and go on upward while the best sits at the edge."""
    first = ks or FIRST_RANGE
    chooser = _Chooser(problem, max(first), families, ModelTable(criterion, monitor), seed, monitor)
    for done, k in enumerate(first, 1):
        with threads_if_worth(problem.work(k)):
            chooser.screen(k, families)
        monitor.advance(0.7 * done / len(first))
    if ks is None:
        chooser.extend()
    chooser.try_neighbours()
    chooser.calibrate()
    chooser.converge_contenders(stopping)
    monitor.advance(0.85)
    return chooser.search_leaders(stopping)


class _Chooser:
    """Fills in a table. With many rows, short runs use a subsample and are scored on a larger."""

    def __init__(
        self,
        problem: Problem,
        highest: int,
        families: Sequence[Family],
        table: ModelTable,
        seed: int,
        monitor: Monitor,
    ) -> None:
        self._families, self._table, self._seed = families, table, seed
        self._monitor = CancelOnly(monitor)
        small = on_subsample(problem, highest, seed)
        larger = on_subsample(problem, highest, seed, LARGER_SUBSAMPLE)
        self._whole, self._larger, self._small = (
            {family: each.with_family(family) for family in families}
            for each in (problem, larger, small)
        )
        self._rows, self._subsampled = problem.rows, small is not problem
        self._spaces = spaces_for(small)
        self._distinct_rows = problem.rows.count_distinct(max(highest, HIGHEST_AUTOMATIC_K))
        self._partitions: dict[int, list[Partition]] = {}

    def screen(self, k: int, families: Sequence[Family]) -> None:
        """Give a short run to those of these cells that have had none."""
        wanted = [family for family in families if not self._table.get(k, family)]
        if k > self._distinct_rows:
            reason = f"only {self._distinct_rows} distinct rows"
            self._table.record(Candidate(k, family, reason=reason) for family in wanted)
        elif wanted:
            if k not in self._partitions:
                self._partitions[k] = self._partitions_into(k)
            first = [family for family in wanted if family.diagonal or family in BOUNDING_FAMILIES]
            for scene in (first, [family for family in wanted if family not in first]):
                self._table.record(parallel_map(lambda family: self._screened(k, family), scene))

    def _partitions_into(self, k: int) -> list[Partition]:
        def best(i: int) -> Partition:
            return self._spaces[i].best(k, np.random.default_rng([self._seed, i]), self._monitor)

        unlike: dict[object, Partition] = {}
        for partition in parallel_map(best, range(len(self._spaces))):
            unlike.setdefault(partition.signature, partition)
        return list(unlike.values())

    def _screened(self, k: int, family: Family) -> Candidate:
        small = self._small[family]
        if reason := reason_to_skip(small, k, self._table, self._families):
            return Candidate(k, family, reason=reason)
        try:
            runs = [
                run_from(small, partition.start(small), _SCREEN, self._monitor)
                for partition in self._partitions[k]
                if not (family.diagonal and partition.space.tilted)
            ]
            return self._cell_from_short_run(family, distinct(runs, small)[0])
        except SingularCovariance:
            return Candidate(k, family, reason="a covariance became singular")

    def extend(self) -> None:
        """Go past the first range until the leader has been compared with its neighbours."""
        visited = set(FIRST_RANGE)
        while self._table.ranked:
            best = self._table.ranked[0].k
            nearby = [best + 1, best + 2, best - 1]
            # Many evenly spaced clusters look like a few stripes until K is near their number.
            if best >= _LEAP_FROM and max(visited) < 2 * best:
                nearby.append(_LEAP * best)
            k = next((k for k in nearby if 0 < k <= HIGHEST_AUTOMATIC_K and k not in visited), 0)
            if not k:
                # A leap that lost is no part of the range that was compared.
                self._table.forget_from(next(k for k in count(best) if k not in visited))
                self._screen_for_new_clusters(best, self._families)
                return
            visited.add(k)
            leading = list(dict.fromkeys(cell.family for cell in self._table.ranked))
            self._screen_for_new_clusters(k, leading[:_CARRIED_FAMILIES])

    def _screen_for_new_clusters(self, k: int, families: Sequence[Family]) -> None:
        """Clusters are never quite Gaussian, so with enough rows a criterion falls for ever."""
        self.screen(k, families)
        below = next((cell for cell in self._table.ranked if cell.k < k), None)
        if k in FIRST_RANGE or below is None:
            return
        needed = count_modes(below.mixture) + max((k - below.k) * _NEW_BUMPS, 1)
        self._table.record(
            replace(cell, reason=_SUBDIVIDES)
            for cell in self._table.ranked_at(k)
            if not cell.reason and count_modes(cell.mixture) < needed
        )

    def try_neighbours(self) -> None:
        """The leader, with two components merged or one split, is a good start for the next K."""
        tried: set[tuple[int, Family]] = set()
        while (ranked := self._table.ranked) and (ranked[0].k, ranked[0].family) not in tried:
            leader, scales = ranked[0], self._rows.scales
            tried.add((leader.k, leader.family))
            if leader.k > 1:
                self._try(merge_down(leader.mixture, leader.k - 1), leader.family)
            if leader.k + 1 in FIRST_RANGE:
                for source in by_scatter(leader.mixture, scales)[:_SPLITS, None]:
                    self._try(split_components(leader.mixture, source, scales), leader.family)

    def _try(self, start: Mixture, family: Family) -> None:
        known = self._table.get(start.k, family)
        if not known or not known.solution or (known.reason and not known.solution.collapsed):
            return
        if run := run_in_family(self._small[family], start, self._monitor):
            cell = self._cell_from_short_run(family, run)
            if cell.fitted.rank < known.fitted.rank:
                self._table.record([cell])

    def calibrate(self) -> None:
        """A subsample errs by much the same for every model, so the leader's error corrects all."""
        for leader in self._table.ranked[:1]:
            whole, estimate = self._whole[leader.family], leader.fitted
            if self._larger[leader.family].rows is not whole.rows:
                exact = refine(whole, estimate, EVALUATE, self._monitor)
                self._table.shift(exact.end.log_likelihood - estimate.end.log_likelihood)

    def converge_contenders(self, stopping: Stopping) -> None:
        margin = _CONTENDING + _CONTENDING_A_ROW * self._rows.total_weight
        contenders = self._table.leaders(_CONTENDERS, margin)
        self._table.record(parallel_map(lambda cell: self._converged(cell, stopping), contenders))

    def _converged(self, cell: Candidate, stopping: Stopping) -> Candidate:
        """Carry on from the cell's own short run, and from the best of the other families."""
        problem = self._whole[cell.family]
        own = refine(problem, cell.fitted, SHORT_RUN, self._monitor)
        if self._subsampled:  # passes over all the rows are too dear for more
            return self._cell(cell.family, own)
        others = [other for other in self._table.ranked_at(cell.k)[:2] if other is not cell]
        borrowed = [run_in_family(problem, other.mixture, self._monitor) for other in others]
        best = distinct([own, *borrowed], problem)[0]
        return self._cell(cell.family, refine(problem, best, stopping, self._monitor))

    def search_leaders(self, stopping: Stopping) -> Selection:
        leaders = self._table.leaders(1 if self._subsampled else _SEARCHED, _WORTH_A_SEARCH)
        # Where nothing could be fitted, the least demanding cell is tried regardless.
        leaders = leaders or [self._table.in_order(self._families)[0]]
        found = {
            (cell.k, cell.family): _searched(
                self._whole[cell.family], cell, self._seed, stopping, self._monitor
            )
            for cell in leaders
        }
        self._table.record(
            _searched_cell(self._whole[family], solutions[0])
            for (_, family), solutions in found.items()
        )
        best = next(cell for cell in self._table.ranked if (cell.k, cell.family) in found)
        cells = self._table.in_order(self._families)
        return Selection(self._whole[best.family], found[best.k, best.family], cells)

    def _cell_from_short_run(self, family: Family, solution: Solution) -> Candidate:
        if self._subsampled:
            solution = refine(self._larger[family], solution, EVALUATE, self._monitor)
        return self._cell(family, solution)

    def _cell(self, family: Family, solution: Solution) -> Candidate:
        return _cell(self._whole[family], solution, self._small[family].rows)


def search_cell(
    problem: Problem, cell: Candidate, seed: int, stopping: Stopping, monitor: Monitor
) -> Candidate:
    """A cell that has had only a short run, after the full search for its model."""
    problem = problem.with_family(cell.family)
    searched = _searched_cell(problem, _searched(problem, cell, seed, stopping, monitor)[0])
    return replace(searched, reason=cell.reason) if cell.reason == _SUBDIVIDES else searched


def _searched(
    problem: Problem, cell: Candidate, seed: int, stopping: Stopping, monitor: Monitor
) -> list[Solution]:
    """The search's solutions, with the cell's own if no start of the search did as well."""
    solutions = search(problem, cell.k, seed, stopping, monitor)
    if cell.solution and cell.solution.rank < solutions[0].rank:
        own = refine(problem, cell.solution, stopping, monitor)
        return distinct([*solutions, replace(own, reached=1)], problem)
    return solutions


def _searched_cell(problem: Problem, solution: Solution) -> Candidate:
    return replace(_cell(problem, solution, problem.rows), converged=solution.end.converged)


def _cell(problem: Problem, solution: Solution, rows: Rows) -> Candidate:
    """ICL's charge for overlap comes from `rows`, which may be a subsample."""
    end = solution.end
    criteria = Criteria(
        end.log_likelihood,
        problem.n_parameters(end.mixture.k),
        problem.rows.total_weight,
        classification_entropy(score_rows(end.mixture, rows), rows),
    )
    reason = "a component collapsed" if solution.collapsed else ""
    return Candidate(end.mixture.k, problem.family, criteria, solution, reason)
