"""Chooses the number of components and the covariance family.

Every cell of the table gets a short run. Only those that might win are converged, and the leaders
get the full search.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.engine.criteria import Criteria, Criterion, doubt_of
from gmmstudio.engine.em import Problem
from gmmstudio.engine.families import Family
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.monitor import SILENT, Monitor, Unheard
from gmmstudio.engine.moves import bulkiest, count_bumps, merge_down, split
from gmmstudio.engine.partitions import Ground, Partition
from gmmstudio.engine.scoring import SingularCovariance, score_rows
from gmmstudio.engine.search import on_subsample, search
from gmmstudio.engine.solutions import (
    SHORT_RUN,
    Solution,
    climb_from,
    climb_into,
    distinct,
    polish,
)
from gmmstudio.engine.stopping import EVALUATE, Stopping
from gmmstudio.engine.threads import parallel_map

FIRST_RANGE = range(1, 10)
HIGHEST_AUTOMATIC_K = 50

_SCREEN = Stopping(tolerance=2e-4, max_iterations=20)
_CARRIED_FAMILIES = 3  # how many go on past the first range
_CONTENDERS, _SEARCHED, _SPLITS = 10, 3, 3
_HEAVY_WORK = 50_000_000  # of one pass; past it, a family that keeps getting worse is dropped


@dataclass(frozen=True, eq=False)
class Cell:
    k: int
    family: Family
    criteria: Criteria | None = None
    solution: Solution | None = None
    reason: str = ""  # why it cannot be chosen


@dataclass(frozen=True, eq=False)
class Selection:
    problem: Problem  # with the chosen family
    solutions: list[Solution]  # for the chosen K, best first
    cells: tuple[Cell, ...]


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
    table = _Table(problem, max(ks or FIRST_RANGE), families, criterion, seed, monitor)
    for done, k in enumerate(ks or FIRST_RANGE, 1):
        table.screen(k, families)
        monitor.advance(0.7 * done / len(ks or FIRST_RANGE))
    if ks is None:
        table.extend()
    table.try_neighbours()
    table.converge_contenders(stopping)
    monitor.advance(0.85)
    return table.search_leaders(stopping)


class _Table:
    def __init__(
        self,
        problem: Problem,
        highest: int,
        families: Sequence[Family],
        criterion: Criterion,
        seed: int,
        monitor: Monitor,
    ) -> None:
        self._problem, self._families, self._criterion = problem, families, criterion
        self._seed, self._monitor, self._quiet = seed, monitor, Unheard(monitor)
        self._small = on_subsample(problem, highest, seed)
        self._ground = Ground(self._small.rows, problem.noise)
        self._distinct_rows = problem.rows.count_distinct(max(highest, HIGHEST_AUTOMATIC_K))
        self._cells: dict[tuple[int, Family], Cell] = {}
        self._partitions: dict[int, list[Partition]] = {}

    def screen(self, k: int, families: Iterable[Family]) -> None:
        wanted = [family for family in families if (k, family) not in self._cells]
        self._record(Cell(k, family, reason=self._obstacle(k, family)) for family in wanted)
        wanted = [family for family in wanted if not self._cells[k, family].reason]
        if wanted:
            partitions = self._partitions_into(k)
            self._record(parallel_map(lambda one: self._screened(k, one, partitions), wanted))

    def extend(self) -> None:
        top = FIRST_RANGE[-1]
        while self._ranked() and self._ranked()[0].k > top - 2 and top < HIGHEST_AUTOMATIC_K:
            leading = list(dict.fromkeys(cell.family for cell in self._ranked()))
            top += 1
            self._screen_for_new_clusters(top, leading[:_CARRIED_FAMILIES])
        if top > FIRST_RANGE[-1]:
            self._screen_for_new_clusters(self._ranked()[0].k, self._families)

    def _screen_for_new_clusters(self, k: int, families: Sequence[Family]) -> None:
        """Clusters are never quite Gaussian, so with enough rows a criterion falls for ever."""
        self.screen(k, families)
        below = next((cell.solution for cell in self._ranked() if cell.k < k), None)
        if k in FIRST_RANGE or below is None:
            return
        known = count_bumps(below.end.mixture)
        self._record(
            replace(cell, reason="it only subdivides the clusters that fewer components find")
            for cell in self._ranked()
            if cell.k == k and cell.solution and count_bumps(cell.solution.end.mixture) <= known
        )

    def try_neighbours(self) -> None:
        """The leader, with two components merged or one split, is a good start for the next K."""
        tried: set[tuple[int, Family]] = set()
        while (leaders := self._ranked()) and (leaders[0].k, leaders[0].family) not in tried:
            leader = leaders[0]
            tried.add((leader.k, leader.family))
            assert leader.solution
            mixture, scales = leader.solution.end.mixture, self._small.rows.scales
            moves = [merge_down(mixture, leader.k - 1)] if leader.k > 1 else []
            if leader.k + 1 in FIRST_RANGE:
                sources = bulkiest(mixture, scales)[:_SPLITS, None]
                moves += [split(mixture, source, scales) for source in sources]
            for move in moves:
                self._try(move, leader.family)

    def _try(self, start: Mixture, family: Family) -> None:
        known = self._cells.get((start.k, family))
        if known and known.solution and (known.solution.collapsed or not known.reason):
            run = climb_into(replace(self._small, family=family), start, self._quiet)
            cell = run and self._from_subsample(family, run)
            if cell and cell.solution and cell.solution.rank < known.solution.rank:
                self._record([cell])

    def converge_contenders(self, stopping: Stopping) -> None:
        contenders = self._leaders(_CONTENDERS, margin=40 + 0.004 * self._problem.rows.total_weight)
        rule = stopping if self._small is self._problem else SHORT_RUN
        self._record(parallel_map(lambda cell: self._converged(cell, rule), contenders))

    def search_leaders(self, stopping: Stopping) -> Selection:
        leaders = self._leaders(_SEARCHED if self._small is self._problem else 1, margin=6)
        # Where nothing could be fitted, the least demanding cell is tried regardless.
        leaders = leaders or [next(iter(self._cells.values()))]
        found = {}
        for cell in leaders:
            problem = replace(self._problem, family=cell.family)
            solutions = search(problem, cell.k, self._seed, stopping, self._quiet)
            if cell.solution and cell.solution.rank < solutions[0].rank:
                own = replace(polish(problem, cell.solution, stopping, self._quiet), reached=0)
                solutions = distinct([*solutions, own], problem)
                solutions[0] = replace(solutions[0], reached=max(solutions[0].reached, 1))
            found[cell.k, cell.family] = problem, solutions
            self._record([self._cell(cell.k, problem, solutions[0], exact=True)])
        best = next(cell for cell in self._ranked() if (cell.k, cell.family) in found)
        order = sorted(self._cells, key=lambda key: (key[0], self._families.index(key[1])))
        return Selection(*found[best.k, best.family], tuple(self._cells[key] for key in order))

    def _ranked(self) -> list[Cell]:
        """The fitted cells, best first and collapsed ones last. Ties go to the simpler family."""
        fitted = [(cell, cell.criteria) for cell in self._cells.values() if cell.criteria]
        fitted.sort(key=lambda pair: (bool(pair[0].reason), round(pair[1][self._criterion], 4)))
        return [cell for cell, _ in fitted]

    def _value(self, cell: Cell | None) -> float:
        return cell.criteria[self._criterion] if cell and cell.criteria else np.inf

    def _leaders(self, most: int, margin: float) -> list[Cell]:
        ranked = self._ranked()
        # With one component, several families are one model.
        firsts = [c for c in ranked if c.k > 1 or c is next(one for one in ranked if one.k == 1)]
        return [
            cell
            for cell in firsts[:most]
            if cell.reason == ranked[0].reason
            and self._value(cell) <= self._value(ranked[0]) + margin
        ]

    def _record(self, cells: Iterable[Cell]) -> None:
        before = self._ranked()[:1]
        self._cells.update({(cell.k, cell.family): cell for cell in list(cells)})
        if (after := self._ranked()[:1]) != before and after[0].solution:
            self._monitor.lead(after[0].solution.end)

    def _obstacle(self, k: int, family: Family) -> str:
        rows = self._problem.rows
        n = max(rows.n, rows.total_weight)
        if k > self._distinct_rows:
            return f"only {self._distinct_rows} distinct rows"
        if n < k * family.least_rows(rows.d) or (not family.diagonal and n < rows.d + k):
            return "too few rows for its parameters"
        if replace(self._small, family=family).work(k) > _HEAVY_WORK:
            a, b, c = (self._value(self._cells.get((k - i, family))) for i in (3, 2, 1))
            if (k - 3, family) in self._cells and a <= b <= c:
                return "not tried, as it was getting steadily worse"
        return ""

    def _partitions_into(self, k: int) -> list[Partition]:
        if k not in self._partitions:
            spaces = (self._ground.standardised, self._ground.whitened)
            found = parallel_map(
                lambda i: spaces[i].best(k, np.random.default_rng([self._seed, i]), self._quiet),
                range(2 if self._problem.rows.d > 1 else 1),
            )
            self._partitions[k] = list({one.signature: one for one in found}.values())
        return self._partitions[k]

    def _screened(self, k: int, family: Family, partitions: list[Partition]) -> Cell:
        small = replace(self._small, family=family)
        try:
            starts = [
                self._ground.start(small, partition)
                for partition in partitions[: 1 if family.diagonal else None]
            ]
            runs = [climb_from(small, start, _SCREEN, self._quiet) for start in starts]
            solution = distinct(runs, small)[0]
        except SingularCovariance:
            return Cell(k, family, reason="a covariance became singular")
        return self._from_subsample(family, solution)

    def _from_subsample(self, family: Family, solution: Solution) -> Cell:
        problem = replace(self._problem, family=family)
        if self._small is not self._problem:
            solution = polish(problem, solution, EVALUATE, self._quiet)
        return self._cell(solution.end.mixture.k, problem, solution)

    def _converged(self, cell: Cell, stopping: Stopping) -> Cell:
        """Carry on from the cell's own short run, and from the best of the other families."""
        problem = replace(self._problem, family=cell.family)
        assert cell.solution
        runs: list[Solution | None] = [polish(problem, cell.solution, SHORT_RUN, self._quiet)]
        for other in [one for one in self._ranked() if one.k == cell.k][:2]:
            if other is not cell and other.solution and self._small is self._problem:
                runs.append(climb_into(problem, other.solution.end.mixture, self._quiet))
        best = distinct(runs, problem)[0]
        if stopping is not SHORT_RUN:
            best = polish(problem, best, stopping, self._quiet)
        return self._cell(cell.k, problem, best)

    def _cell(self, k: int, problem: Problem, solution: Solution, exact: bool = False) -> Cell:
        rows = problem.rows if exact else self._small.rows
        doubt = doubt_of(score_rows(solution.end.mixture, rows), rows)
        criteria = Criteria(
            solution.end.log_likelihood, problem.n_parameters(k), problem.rows.total_weight, doubt
        )
        reason = "a component collapsed" if solution.collapsed else ""
        return Cell(k, problem.family, criteria, solution, reason)
