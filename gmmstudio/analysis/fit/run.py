"""Plans a fit, and steps EM and K-means through it together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Flags, Floats
from gmmstudio.engine.agreement import contingency, greedy_matching
from gmmstudio.engine.clusters.joining import join_components
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.collapse import collapsed
from gmmstudio.engine.em.variational_run import spare_components
from gmmstudio.engine.fit import Fit, check_spec, fit
from gmmstudio.engine.kmeans.lloyd import TOLERANCE, KMeansStep, kmeans_steps, nearest_centres
from gmmstudio.engine.kmeans.restarts import best_kmeans_start
from gmmstudio.engine.model.grouping import Grouping, Join, Tree
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.warm_up import warm_up
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Regularise, Settings
from gmmstudio.options.parsing import AUTO, COMPONENTS, NOT_A_MIXTURE, Clusters
from gmmstudio.words import counted


@dataclass(frozen=True, eq=False)
class IterationState:
    """EM and K-means after some iterations. One that has ended keeps its last step."""

    iteration: int
    em: Step
    kmeans: KMeansStep
    joined: bool = False  # set on an extra state at the end, where components become clusters

    @property
    def restarts(self) -> int:
        """How many components EM restarted in this iteration."""
        return self.em.reseeded if self.em.iteration == self.iteration else 0


@dataclass(frozen=True, eq=False)
class Run:
    """The fit of a dataset, its clusters, and the start from which K-means runs beside it."""

    dataset: Dataset
    settings: Settings
    fit: Fit
    grouping: Grouping
    kmeans_start: Floats  # (C, d), in the order of the clusters
    tree: Tree | None = None  # None where K was given and nothing is joined
    recorded: tuple[Step, ...] = ()  # EM's steps, if they have been taken already

    def __post_init__(self) -> None:
        object.__setattr__(self, "grouping", replace(self.grouping, numbers=self.settings.numbers))

    def timeline(self) -> Iterator[IterationState]:
        """The start, then each iteration until both algorithms have ended, then any joins."""
        kmeans = kmeans_steps(self.dataset.rows, self.kmeans_start, TOLERANCE)
        return in_step(self.recorded or self.fit.steps(), kmeans, self.grouping)

    def has_collapsed(self, end: Step) -> bool:
        """Whether a component of the last step has collapsed, which a prior rules out."""
        return not self.settings.prior and bool(collapsed(self.fit.problem, end).any())

    def can_regroup(self, dataset: Dataset, settings: Settings) -> bool:
        """Whether other settings differ only in what is done once EM has ended."""
        return (
            dataset is self.dataset
            and settings != self.settings
            and settings.search == self.settings.search
            and _fewest_components(settings) <= self.fit.start.k
            and not self.raised_k
        )

    @property
    def raised_k(self) -> bool:
        """Whether K is not the criterion's, because that was fewer than the clusters asked for."""
        return not self.settings.fixed_k and len({one.k for one in self.fit.candidates}) == 1


def in_step(
    em_steps: Iterable[Step], kmeans_steps: Iterable[KMeansStep], grouping: Grouping
) -> Iterator[IterationState]:
    """The timeline of two runs."""
    em, kmeans = iter(em_steps), iter(kmeans_steps)
    state = IterationState(0, next(em), next(kmeans))
    yield state
    for iteration, (em_step, kmeans_step) in enumerate(zip_longest(em, kmeans), 1):
        state = IterationState(iteration, em_step or state.em, kmeans_step or state.kmeans)
        yield state
    if grouping.has_joins:
        yield replace(state, iteration=state.iteration + 1, joined=True)


def check_fittable(dataset: Dataset, settings: Settings) -> None:
    """Raise InputError, quickly, for settings that cannot be fitted to a dataset."""
    if settings.begin:
        try:
            Mixture.from_values(settings.begin).check()
        except ValueError as error:
            raise InputError(NOT_A_MIXTURE) from error
    check_spec(dataset.rows, settings)
    fewest = _fewest_components(settings)
    if settings.k and fewest > settings.k[1]:
        raise InputError(f"Those clusters need {fewest} components or more; raise K.")
    dataset.rows.require_room_for(fewest, fewest)
    if settings.begin and np.shape(settings.begin.means) != (settings.fixed_k, dataset.rows.d):
        raise InputError("The given start does not match K and the fitted columns; choose another.")


def _fewest_components(settings: Settings) -> int:
    match settings.joining:
        case int(count):
            return count
        case tuple(members):
            return sum(map(len, members))
    return 1


def plan(
    dataset: Dataset, settings: Settings, monitor: Monitor = SILENT, earlier: Run | None = None
) -> Run:
    """Do any searching, so that only one run remains. An earlier run's search may be reused."""
    check_fittable(dataset, settings)
    warm_up()
    rows = dataset.rows
    earlier = earlier if earlier and earlier.dataset is dataset and earlier.fit.rivals else None
    if settings.begin:
        begin = dataset.transform.scaled(Mixture.from_values(settings.begin))
        found = fit(rows, settings, monitor, lambda _: begin)
    elif earlier and replace(earlier.settings, solution=settings.solution) == settings:
        found = earlier.fit.with_solution(settings)
    else:
        found = fit(rows, settings, monitor)
    if isinstance(count := settings.joining, int) and count > found.start.k:
        raised = replace(settings, k=(count, count), regularize=_as_chosen(settings))
        found = fit(rows, raised, monitor)
    return _grouped(dataset, settings, found, monitor)


def _as_chosen(settings: Settings) -> Regularise:
    return Regularise.ON if settings.regularised else Regularise.OFF


def regroup(run: Run, timeline: Sequence[IterationState], settings: Settings) -> Run:
    """A finished run with the clusters that other settings ask for. Only K-means runs again."""
    recorded = tuple(dict.fromkeys(state.em for state in timeline))
    return _grouped(run.dataset, settings, run.fit, SILENT, run.tree, recorded)


def _grouped(
    dataset: Dataset,
    settings: Settings,
    found: Fit,
    monitor: Monitor,
    tree: Tree | None = None,
    recorded: tuple[Step, ...] = (),
) -> Run:
    """The run of a fit: its components joined as the settings ask, and as many K-means centres."""
    grouping, sample = Grouping.separate(found.start.k), found.problem.sample
    if settings.joining != COMPONENTS or settings.prior or not settings.fixed_k:
        # The joins of a single run are known only once it has been taken to its end.
        recorded = recorded or (() if found.solution else tuple(found.steps()))
        end = (found.solution.end if found.solution else recorded[-1]).mixture
        spare, joining = np.zeros(end.k, bool), settings.joining
        if settings.prior:
            spare = spare_components(end, dataset.rows)
            joining = int(np.count_nonzero(~spare)) if joining == COMPONENTS else joining
        tree = tree or _tree(end, spare, sample, monitor)
        grouping = grouping_for(joining, tree, end)
    start = grouping.pooled(found.start).means
    if found.solution:
        rows, count = found.problem.in_canonical_order().rows, grouping.n_clusters
        start, centres = best_kmeans_start(rows, count, settings.seed, monitor=monitor)
        labels = score_rows(found.solution.end.mixture, sample, grouping=grouping).labels
        # Each centre takes the index, and so the colour, of the cluster that it shares most with.
        shared = contingency(labels + 1, nearest_centres(sample, centres), (count + 1, count))
        start = start[greedy_matching(shared[1:])]
    return Run(dataset, settings, found, grouping, start, tree, recorded)


def _tree(end: Mixture, spare: Flags, sample: Rows, monitor: Monitor) -> Tree:
    """Spare components (K,) hold no rows, so they are joined first, to the largest."""
    if not spare.any():
        return join_components(end, sample, monitor)
    used = np.flatnonzero(~spare)
    tree, index = join_components(end.reordered(used), sample, monitor), used.tolist()
    first = (Join(int(end.by_size[0]), k, 1.0) for k in np.flatnonzero(spare).tolist())
    later = (Join(index[join.first], index[join.second], join.valley) for join in tree.joins)
    return replace(tree, joins=(*first, *later))


def grouping_for(clusters: Clusters, tree: Tree, mixture: Mixture) -> Grouping:
    """The grouping that `--clusters` asks for, where components count from the largest."""
    if not isinstance(clusters, tuple):
        counts = {AUTO: tree.n_clusters, COMPONENTS: mixture.k}
        return tree.cut(clusters if isinstance(clusters, int) else counts[clusters])
    by_rank = {rank: i for i, members in enumerate(clusters) for rank in members}
    if len(by_rank) != mixture.k:
        raise InputError(f"The fit has {counted(mixture.k, 'component')}; list each in --clusters.")
    return Grouping.of(by_rank[rank] for rank in np.argsort(mixture.by_size))


def as_setting(grouping: Grouping, tree: Tree, mixture: Mixture) -> Clusters:
    """The inverse of `grouping_for`: a count if the grouping is on the tree, or else a list."""
    if tree.cut(grouping.n_clusters) == grouping:
        return grouping.n_clusters
    return replace(grouping, numbers=None).largest_first(mixture)[1].members
