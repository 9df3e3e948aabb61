"""Gives every candidate model, a K and a family, a short run."""

from collections.abc import Sequence
from dataclasses import replace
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
from gmmstudio.engine.monitor import CancelOnly, Monitor
from gmmstudio.engine.search.factor_scores import ScoreMixtures
from gmmstudio.engine.search.local_optima import (
    distinct,
    refine,
    run_from,
    run_in_family,
    shortened,
)
from gmmstudio.engine.search.multi_start import LARGER_SUBSAMPLE, on_subsample
from gmmstudio.engine.search.partitions import Partition, score_space, spaces_for
from gmmstudio.engine.selection.model_table import ModelTable
from gmmstudio.engine.selection.pruning import (
    BOUNDING_FAMILIES,
    dropped_like_families,
    reason_to_drop,
    reason_to_skip,
)
from gmmstudio.engine.threads import parallel_map, threads_if_worth
from gmmstudio.options.fit_options import Criterion, Stopping

FIRST_RANGE = range(1, 10)  # the values of K that are always tried, as in mclust
HIGHEST_AUTOMATIC_K = 50  # bounds the time that an automatic choice can take

_SCREENING = Stopping(tolerance=2e-4, max_iterations=20)  # rough, since every candidate gets it
CARRIED_FAMILIES = 3  # how many go past the first range, where fits cost more
_JUMP_FROM, _JUMP_FACTOR = 5, 3  # from a best K of 5, try 3K too; `_extend` says why
# Of the added components, the least share that must be new modes. Under 1, as clusters may touch.
_NEW_MODES = 1 / 3
_ROWS_PER_STRETCH = 12  # twice the rows that a tilted component in two columns needs
SUBDIVIDES = "it only subdivides the clusters that fewer components find"
_MERGES = "not tried, as the leading factors show more groups than this"
_SPLITS = 3  # how many of the best model's widest components to try splitting; each costs a run


def screen_models(
    problem: Problem, ks: Sequence[int] | None, families: Sequence[Family], monitor: Monitor
) -> list[Candidate]:
    """The candidates that `select` would go on to converge and search, best first by BIC.

    No extra components are spent on following bands.
    """
    table = ModelTable(families, Criterion.BIC, monitor)
    screening = Screening(problem, max(ks or FIRST_RANGE), table, 0, monitor, bands=False)
    screening.screen_all(ks, monitor)
    return table.ranked


class Screening:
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
        self.table, self.seed, self.monitor = table, seed, CancelOnly(monitor)
        small = on_subsample(problem, highest, seed)
        larger = on_subsample(problem, highest, seed, LARGER_SUBSAMPLE)
        self.whole, self._larger, self._small = (
            {family: each.with_family(family) for family in table.families}
            for each in (problem, larger, small)
        )
        self.rows, self.subsampled = problem.rows, small is not problem
        self._spaces = spaces_for(small)
        self._follows_shapes = bands and problem.regularised and has_shapes(small.rows)
        self._distinct_rows = problem.rows.count_distinct(max(highest, HIGHEST_AUTOMATIC_K))
        self._highest, self._starts = highest, starts
        # Further runs cost too much on a large table, and seldom find more along one column.
        self.brief = self.subsampled or bool(starts) or problem.rows.d == 1
        self._scores = starts and score_space(self._spaces[0].inliers, starts.scores)
        self._partitions: dict[int, list[Partition]] = {}

    def screen_all(self, ks: Sequence[int] | None, progress: Monitor) -> None:
        """Screen each family at each K, and then the neighbours of the best."""
        first, families = ks or FIRST_RANGE, self.table.families
        for done, k in enumerate(first, 1):
            with threads_if_worth(self.whole[families[-1]].work(k)):
                self._screen(k, families)
            progress.advance(0.7 * done / len(first))
        if ks is None:
            self._extend()
        if not self._starts:  # the fit that gave those has tried its own neighbours
            self._try_neighbours()
        elif self.table.ranked:
            best = self.table.ranked[0]
            again = dropped_like_families(best, self.table)
            self.table.record(parallel_map(lambda family: self._run(best.k, family), again))

    def _screen(self, k: int, families: Sequence[Family]) -> None:
        """Give a short run with K components to each of these families that has had none."""
        wanted = [family for family in families if not self.table.get(k, family)]
        if k > self._distinct_rows:
            reason = f"only {self._distinct_rows} distinct rows"
            self.table.record(Candidate(k, family, reason=reason) for family in wanted)
        elif self._starts and k < self._starts.fewest:
            self.table.record(Candidate(k, family, reason=_MERGES) for family in wanted)
        elif wanted:
            if k not in self._partitions:
                self._partitions[k] = self._partitions_into(k)
            # These go first because `reason_to_skip` judges the others by their results.
            first = [family for family in wanted if family.factored or family in BOUNDING_FAMILIES]
            for batch in (first, [family for family in wanted if family not in first]):
                self.table.record(parallel_map(lambda family: self._screened(k, family), batch))

    def _partitions_into(self, k: int) -> list[Partition]:
        def best(i: int) -> Partition:
            rng = np.random.default_rng([self.seed, i])
            return self._spaces[i].from_best_kmeans(k, rng, self.monitor)

        unique: dict[object, Partition] = {}
        for partition in parallel_map(best, range(len(self._spaces))):
            unique.setdefault(partition.signature, partition)
        if self._scores and self._starts and k in self._starts.by_k:
            partition = self._scores.from_mixture(self._starts.by_k[k])
            unique[partition.signature] = partition
        if self.rows.known is not None:
            unique[None] = self._spaces[0].from_known(k, np.random.default_rng(self.seed))
        elif k not in FIRST_RANGE and self._follows_shapes:
            unique[None] = self._spaces[0].from_stretches(k)
        return list(unique.values())

    def _screened(self, k: int, family: Family) -> Candidate:
        small = self._small[family]
        if self._starts:
            reason = reason_to_drop(small, k, self._highest, self.table)
        else:
            reason = reason_to_skip(small, k, self.table)
        return Candidate(k, family, reason=reason) if reason else self._run(k, family)

    def _run(self, k: int, family: Family) -> Candidate:
        """The candidate from a short run from each partition that suits the family."""
        small = self._small[family]
        stopping = shortened(_SCREENING, small)
        suited = [p for p in self._partitions[k] if not (family.diagonal and p.space.whitened)]
        try:
            runs = [run_from(small, each.start(small), stopping, self.monitor) for each in suited]
            return self._from_short_run(family, distinct(runs, small)[0])
        except SingularCovariance:
            return Candidate(k, family, reason="a covariance became singular")

    def _extend(self) -> None:
        """Go past the first range until the leader has been compared with its neighbours."""
        visited = set(FIRST_RANGE)
        while self.table.ranked:
            best = self.table.ranked[0].k
            nearby = [best + 1, best + 2, best - 1]
            # Many evenly spaced clusters look like a few stripes until K is near their number.
            if best >= _JUMP_FROM and max(visited) < 2 * best:
                nearby.append(_JUMP_FACTOR * best)
            # Likewise, only many short components can follow the turns of a spiral.
            if self._follows_shapes:
                nearby.append(min(HIGHEST_AUTOMATIC_K, self.rows.n // _ROWS_PER_STRETCH))
            k = next((k for k in nearby if 0 < k <= HIGHEST_AUTOMATIC_K and k not in visited), 0)
            if not k:
                # Drop a jump that lost, so that the Ks in the table have no gap.
                self.table.forget_from(next(k for k in count(best) if k not in visited))
                self._screen_for_new_clusters(best, self.table.families)
                return
            visited.add(k)
            leading = list(dict.fromkeys(one.family for one in self.table.ranked))
            freest = self.table.families[-1:] if self._follows_shapes else ()
            self._screen_for_new_clusters(
                k, [*dict.fromkeys([*leading[:CARRIED_FAMILIES], *freest])]
            )

    def _screen_for_new_clusters(self, k: int, families: Sequence[Family]) -> None:
        """Screen, but past the first range rule out candidates that add too few modes.

        Clusters are never quite Gaussian, so with enough rows more components always score better.
        """
        self._screen(k, families)
        below = next((one for one in self.table.ranked if one.k < k), None)
        if k in FIRST_RANGE or below is None:
            return
        needed = count_modes(below.mixture) + max((k - below.k) * _NEW_MODES, 1)
        self.table.record(
            replace(one, reason=SUBDIVIDES)
            for one in self.table.ranked_at(k)
            if not one.reason and count_modes(one.mixture) < needed
        )

    def _try_neighbours(self) -> None:
        """Try the leader with two components merged, or one split, as starts for K ± 1."""
        tried: set[tuple[int, Family]] = set()
        while (ranked := self.table.ranked) and (ranked[0].k, ranked[0].family) not in tried:
            leader, scales = ranked[0], self.rows.scales
            tried.add((leader.k, leader.family))
            if leader.k > max(self.rows.n_classes, 1):
                self.try_start(merge_down(leader.mixture, leader.k - 1), leader.family)
            if leader.k + 1 in FIRST_RANGE:
                for source in by_scatter(leader.mixture, scales)[:_SPLITS, None]:
                    self.try_start(split_components(leader.mixture, source, scales), leader.family)

    def try_start(self, start: Mixture, family: Family) -> None:
        """Replace a screened candidate if a short run from this start does better."""
        known = self.table.get(start.k, family)
        if not known or not known.solution or (known.reason and not known.solution.collapsed):
            return
        if run := run_in_family(self._small[family], start, self.monitor):
            new = self._from_short_run(family, run)
            if new.fitted.rank < known.fitted.rank:
                self.table.record([new])

    def calibrate(self) -> None:
        """Correct the subsample's likelihoods by the leader's error, which all nearly share."""
        for leader in self.table.ranked[:1]:
            whole, estimate = self.whole[leader.family], leader.fitted
            if self._larger[leader.family].rows is not whole.rows:
                exact = refine(whole, estimate, EVALUATE, self.monitor)
                self.table.shift(exact.end.log_likelihood - estimate.end.log_likelihood)

    def _from_short_run(self, family: Family, solution: Solution) -> Candidate:
        if self.subsampled:
            solution = refine(self._larger[family], solution, EVALUATE, self.monitor)
        return self.candidate(family, solution)

    def candidate(self, family: Family, solution: Solution) -> Candidate:
        """Score a solution as a fit to all the rows."""
        return candidate_of(self.whole[family], solution, self._small[family].rows)


def candidate_of(problem: Problem, solution: Solution, rows: Rows) -> Candidate:
    """Score a solution. ICL's entropy comes from `rows`, which may be a subsample."""
    end = solution.end
    entropy = classification_entropy(score_rows(end.mixture, rows), rows)
    n_parameters = problem.n_parameters(end.mixture.k)
    criteria = Criteria(end.log_likelihood, n_parameters, problem.rows.total_weight, entropy)
    reason = "a component collapsed" if solution.collapsed else ""
    return Candidate(end.mixture.k, problem.family, criteria, solution, reason)
