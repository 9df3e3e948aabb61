"""A run and its timeline, as JSON and named arrays. Parameters are in the fit's scaled units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gmmstudio.analysis.dataset import Preparation, prepare
from gmmstudio.analysis.run import Moment, Run
from gmmstudio.analysis.settings import Settings
from gmmstudio.arrays import Floats
from gmmstudio.data.scaling import Scaling
from gmmstudio.data.table import Table
from gmmstudio.engine.criteria import Criteria
from gmmstudio.engine.families import family_named
from gmmstudio.engine.kmeans import KMeansStep
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.model_table import Cell
from gmmstudio.engine.problem import Problem
from gmmstudio.engine.rows import MOST_COMPONENTS
from gmmstudio.engine.solutions import Solution
from gmmstudio.engine.step import Step
from gmmstudio.engine.stopping import Ending
from gmmstudio.files import records
from gmmstudio.files.plausibility import check_mixture, check_points


@dataclass(frozen=True)
class _EmStep:
    iteration: int
    log_likelihood: float
    floored: tuple[bool, ...]
    ending: Ending | None
    reseeded: int
    skips_ahead: bool
    flat: tuple[int, ...] = ()  # the flat indices of the cells that are set

    @classmethod
    def of(cls, step: Step) -> _EmStep:
        floored = tuple(step.floored.tolist())
        return cls(
            step.iteration,
            step.log_likelihood,
            floored,
            step.ending,
            step.reseeded,
            step.skips_ahead,
            tuple(np.flatnonzero(step.flat).tolist()),
        )

    def with_mixture(self, mixture: Mixture) -> Step:
        floored = np.array(self.floored).reshape(mixture.k)
        flat = np.isin(np.arange(mixture.means.size), self.flat).reshape(mixture.means.shape)
        return Step(**{**vars(self), "floored": floored, "flat": flat, "mixture": mixture})


@dataclass(frozen=True)
class _KMeansStep:
    inertia: float
    sizes: tuple[float, ...]
    ending: Ending | None


@dataclass(frozen=True)
class _Rival:
    end: _EmStep
    collapsed: bool
    reached: int
    recovered: bool


@dataclass(frozen=True)
class _Cell:
    k: int
    family: str
    criteria: Criteria | None
    reason: str
    converged: bool = False


@dataclass(frozen=True)
class _Run:
    columns: tuple[str, ...]
    scales: tuple[float, ...]
    shifts: tuple[float, ...]
    family: str
    noise: bool
    em: tuple[_EmStep, ...]
    kmeans: tuple[_KMeansStep, ...]
    rivals: tuple[_Rival, ...]
    cells: tuple[_Cell, ...]


def store_run(run: Run, moments: Sequence[Moment]) -> tuple[Any, dict[str, Floats]]:
    em = list(dict.fromkeys(moment.em for moment in moments))
    kmeans = list(dict.fromkeys(moment.kmeans for moment in moments))
    stored = _Run(
        run.dataset.columns,
        tuple(run.dataset.scaling.scales.tolist()),
        tuple(run.dataset.scaling.shifts.tolist()),
        run.problem.family.code,
        run.problem.noise,
        tuple(map(_EmStep.of, em)),
        tuple(_KMeansStep(step.inertia, (*step.sizes.tolist(),), step.ending) for step in kmeans),
        tuple(_Rival(_EmStep.of(r.end), r.collapsed, r.reached, r.recovered) for r in run.rivals),
        tuple(
            _Cell(cell.k, cell.family.code, cell.criteria, cell.reason, cell.converged)
            for cell in run.cells
        ),
    )
    return stored, {
        "mixtures": np.array([step.mixture.packed for step in em]),
        "centres": np.array([step.centres for step in kmeans]),
        "rivals": np.array([(one.start.packed, one.end.mixture.packed) for one in run.rivals]),
    }


def restore_run(
    contents: Any, array: Callable[[str], Any], table: Table, settings: Settings
) -> tuple[Run, list[Moment]]:
    """The run and its timeline, on the columns and in the units that it was fitted in."""
    stored = records.read(_Run, contents)
    d = len(stored.columns)
    scaling = Scaling(records.read_array(stored.scales, d), records.read_array(stored.shifts, d))
    if scaling.scales.min() <= 0:
        raise ValueError("a scale is not positive")
    dataset = prepare(table, settings.data, Preparation(stored.columns, scaling))
    if dataset.columns != stored.columns:
        raise ValueError("the run is of other columns")
    check_points(dataset.rows.box)
    problem = Problem(
        dataset.rows, family_named(stored.family, d), noise=stored.noise, variance=settings.variance
    )
    k = len(stored.em[0].floored)

    def mixture(packed: Floats) -> Mixture:
        restored = Mixture(records.read_array(packed, k + 1, d + 1, d + 1), problem.box)
        check_mixture(restored)
        return restored

    em = [
        step.with_mixture(mixture(packed))
        for step, packed in zip(stored.em, array("mixtures"), strict=True)
    ]
    centres = records.read_array(array("centres"), len(stored.kmeans), k, d)
    check_points(centres)
    kmeans = [
        KMeansStep(i, centres[i], step.inertia, records.read_array(step.sizes, k), step.ending)
        for i, step in enumerate(stored.kmeans)
    ]
    rivals = tuple(
        Solution(
            mixture(start), r.end.with_mixture(mixture(end)), r.collapsed, r.reached, r.recovered
        )
        for r, (start, end) in zip(stored.rivals, array("rivals"), strict=True)
    )
    cells = tuple(
        Cell(cell.k, family_named(cell.family), cell.criteria, None, cell.reason, cell.converged)
        for cell in stored.cells
    )
    if any(not 1 <= cell.k <= MOST_COMPONENTS for cell in cells):
        raise ValueError("a compared K is out of range")
    if any(cell.criteria and cell.criteria.n <= 0 for cell in cells):
        raise ValueError("a model was fitted to no rows")
    solution = dict(enumerate(rivals, 1))[settings.solution] if rivals else None
    run = Run(dataset, settings, problem, em[0].mixture, kmeans[0].centres, solution, rivals, cells)
    return run, [
        Moment(i, em[min(i, len(em) - 1)], kmeans[min(i, len(kmeans) - 1)])
        for i in range(max(len(em), len(kmeans)))
    ]
