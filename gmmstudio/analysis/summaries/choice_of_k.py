"""The evidence on K: a criterion for each model compared, and K-means' elbow and silhouette."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.summaries.measures import sampled, silhouettes
from gmmstudio.engine.data.rows import MOST_COMPONENTS, Rows
from gmmstudio.engine.fit import fit
from gmmstudio.engine.kmeans.lloyd import kmeans_end, nearest_centres
from gmmstudio.engine.kmeans.restarts import best_kmeans_start
from gmmstudio.engine.model.component import SingularCovariance
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.monitor import SILENT, CancelOnly, Monitor
from gmmstudio.engine.selection.choice import FIRST_RANGE, search_cell
from gmmstudio.options.fit_options import Criterion, Noise, Spec

_ELBOW_RESTARTS = 6
_MOST_ELBOW_POINTS = 20
_LEADERS, _LEADING_FAMILIES = 5, 3
_TIE = 0.05  # in the criterion, which is shown to one decimal
_ROUGH = 1e-4


@dataclass(frozen=True)
class RankedModel:
    k: int
    family: Family
    value: float  # of the criterion, in the file's own units
    reason: str  # why it cannot be chosen
    converged: bool  # if not, the value is only an upper bound


@dataclass(frozen=True)
class Elbow:
    ks: tuple[int, ...]
    inertias: tuple[float, ...]  # in the units that K-means sees
    silhouettes: tuple[float, ...]
    standardised: bool


def spans_ks(cells: Sequence[Candidate]) -> bool:
    return len({cell.k for cell in cells}) > 1


def ranked_models(
    cells: Sequence[Candidate], dataset: Dataset, criterion: Criterion
) -> list[RankedModel]:
    """Best first, and last those that cannot be chosen."""
    shift = 2 * dataset.log_jacobian
    found = [
        RankedModel(
            cell.k, cell.family, cell.criteria[criterion] + shift, cell.reason, cell.converged
        )
        for cell in cells
        if cell.criteria
    ]
    return sorted(found, key=lambda one: (bool(one.reason), round(one.value, 4)))


def shown_among(ranked: Sequence[RankedModel], result: Result | None) -> RankedModel | None:
    if not (result and _is_best_found(result)):
        return None
    model = result.run.fit.start.k, result.model.family
    return next((one for one in ranked if (one.k, one.family) == model), None)


def _is_best_found(result: Result) -> bool:
    return bool(result.run.fit.rivals) and result.run.settings.solution == 1


def leaders(ranked: Sequence[RankedModel]) -> Sequence[RankedModel]:
    return [one for one in ranked[:_LEADERS] if not one.reason] or ranked[:1]


def with_result(cells: Sequence[Candidate], result: Result) -> tuple[Candidate, ...]:
    """Most cells had only a short run. The one that has since been searched takes that score."""
    run, family = result.run, result.model.family
    if not _is_best_found(result) or run.fit.rivals[0].collapsed:
        return tuple(cells)
    criteria = replace(result.criteria, log_likelihood=result.end.em.log_likelihood)
    return tuple(
        replace(cell, criteria=criteria, converged=result.end.em.converged)
        if (cell.k, cell.family) == (run.fit.start.k, family)
        else cell
        for cell in cells
    )


def compare_models(result: Result, monitor: Monitor = SILENT) -> tuple[Candidate, ...]:
    """Compare every family, over a range of K that takes in the result's own."""
    run, k = result.run, result.model.mixture.k
    ks = None if k < FIRST_RANGE[-1] else (max(k - 8, 1), min(k + 4, MOST_COMPONENTS))
    noise = Noise.ON if run.fit.problem.noise else Noise.OFF
    spec = Spec(k=ks, criterion=run.settings.criterion, noise=noise, seed=run.settings.seed)
    return fit(
        result.dataset.rows, replace(spec, stopping=run.settings.stopping), monitor
    ).candidates


def converge_leaders(
    cells: Sequence[Candidate], result: Result, monitor: Monitor = SILENT
) -> tuple[Candidate, ...]:
    """Search the leading models and families in full, best first, and report after each.

    A short run can leave a criterion so high that its neighbours look like minima.
    """
    settings, table = result.run.settings, {(cell.k, cell.family): cell for cell in cells}
    searched = {key for key, cell in table.items() if cell.converged}
    while True:
        ranked = ranked_models(list(table.values()), result.dataset, settings.criterion)
        families = leading_families(ranked)
        wanted = [*leaders(ranked), *(one for one in ranked if one.family in families)]
        keys = [key for one in wanted if (key := (one.k, one.family)) not in searched]
        if not keys:
            return tuple(table.values())
        searched.add(keys[0])
        with suppress(SingularCovariance):
            table[keys[0]] = search_cell(
                result.run.fit.problem,
                table[keys[0]],
                settings.seed,
                settings.stopping,
                CancelOnly(monitor),
            )
        monitor.report_candidates(tuple(table.values()))


def leading_families(ranked: Sequence[RankedModel]) -> list[Family]:
    """The families of the best models, which are searched at every K and drawn as curves."""
    return list(dict.fromkeys(one.family for one in ranked))[:_LEADING_FAMILIES]


def passed_over(result: Result) -> list[RankedModel]:
    """The models with a better criterion than the chosen one, which a rule ruled out."""
    run = result.run
    ranked = ranked_models(run.fit.candidates, result.dataset, run.settings.criterion)
    chosen = next(
        (one for one in ranked if (one.k, one.family) == (run.fit.start.k, run.fit.problem.family)),
        None,
    )
    return [one for one in ranked if chosen and one.value < chosen.value - _TIE]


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
    return Elbow(
        tuple(ks),
        tuple(inertias),
        tuple(silhouettes(points, labellings, monitor)),
        dataset.settings.standardize,
    )


def telling_range(ranked: Sequence[RankedModel]) -> tuple[float, float]:
    """The values worth showing: the better half of the models, and the best of three Ks."""
    usable = [one for one in ranked if not one.reason] or ranked
    best_by_k = sorted({one.k: one.value for one in reversed(usable)}.values())
    half = float(np.median([one.value for one in usable]))
    return best_by_k[0], max(half, best_by_k[:3][-1])
