"""Builds the start for EM that `init_params` names."""

import numpy as np
from numpy.random import RandomState

from gmmstudio.engine.em.moments import Moments, as_spreads, diagonal, each_times
from gmmstudio.engine.em.starts import start_from_centres
from gmmstudio.engine.em.variational import as_spherical
from gmmstudio.engine.em.variational_starts import STARTS
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem


def named_start(name: str, k: int, random: RandomState, problem: Problem) -> Mixture:
    """The M-step of the responsibilities that scikit-learn starts from under this name."""
    moments = STARTS[name](problem.rows, k, random, problem.family.diagonal)
    # A component of one row has no spread but the ridge, and floors would be too small for that.
    if name == "random" or (name != "kmeans" and problem.component.ridge):
        return _from_moments(problem, moments)
    return start_from_centres(problem, moments.origins)


def _from_moments(problem: Problem, moments: Moments) -> Mixture:
    family, counts, limits = problem.family, moments.counts, problem.constraints
    weights, means = counts / counts.sum(), moments.origins + moments.first / counts[:, None]
    covariances = each_times(1 / counts, moments.scatters(means))
    if family.alias in ("", "tied"):  # equal covariances meet the constraints of every family
        covariances[:] = np.average(covariances, axis=0, weights=weights)
    least = limits.floors if len(limits.floors) else limits.ridge
    covariances = as_spherical(covariances, family) + diagonal(
        least * np.ones(means.shape[1]), family.diagonal
    )
    return Mixture(weights, means, as_spreads(covariances), box=problem.box)
