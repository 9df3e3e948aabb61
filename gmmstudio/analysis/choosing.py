"""The evidence on K: a criterion for each model compared, and K-means' elbow and silhouette."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.analysis.dataset import Dataset
from gmmstudio.analysis.measures import sampled, silhouettes
from gmmstudio.analysis.result import Result
from gmmstudio.engine.criteria import Criterion
from gmmstudio.engine.families import Family, families_for
from gmmstudio.engine.kmeans import kmeans_end, nearest_centres
from gmmstudio.engine.kmeans_search import best_kmeans_start
from gmmstudio.engine.model_table import Cell
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.selection import FIRST_RANGE, select

_ELBOW_RESTARTS = 6
_MOST_ELBOW_POINTS = 20
_LEADERS = 5
_ROUGH = 1e-4


@dataclass(frozen=True)
class Candidate:
    k: int
    family: Family
    value: float  # of the criterion, in the file's own units
    reason: str  # why it cannot be chosen


@dataclass(frozen=True)
class Elbow:
    ks: tuple[int, ...]
    inertias: tuple[float, ...]  # in the units that K-means sees
    silhouettes: tuple[float, ...]


def spans_ks(cells: Sequence[Cell]) -> bool:
    return len({cell.k for cell in cells}) > 1


def candidates(cells: Sequence[Cell], dataset: Dataset, criterion: Criterion) -> list[Candidate]:
    """Best first, and last those that cannot be chosen."""
    shift = 2 * dataset.log_jacobian
    found = [
        Candidate(cell.k, cell.family, cell.criteria[criterion] + shift, cell.reason)
        for cell in cells
        if cell.criteria
    ]
    return sorted(found, key=lambda one: (bool(one.reason), round(one.value, 4)))


def shown_among(ranked: Sequence[Candidate], result: Result | None) -> Candidate | None:
    if not (result and _is_best_found(result)):
        return None
    model = result.run.start.k, result.model.family
    return next((one for one in ranked if (one.k, one.family) == model), None)


def _is_best_found(result: Result) -> bool:
    return bool(result.run.rivals) and result.run.settings.solution == 1


def leaders(ranked: Sequence[Candidate]) -> Sequence[Candidate]:
    return [one for one in ranked[:_LEADERS] if not one.reason] or ranked[:1]


def with_result(cells: Sequence[Cell], result: Result) -> tuple[Cell, ...]:
    """Most cells had only a short run. The one that has since been searched takes that score."""
    run, family = result.run, result.model.family
    if not _is_best_found(result) or run.rivals[0].collapsed:
        return tuple(cells)
    criteria = replace(result.criteria, log_likelihood=result.end.em.log_likelihood)
    return tuple(
        replace(cell, criteria=criteria) if (cell.k, cell.family) == (run.start.k, family) else cell
        for cell in cells
    )


def sweep(result: Result, monitor: Monitor = SILENT) -> tuple[Cell, ...]:
    """Compare every family, over a range of K that takes in the result's own."""
    run, k = result.run, result.model.mixture.k
    ks = None if k < FIRST_RANGE[-1] else range(max(k - 8, 1), k + 5)
    settings, families = run.settings, families_for(result.dataset.rows.d)
    return select(
        run.problem, ks, families, settings.criterion, settings.seed, settings.stopping, monitor
    ).cells


def elbow_of(dataset: Dataset, ks: Sequence[int], seed: int, monitor: Monitor = SILENT) -> Elbow:
    rows, ks = dataset.rows, sorted(set(ks))
    ks = ks[:: -(-len(ks) // _MOST_ELBOW_POINTS)]
    index, points = sampled(rows)
    few, inertias, labellings = Rows(rows.values[index]), [], []
    for k in ks:
        _, centres = best_kmeans_start(rows, k, seed, _ELBOW_RESTARTS, monitor)
        end = kmeans_end(rows, centres, _ROUGH, monitor=monitor)
        inertias.append(end.inertia)
        labellings.append(nearest_centres(few, end.centres))
    return Elbow(tuple(ks), tuple(inertias), tuple(silhouettes(points, labellings, monitor)))


def telling_range(ranked: Sequence[Candidate]) -> tuple[float, float]:
    """The values worth showing: the better half of the models, and the best of three Ks."""
    usable = [one for one in ranked if not one.reason] or ranked
    best_by_k = sorted({one.k: one.value for one in reversed(usable)}.values())
    half = float(np.median([one.value for one in usable]))
    return best_by_k[0], max(half, best_by_k[:3][-1])
