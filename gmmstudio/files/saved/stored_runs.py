"""A run and its timeline, as JSON and named arrays. Parameters are in the units of the fit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import batched
from typing import Any

import numpy as np

from gmmstudio.analysis.fit.run import IterationState, Run, in_step
from gmmstudio.analysis.prepare.dataset import Preparation, prepare
from gmmstudio.arrays import Floats
from gmmstudio.data.table import Table
from gmmstudio.engine.data.rows import MOST_COMPONENTS
from gmmstudio.engine.em.forms import in_form
from gmmstudio.engine.fit import Fit
from gmmstudio.engine.kmeans.lloyd import KMeansStep
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.covariances import Covariances, Factored
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.grouping import Tree
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Candidate, Solution, Step
from gmmstudio.files.saved.records import (
    check_mixture,
    check_points,
    read_array,
    read_grouping,
    read_transform,
    stored_scaling,
)
from gmmstudio.options.fit_options import Ending, Settings

_PARAMETERS = ("weights", "means", "noise_weight")


@dataclass(frozen=True)
class _Step:
    iteration: int
    log_likelihood: float
    floored: tuple[bool, ...]
    ending: Ending | None
    reseeded: int
    skips_ahead: bool
    flat: tuple[int, ...] = ()  # the indices into Step.flat, flattened, that are set
    lower_bound: float | None = None

    @classmethod
    def of(cls, step: Step) -> _Step:
        """A step without its mixture."""
        shared = {each.name: getattr(step, each.name) for each in fields(cls)}
        flat = np.flatnonzero(step.flat).tolist()
        shared |= {"floored": step.floored.tolist(), "flat": flat}
        if not step.iteration:  # JSON has no NaN
            shared["lower_bound"] = None
        return cls(**shared)

    def with_mixture(self, mixture: Mixture) -> Step:
        """The step again, given its mixture."""
        floored = np.array(self.floored).reshape(mixture.k)
        flat = np.isin(np.arange(mixture.means.size), self.flat).reshape(mixture.means.shape)
        return Step(**{**vars(self), "floored": floored, "flat": flat, "mixture": mixture})


@dataclass(frozen=True)
class _KMeansStep:
    inertia: float
    sizes: Any
    ending: Ending | None


@dataclass(frozen=True)
class _Solution:
    end: _Step
    collapsed: bool
    reached: int
    recovered: bool


@dataclass(frozen=True)
class _Candidate:
    k: int
    family: str
    criteria: Criteria | None
    reason: str
    converged: bool = False


@dataclass(frozen=True)
class StoredRun:
    """All of a run but its mixtures and centres, which are arrays."""

    columns: tuple[str, ...]
    transform: Any
    family: str
    noise: bool
    em: tuple[_Step, ...]
    kmeans: tuple[_KMeansStep, ...]
    rivals: tuple[_Solution, ...]
    candidates: tuple[_Candidate, ...]
    transforms: dict[str, str] = field(default_factory=dict)
    floors: tuple[float, ...] = ()
    dof: float | None = None  # None for Gaussians
    clusters: tuple[int, ...] = ()  # of each component; empty where each is its own
    tree: Tree | None = None
    classes: tuple[tuple[int, ...], ...] = ()  # of each mixture's components, if any are known


def store_run(run: Run, timeline: Sequence[IterationState]) -> tuple[StoredRun, dict[str, Floats]]:
    """The record, and the arrays by name: each step's mixture, then each rival's start and end."""
    em = list(dict.fromkeys(state.em for state in timeline))
    kmeans = list(dict.fromkeys(state.kmeans for state in timeline))
    rivals, compared = run.fit.rivals, run.fit.candidates
    mixtures = [step.mixture for step in em] + [m for r in rivals for m in (r.start, r.end.mixture)]
    stored = StoredRun(
        run.dataset.columns,
        stored_scaling(run.dataset.transform.first(len(run.dataset.columns))),
        run.fit.problem.family.code,
        run.fit.problem.noise,
        tuple(map(_Step.of, em)),
        tuple(_KMeansStep(step.inertia, step.sizes, step.ending) for step in kmeans),
        tuple(_Solution(_Step.of(r.end), r.collapsed, r.reached, r.recovered) for r in rivals),
        tuple(_Candidate(c.k, c.family.code, c.criteria, c.reason, c.converged) for c in compared),
        run.dataset.transforms,
        run.fit.problem.component.floors,
        run.fit.component_options["dof"] or None,
        run.grouping.clusters,
        run.tree,
        tuple(each.classes for each in mixtures) if run.dataset.known_names else (),
    )
    arrays = {name: np.array([getattr(each, name) for each in mixtures]) for name in _PARAMETERS}
    arrays |= _stored_spreads([in_form(each, run.fit.problem).spreads for each in mixtures])
    return stored, arrays | {"centres": np.array([step.centres for step in kmeans])}


def _stored_spreads(spreads: Sequence[Covariances]) -> dict[str, Floats]:
    factored = [each for each in spreads if isinstance(each, Factored)]
    if not factored:
        return {"covariances": np.array(spreads)}
    return {
        "variances": np.array([each.unique for each in factored]),
        "loadings": np.array([each.loadings for each in factored]),
    }


def _read_spreads(
    arrays: Mapping[str, Any], count: int, k: int, problem: Problem
) -> list[Covariances]:
    if "variances" not in arrays:
        return list(read_array(arrays["covariances"], count, k, problem.rows.d, problem.rows.d))
    d, q = problem.rows.n_measured, problem.family.factors
    unique, loadings = (
        read_array(arrays["variances"], count, k, d),
        read_array(arrays["loadings"], count, k, q, d),
    )
    return list(map(Factored, unique, loadings, strict=True))


def restore_run(
    stored: StoredRun, arrays: Mapping[str, Any], table: Table, settings: Settings
) -> tuple[Run, list[IterationState]]:
    """The run and its timeline, on the columns and in the units that it was fitted in."""
    transform = read_transform(stored.transform, stored.columns, stored.transforms)
    dataset = prepare(table, settings.preparation, Preparation(stored.columns, transform))
    if dataset.columns != stored.columns:
        raise ValueError("the run is of other columns")
    check_points(dataset.rows.box)
    rows, k, d = dataset.rows, len(stored.em[0].floored), dataset.rows.d
    floors = tuple(np.abs(read_array(stored.floors, d)).tolist()) if stored.floors else ()
    component = Gaussian(
        family_named(stored.family, rows.n_measured), None, settings.variance, floors
    )
    dof = math.inf if stored.dof is None else stored.dof
    problem = Problem(dataset.rows, component, stored.noise).with_dof(dof)
    grouping = read_grouping(stored.clusters or range(k), k)
    _check_tree(stored.tree, k)

    count, shapes = len(stored.em) + 2 * len(stored.rivals), ((k,), (k, d), ())
    parts = (read_array(arrays[a], count, *b) for a, b in zip(_PARAMETERS, shapes, strict=True))
    spreads = _read_spreads(arrays, count, k, problem)
    mixtures = [
        Mixture(a, b, c, float(w), problem.box, dof, rows.categories, classes)
        for a, b, w, c, classes in zip(*parts, spreads, stored.classes or [()] * count, strict=True)
    ]
    for mixture in mixtures:
        check_mixture(mixture)
        own = sorted(c for c in mixture.classes if c >= 0)
        if mixture.classes and (len(mixture.classes), own) != (k, [*range(rows.n_classes)]):
            raise ValueError("the components do not match the known classes")
    em = list(map(_Step.with_mixture, stored.em, mixtures, strict=False))
    if settings.prior:
        em[0] = replace(em[0], lower_bound=math.nan)
    rivals = tuple(
        Solution(start, r.end.with_mixture(end), r.collapsed, r.reached, r.recovered)
        for r, (start, end) in zip(
            stored.rivals, batched(mixtures[len(em) :], 2, strict=True), strict=True
        )
    )
    centres = read_array(arrays["centres"], len(stored.kmeans), grouping.n_clusters, d)
    check_points(centres)
    kmeans = [
        KMeansStep(
            i, centres[i], step.inertia, read_array(step.sizes, len(centres[i])), step.ending
        )
        for i, step in enumerate(stored.kmeans)
    ]
    compared = tuple(
        Candidate(c.k, family_named(c.family), c.criteria, None, c.reason, c.converged)
        for c in stored.candidates
    )
    if any(not 1 <= c.k <= MOST_COMPONENTS or (c.criteria and c.criteria.n <= 0) for c in compared):
        raise ValueError("no such model could have been compared")
    if rivals and not 1 <= settings.solution <= len(rivals):
        raise ValueError("the chosen solution is not among them")
    fit = Fit(settings, problem, mixtures[0], rivals, compared)
    run = Run(dataset, settings, fit, grouping, centres[0], stored.tree)
    return run, list(in_step(em, kmeans, grouping))


def _check_tree(tree: Tree | None, k: int) -> None:
    if tree is None:
        return
    if len(tree.joins) != k - 1 or not 1 <= tree.n_clusters <= k or tree.cut(1).n_clusters != 1:
        raise ValueError("the joins do not match the components")
