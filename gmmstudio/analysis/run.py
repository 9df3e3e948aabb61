"""Plans a fit, and plays EM and K-means through it in lockstep."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from gmmstudio.analysis.dataset import Dataset
from gmmstudio.analysis.settings import AUTO, Noise, Settings
from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.collapse import recovering_steps
from gmmstudio.engine.families import families_for, family_named
from gmmstudio.engine.kmeans import TOLERANCE, KMeansStep, kmeans_steps, nearest_centres
from gmmstudio.engine.kmeans_search import best_kmeans_start
from gmmstudio.engine.matching import best_matching
from gmmstudio.engine.metrics import contingency
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.model_table import Cell
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.noise import with_noise_if_needed
from gmmstudio.engine.problem import Problem
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import score_rows
from gmmstudio.engine.search import search
from gmmstudio.engine.selection import Selection, select
from gmmstudio.engine.solutions import Solution, replay
from gmmstudio.engine.starts import seed_centres, start_from_centres, with_first_noise
from gmmstudio.engine.step import Step
from gmmstudio.engine.warm_up import warm_up
from gmmstudio.errors import InputError
from gmmstudio.words import counted


@dataclass(frozen=True, eq=False)
class Moment:
    """Both algorithms after the same number of iterations. One that has ended stays put."""

    iteration: int
    em: Step
    kmeans: KMeansStep

    @property
    def restarts(self) -> int:
        return self.em.reseeded if self.em.iteration == self.iteration else 0


@dataclass(frozen=True, eq=False)
class Run:
    dataset: Dataset
    settings: Settings
    problem: Problem
    start: Mixture
    kmeans_start: Floats
    solution: Solution | None = None  # where the run ends, if a search has been there
    rivals: tuple[Solution, ...] = ()  # every distinct solution that the search found
    cells: tuple[Cell, ...] = ()  # the models that were compared

    def moments(self) -> Iterator[Moment]:
        if self.solution:
            em = replay(self.problem, self.solution, self.settings.stopping)
        else:
            em = recovering_steps(self.problem, self.start, self.settings.stopping)
        kmeans = kmeans_steps(self.dataset.rows, self.kmeans_start, TOLERANCE)
        moment = Moment(0, next(em), next(kmeans))
        yield moment
        for iteration, (em_step, kmeans_step) in enumerate(zip_longest(em, kmeans), 1):
            yield (moment := Moment(iteration, em_step or moment.em, kmeans_step or moment.kmeans))


def check_fittable(dataset: Dataset, settings: Settings) -> None:
    dataset.rows.require_room_for(*(settings.k or (1,)))
    if settings.covariance != AUTO:
        family_named(settings.covariance, dataset.rows.d)
    if settings.start and settings.fixed_k is None:
        raise InputError("A run from one start needs one K; give -k a number.")
    if settings.begin and np.shape(settings.begin.means) != (settings.fixed_k, dataset.rows.d):
        raise InputError("The given start does not match K and the fitted columns; choose another.")
    if settings.variance and settings.covariance.upper() not in ("EII", "E"):
        raise InputError("Only round components of one size can hold a variance; use family EII.")


def plan(
    dataset: Dataset, settings: Settings, monitor: Monitor = SILENT, earlier: Run | None = None
) -> Run:
    """Does any searching, so that what remains is one run. An earlier search may be reused."""
    rows, k = dataset.rows, settings.fixed_k
    check_fittable(dataset, settings)
    warm_up()
    automatic = settings.covariance == AUTO
    families = families_for(rows.d) if automatic else (family_named(settings.covariance, rows.d),)
    noise = (
        len(dataset.isolated) > 0 if settings.noise is Noise.AUTO else settings.noise is Noise.ON
    )
    problem = Problem(rows, families[-1], noise=noise, variance=settings.variance)

    if settings.begin:
        placed = settings.begin.mixture.standardised(dataset.scaling.scales, dataset.scaling.shifts)
        return Run(dataset, settings, problem, with_first_noise(problem, placed), placed.means)
    if settings.start and k:
        centres = seed_centres(
            rows, k, settings.start, np.random.default_rng(settings.seed), monitor
        )
        return Run(dataset, settings, problem, start_from_centres(problem, centres), centres)

    cells: tuple[Cell, ...] = ()
    same_data = earlier is not None and earlier.dataset is dataset
    if earlier and same_data and replace(earlier.settings, solution=settings.solution) == settings:
        problem, solutions, cells = earlier.problem, list(earlier.rivals), earlier.cells
    else:

        def fit(problem: Problem, monitor: Monitor) -> Selection:
            seed, stopping = settings.seed, settings.stopping
            if k and not automatic:
                return Selection(problem, search(problem, k, seed, stopping, monitor))
            ks = settings.k and range(settings.k[0], settings.k[1] + 1)
            return select(problem, ks, families, settings.criterion, seed, stopping, monitor)

        open_to_noise = settings.noise is Noise.AUTO
        chosen = (
            with_noise_if_needed(fit, problem, monitor) if open_to_noise else fit(problem, monitor)
        )
        problem, solutions, cells = chosen.problem, chosen.solutions, chosen.cells
    rivals = tuple(solution.largest_first() for solution in solutions)
    best = _rival(rivals, settings)
    start, end = best_kmeans_start(rows, best.start.k, settings.seed, monitor=monitor)
    start = start[_alongside(rows, end, best.end.mixture)]
    return Run(dataset, settings, problem, best.start, start, best, rivals, cells)


def _rival(rivals: tuple[Solution, ...], settings: Settings) -> Solution:
    if not 1 <= settings.solution <= len(rivals):
        raise InputError(
            f"The search found {counted(len(rivals), 'solution')}; choose one of them."
        )
    return rivals[settings.solution - 1]


def _alongside(rows: Rows, centres: Floats, mixture: Mixture) -> Integers:
    """The order that gives each centre the index, and so the colour, of its likest component."""
    sample = Rows(rows.values[rows.glimpse])
    components, clusters = score_rows(mixture, sample).labels, nearest_centres(sample, centres)
    shared = contingency(components + 1, clusters, (mixture.k + 1, mixture.k))[1:]  # less the noise
    return best_matching(shared)[1]
