"""`fit`, the one way into the engine for the window, the command line and the estimators."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gmmstudio.engine.blas import one_blas_thread
from gmmstudio.engine.data.outliers import isolated_rows
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.collapse import recovering_steps
from gmmstudio.engine.em.loop import em_steps
from gmmstudio.engine.em.starts import seed_centres, start_from_centres, with_first_noise
from gmmstudio.engine.em.variational_run import check_variational, variational_run
from gmmstudio.engine.many_columns import shortlist
from gmmstudio.engine.model.component import Gaussian, StudentT
from gmmstudio.engine.model.families import Family, families_for, family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.regularisation import regularising_floors
from gmmstudio.engine.model.results import Candidate, Solution, Step
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.search.local_optima import replay
from gmmstudio.engine.search.multi_start import search
from gmmstudio.engine.selection.choice import Selection, select
from gmmstudio.engine.selection.noise import with_noise_if_needed
from gmmstudio.engine.selection.screening import FIRST_RANGE
from gmmstudio.engine.selection.tails import with_best_dof, with_t_if_needed
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Distribution, Noise, Regularise, Spec
from gmmstudio.options.parsing import AUTO
from gmmstudio.words import counted

_PILE = 0.2  # of the rows on one value of a column
_MOST_UNKNOWN = 3  # components to try beyond the known classes, where those are many
_MOST_DOF = 1000  # a t with more cannot be told from a Gaussian


@dataclass(frozen=True, eq=False)
class Fit:
    """A model that has been chosen and searched for, so that only one run of EM remains."""

    spec: Spec
    problem: Problem
    start: Mixture  # of that run
    rivals: tuple[Solution, ...] = ()  # each optimum that a search found, best first
    candidates: tuple[Candidate, ...] = ()  # the models that were compared

    @property
    def solution(self) -> Solution | None:
        """The end of that run, or None if there was no search."""
        return self.rivals[self.spec.solution - 1] if self.rivals else None

    @property
    def component_options(self) -> dict[str, Any]:
        """The fields of a spec that ask outright for this fit's tails and floors."""
        component = self.problem.component
        heavy = isinstance(component, StudentT)
        return {
            "distribution": Distribution.T if heavy else Distribution.GAUSSIAN,
            "dof": component.dof if heavy else 0.0,
            "regularize": Regularise.ON if component.floors else Regularise.OFF,
        }

    def steps(self, skip_steps: bool = False) -> Iterator[Step]:
        """The start, then each iteration of plain EM. With `skip_steps`, only some of them."""
        spec, problem = self.spec, self.problem
        if spec.prior:
            return variational_run(problem, self.start, spec)
        if self.solution:
            return replay(problem, self.solution, spec.stopping)
        if spec.restart_collapsed or spec.stopping.tolerance:
            only_empty = not spec.restart_collapsed
            return recovering_steps(problem, self.start, spec.stopping, only_empty, skip_steps)
        return em_steps(problem, self.start, spec.stopping, skip_steps)

    def with_solution(self, spec: Spec) -> Fit:
        """The same search under a spec that differs only in which solution it takes."""
        if not 1 <= spec.solution <= len(self.rivals):
            found = counted(len(self.rivals), "solution")
            raise InputError(f"The search found {found}; choose one of them.")
        start = self.rivals[spec.solution - 1].start
        return Fit(spec, self.problem, start, self.rivals, self.candidates)


def check_spec(rows: Rows, spec: Spec) -> None:
    """Raise InputError, quickly, for a spec that cannot be fitted to these rows."""
    ks = spec.ks or spec.k or (1,)
    rows.require_room_for(max(min(ks), rows.n_classes), max(ks))
    family = families_of(rows, spec)[-1]
    if spec.prior:
        check_variational(rows, spec, family)
    if (spec.k or spec.ks) and max(ks) < rows.n_classes:
        raise InputError(
            f"{rows.n_classes} classes are known, and each needs a component; raise K."
        )
    if spec.distribution is Distribution.T and not rows.n_measured:
        raise InputError("t components need a measurement, and only categories are fitted.")
    if spec.start and spec.fixed_k is None:
        raise InputError("A run from one start needs one K; give -k a number.")
    if spec.dof and not (spec.distribution is Distribution.T and 2 < spec.dof <= _MOST_DOF):
        raise InputError(f"--dof needs --distribution t, and a number above 2 up to {_MOST_DOF}.")
    if spec.variance and spec.covariance.upper() not in ("EII", "E"):
        raise InputError("Only round components of one size can hold a variance; use family EII.")


def fit(
    rows: Rows,
    spec: Spec,
    monitor: Monitor = SILENT,
    start: Callable[[Problem], Mixture] | None = None,
) -> Fit:
    """Fit a mixture: by one run from a start if one is given or named, or else by a search."""
    check_spec(rows, spec)
    k, given = spec.fixed_k, rows
    # Floors and outliers are judged on a sample, which must not depend on the order of the rows.
    if spec.regularised and not (start or spec.start):
        rows = rows.take(rows.canonical_order)
    with one_blas_thread(rows.d):
        problem = problem_for(rows, spec)
        if start:
            first = replace(start(problem), categories=rows.categories).smoothed()
            return Fit(spec, problem, with_first_noise(problem, first))
        if spec.start and k:
            centres = seed_centres(rows, k, spec.start, np.random.default_rng(spec.seed), monitor)
            return Fit(spec, problem, start_from_centres(problem, centres))
        chosen = _search(problem, spec, monitor)
    rivals = tuple(solution.largest_first() for solution in chosen.solutions)
    problem = replace(chosen.problem, rows=given)
    return Fit(spec, problem, rivals[0].start, rivals, chosen.candidates).with_solution(spec)


def problem_for(rows: Rows, spec: Spec) -> Problem:
    """The problem that a spec asks for, in the last of its families."""
    noise = len(isolated_rows(rows)) > 0 if spec.noise is Noise.AUTO else spec.noise is Noise.ON
    floors = tuple(regularising_floors(rows).tolist()) if spec.regularised else ()
    component = Gaussian(families_of(rows, spec)[-1], spec.ridge, spec.variance, floors)
    problem = Problem(rows, component, noise and not spec.prior)
    heavy = spec.distribution is Distribution.T
    return problem.with_dof(spec.dof or StudentT.dof) if heavy else problem


def ks_of(rows: Rows, spec: Spec) -> Sequence[int] | None:
    """The values of K to compare, or None to leave them open. Each known class needs one."""
    ks = spec.ks or (spec.k and range(spec.k[0], spec.k[1] + 1))
    if fewest := rows.n_classes:
        ks = ks or range(1, max(FIRST_RANGE.stop, fewest + _MOST_UNKNOWN + 1))
        return [k for k in ks if k >= fewest]
    return ks


def _search(problem: Problem, spec: Spec, monitor: Monitor) -> Selection:
    """Choose whatever the spec leaves open: K, the family, noise and the tails."""
    k, families = spec.fixed_k, families_of(problem.rows, spec)
    ks, d = ks_of(problem.rows, spec), problem.rows.n_measured
    # One table has one answer, so the default fit always draws the same starts.
    seed = 0 if problem.regularised and not k else spec.seed

    starts = None
    if problem.has_many_columns and spec.covariance == AUTO and not spec.families:
        ks, families, starts = shortlist(problem, ks, monitor)

    def choose(problem: Problem, monitor: Monitor) -> Selection:
        if k and spec.covariance != AUTO:
            return Selection(
                problem, search(problem, k, seed, spec.stopping, monitor, spec.n_starts)
            )
        return select(problem, ks, families, spec.criterion, seed, spec.stopping, monitor, starts)

    chosen = choose(problem, monitor)
    if starts:  # with other tails or with noise, only the leading family is tried again
        families = (chosen.problem.family,)
    # A t's sharp peak, or a uniform, would fit a pile of one value, though it has no outliers.
    piled = not d or (problem.regularised and problem.rows.mode_shares[:d].max() > _PILE)
    if spec.distribution is Distribution.AUTO and not (spec.spelt_out or piled):
        chosen = with_t_if_needed(choose, chosen, min(ks or [1]), monitor)
    if spec.noise is Noise.AUTO and not piled:
        chosen = with_noise_if_needed(choose, chosen, monitor)
    if isinstance(chosen.problem.component, StudentT) and not spec.dof:
        chosen = with_best_dof(chosen, spec.stopping, monitor)
    return chosen


def families_of(rows: Rows, spec: Spec) -> tuple[Family, ...]:
    """The covariance families that a spec allows."""
    names = spec.families or (() if spec.covariance == AUTO else (spec.covariance,))
    named = dict.fromkeys(family_named(name, rows.n_measured) for name in names)
    return tuple(named) or families_for(rows.n_measured)
