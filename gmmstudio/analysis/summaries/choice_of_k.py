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
from gmmstudio.engine.selection.choice import search_candidate
from gmmstudio.engine.selection.screening import FIRST_RANGE
from gmmstudio.options.fit_options import Criterion, Noise, Spec

_ELBOW_RESTARTS = 6  # fewer than a fit gets, since K-means runs at every K
_MOST_ELBOW_POINTS = 20  # values of K; bounds the time that a wide range takes
_ELBOW_TOLERANCE = 1e-4  # loose, since the inertias are only plotted
_LEADERS, _LEADING_FAMILIES = 5, 3  # listed and drawn; each costs full searches
_TIE = 0.05  # in the criterion, which is shown to one decimal


@dataclass(frozen=True)
class RankedModel:
    """A fitted candidate, as tables and charts show it."""

    k: int
    family: Family
    value: float  # of the criterion, in the file's own units
    reason: str  # why it cannot be chosen
    converged: bool  # if not, the value is only an upper bound


@dataclass(frozen=True)
class Elbow:
    """K-means' inertia and mean silhouette at each of several Ks."""

    ks: tuple[int, ...]
    inertias: tuple[float, ...]  # in the units that K-means sees
    silhouettes: tuple[float, ...]
    standardised: bool


def spans_ks(candidates: Sequence[Candidate]) -> bool:
    """Whether the candidates have more than one K between them."""
    return len({one.k for one in candidates}) > 1


def fewer_not_tried(candidates: Sequence[Candidate]) -> str:
    """A sentence on why the lowest values of K have no score; or empty."""
    lowest = min((one.k for one in candidates if one.criteria), default=0)
    reason = next((one.reason for one in candidates if one.k < lowest), "")
    return f"K below {lowest} was {reason}." if reason.startswith("not tried") else ""


def ranked_models(
    candidates: Sequence[Candidate], dataset: Dataset, criterion: Criterion
) -> list[RankedModel]:
    """The fitted candidates, best first, and last those that cannot be chosen."""
    shift = 2 * dataset.log_jacobian
    found = [
        RankedModel(one.k, one.family, one.criteria[criterion] + shift, one.reason, one.converged)
        for one in candidates
        if one.criteria
    ]
    return sorted(found, key=lambda one: (bool(one.reason), round(one.value, 4)))


def shown_among(ranked: Sequence[RankedModel], result: Result | None) -> RankedModel | None:
    """The entry for a result's model, if the result is the best solution of a search."""
    return _fitted_among(ranked, result) if result and _is_best_found(result) else None


def _fitted_among(ranked: Sequence[RankedModel], result: Result) -> RankedModel | None:
    model = result.run.fit.start.k, result.run.fit.problem.family
    return next((one for one in ranked if (one.k, one.family) == model), None)


def _is_best_found(result: Result) -> bool:
    return bool(result.run.fit.rivals) and result.run.settings.solution == 1


def leaders(ranked: Sequence[RankedModel]) -> Sequence[RankedModel]:
    """The first few models that can be chosen or, if none can, the very first."""
    return [one for one in ranked[:_LEADERS] if not one.reason] or ranked[:1]


def with_result(candidates: Sequence[Candidate], result: Result) -> tuple[Candidate, ...]:
    """The candidates, where the one that a result has searched in full takes its score."""
    run, family = result.run, result.model.family
    if not _is_best_found(result) or run.fit.rivals[0].collapsed:
        return tuple(candidates)
    criteria = replace(result.criteria, log_likelihood=result.end.em.log_likelihood)
    return tuple(
        replace(one, criteria=criteria, converged=result.end.em.converged)
        if (one.k, one.family) == (run.fit.start.k, family)
        else one
        for one in candidates
    )


def compare_models(result: Result, monitor: Monitor = SILENT) -> tuple[Candidate, ...]:
    """Compare every family, over a range of K that takes in the result's own."""
    run, k = result.run, result.model.components.k
    ks = None if k < FIRST_RANGE[-1] else (max(k - 8, 1), min(k + 4, MOST_COMPONENTS))
    noise = Noise.ON if run.fit.problem.noise else Noise.OFF
    old = run.settings
    spec = Spec(k=ks, stopping=old.stopping, criterion=old.criterion, noise=noise, seed=old.seed)
    spec = replace(spec, **run.fit.component_options)
    return fit(result.dataset.rows, spec, monitor).candidates


def converge_leaders(
    candidates: Sequence[Candidate], result: Result, monitor: Monitor = SILENT
) -> tuple[Candidate, ...]:
    """Search the leading models and families in full, best first, and report after each.

    A short run can leave a criterion so high that its neighbours look like minima.
    """
    settings, problem = result.run.settings, result.run.fit.problem
    table = {(one.k, one.family): one for one in candidates}
    searched = {key for key, one in table.items() if one.converged}
    while True:
        ranked = ranked_models(list(table.values()), result.dataset, settings.criterion)
        families = leading_families(ranked)
        wanted = [*leaders(ranked), *(one for one in ranked if one.family in families)]
        key = next(((m.k, m.family) for m in wanted if (m.k, m.family) not in searched), None)
        if key is None:
            return tuple(table.values())
        searched.add(key)
        with suppress(SingularCovariance):
            table[key] = search_candidate(
                problem, table[key], settings.seed, settings.stopping, CancelOnly(monitor)
            )
        monitor.report_candidates(tuple(table.values()))


def leading_families(ranked: Sequence[RankedModel]) -> list[Family]:
    """The families of the best models, which are searched at every K and drawn as curves."""
    return list(dict.fromkeys(one.family for one in ranked))[:_LEADING_FAMILIES]


def passed_over(result: Result) -> list[RankedModel]:
    """The models with a better criterion than the chosen one, which a rule ruled out."""
    run = result.run
    ranked = ranked_models(run.fit.candidates, result.dataset, run.settings.criterion)
    chosen = _fitted_among(ranked, result)
    return [one for one in ranked if chosen and one.value < chosen.value - _TIE]


def elbow_of(dataset: Dataset, ks: Sequence[int], seed: int, monitor: Monitor = SILENT) -> Elbow:
    """Run K-means at each of these Ks, or at evenly spaced ones if they are many."""
    rows, ks = dataset.rows, sorted(set(ks))
    ks = ks[:: -(-len(ks) // _MOST_ELBOW_POINTS)]
    index, points = sampled(rows)
    sample, inertias, labellings = Rows(rows.values[index]), [], []
    for k in ks:
        _, centres = best_kmeans_start(rows, k, seed, _ELBOW_RESTARTS, monitor)
        end = kmeans_end(rows, centres, _ELBOW_TOLERANCE, monitor=monitor)
        inertias.append(end.inertia)
        labellings.append(nearest_centres(sample, end.centres))
    widths = tuple(silhouettes(points, labellings, monitor))
    return Elbow(tuple(ks), tuple(inertias), widths, dataset.settings.standardize)


def plotted_range(ranked: Sequence[RankedModel]) -> tuple[float, float]:
    """The range of the criterion to plot: the better half of the models, and the best three Ks."""
    usable = [one for one in ranked if not one.reason] or ranked
    best_by_k = sorted({one.k: one.value for one in reversed(usable)}.values())
    half = float(np.median([one.value for one in usable]))
    return best_by_k[0], max(half, best_by_k[:3][-1])
