"""Plans a fit, and steps EM and K-means through it together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.agreement import best_matching, contingency
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.fit import Fit, check_spec, fit
from gmmstudio.engine.kmeans.lloyd import TOLERANCE, KMeansStep, kmeans_steps, nearest_centres
from gmmstudio.engine.kmeans.restarts import best_kmeans_start
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.warm_up import warm_up
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.parsing import NOT_A_MIXTURE


@dataclass(frozen=True, eq=False)
class IterationState:
    """EM and K-means after some iterations. One that has ended keeps its last step."""

    iteration: int
    em: Step
    kmeans: KMeansStep

    @property
    def restarts(self) -> int:
        """How many components EM restarted in this iteration."""
        return self.em.reseeded if self.em.iteration == self.iteration else 0


@dataclass(frozen=True, eq=False)
class Run:
    """The fit of a dataset, and the start from which K-means runs beside it."""

    dataset: Dataset
    settings: Settings
    fit: Fit
    kmeans_start: Floats  # (K, d)

    def timeline(self) -> Iterator[IterationState]:
        """The start, then each iteration until both algorithms have ended."""
        em = self.fit.steps()
        kmeans = kmeans_steps(self.dataset.rows, self.kmeans_start, TOLERANCE)
        state = IterationState(0, next(em), next(kmeans))
        yield state
        for iteration, (em_step, kmeans_step) in enumerate(zip_longest(em, kmeans), 1):
            state = IterationState(iteration, em_step or state.em, kmeans_step or state.kmeans)
            yield state


def check_fittable(dataset: Dataset, settings: Settings) -> None:
    """Raise InputError, quickly, for settings that cannot be fitted to a dataset."""
    if settings.begin:
        try:
            Mixture.from_values(settings.begin).check()
        except ValueError as error:
            raise InputError(NOT_A_MIXTURE) from error
    check_spec(dataset.rows, settings)
    if settings.begin and np.shape(settings.begin.means) != (settings.fixed_k, dataset.rows.d):
        raise InputError("The given start does not match K and the fitted columns; choose another.")


def plan(
    dataset: Dataset, settings: Settings, monitor: Monitor = SILENT, earlier: Run | None = None
) -> Run:
    """Do any searching, so that only one run remains. An earlier run's search may be reused."""
    check_fittable(dataset, settings)
    warm_up()
    rows = dataset.rows
    earlier = earlier if earlier and earlier.dataset is dataset and earlier.fit.rivals else None
    if settings.begin:
        begin = dataset.transform.mixture_to_fit(Mixture.from_values(settings.begin))
        found = fit(rows, settings, monitor, lambda _: begin)
    elif earlier and replace(earlier.settings, solution=settings.solution) == settings:
        found = earlier.fit.with_solution(settings)
    else:
        found = fit(rows, settings, monitor)
    if not found.solution:
        return Run(dataset, settings, found, found.start.means)
    start, end = best_kmeans_start(rows, found.start.k, settings.seed, monitor=monitor)
    return Run(
        dataset, settings, found, start[_matching_order(rows, end, found.solution.end.mixture)]
    )


def _matching_order(rows: Rows, centres: Floats, mixture: Mixture) -> Integers:
    """(K,): the order that gives each centre the index, and so colour, of its best component."""
    sample = Rows(rows.values[rows.sample_indices])
    components, clusters = score_rows(mixture, sample).labels, nearest_centres(sample, centres)
    shared = contingency(components + 1, clusters, (mixture.k + 1, mixture.k))[1:]  # less the noise
    return best_matching(shared)[1]
