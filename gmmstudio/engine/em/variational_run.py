"""A run of variational Bayes as the steps that the window plays, under a prior from the data."""

import math
from collections.abc import Iterator

import numpy as np

from gmmstudio.arrays import Flags
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.moments import diagonal
from gmmstudio.engine.em.variational import Posterior, Prior, as_spherical, variational_steps
from gmmstudio.engine.model.component import density_of
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import gather_sums
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Distribution, Noise, Spec

_CONJUGATE_FAMILIES = "VVV", "EEE", "VVI", "VII", "V", "E"
_LEAST_PRIOR, _MOST_PRIOR = 1e-6, 1e6  # beyond these, nothing more changes


def check_variational(rows: Rows, spec: Spec, family: Family) -> None:
    """Raise InputError for a spec or rows that variational Bayes has no update for."""
    if not _LEAST_PRIOR <= spec.prior <= _MOST_PRIOR:
        raise InputError(f"Give a prior from {_LEAST_PRIOR:g} to {_MOST_PRIOR:g}, or 0 for EM.")
    if not spec.start:
        raise InputError("Variational Bayes makes one run; give -k and --start as well.")
    if rows.categories or rows.n_classes:
        raise InputError("Variational Bayes fits neither categories nor known classes; use EM.")
    plain = spec.distribution is not Distribution.T and spec.noise is not Noise.ON
    if not (plain and family.code in _CONJUGATE_FAMILIES):
        raise InputError(
            "Variational Bayes needs full, tied, diag or spherical Gaussians, and no noise."
        )


def variational_run(problem: Problem, start: Mixture, spec: Spec) -> Iterator[Step]:
    """The start, then the posterior's expected mixture after each iteration.

    The prior expects each component near the data's mean, with a Kth of the data's volume (Fraley
    and Raftery, 2007), and is as weak as a few rows.
    """
    rows, family = problem.rows, problem.family
    scatter = (
        rows.d
        * diagonal(as_spherical(rows.scales**2, family), family.diagonal)
        / start.k ** (2 / rows.d)
    )
    prior = Prior(family, False, spec.prior, rows.means, 1.0, rows.d, scatter)
    counts = start.weights * rows.total_weight
    covariances = start.variances if family.diagonal else start.covariances
    first = Posterior(prior, counts, start.means, prior.dof + counts, covariances)
    tolerance = spec.stopping.tolerance * rows.total_weight
    # The prior keeps every variance above 0, so no component rests on a floor.
    floored, flat = np.zeros(start.k, bool), np.zeros((start.k, rows.d), bool)
    for step in variational_steps(rows, prior, first, tolerance, spec.stopping.max_iterations):
        mixture = step.mixture
        log_likelihood = float(gather_sums(rows, density_of(mixture, rows))[-1, -1, 0])
        bound = step.lower_bound if step.iteration else math.nan
        yield Step(
            step.iteration, mixture, log_likelihood, floored, flat, step.ending, lower_bound=bound
        )


def spare_components(end: Mixture, rows: Rows) -> Flags:
    """(K,): the components with the weight of less than two rows, but never the largest."""
    return end.weights < min(2 / rows.total_weight, end.weights.max())
