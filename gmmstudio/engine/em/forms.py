"""Brings a mixture into the form in which a family's covariances are stored."""

from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.layout import EQUAL
from gmmstudio.engine.model.covariances import Factored
from gmmstudio.engine.model.factor_analysis import factors_within
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows


def in_form(mixture: Mixture, problem: Problem) -> Mixture:
    """The same weights and means, with matrices, variances or factors as the family has them."""
    family, spreads = problem.family, mixture.spreads
    if not family.factored:
        factored = isinstance(spreads, Factored)
        return replace(mixture, spreads=mixture.covariances) if factored else mixture
    if isinstance(spreads, Factored) and _has_family_form(spreads, problem):
        return mixture
    if family.diagonal:
        return replace(
            mixture, spreads=Factored.upright(mixture.variances[:, : mixture.n_measured])
        )
    labels = score_rows(mixture, problem.rows).labels
    return replace(mixture, spreads=common_factors(problem, labels, mixture.means))


def _has_family_form(spreads: Factored, problem: Problem) -> bool:
    """Whether there are as many factors as the family has and, if it needs that, one shape."""
    family = problem.family
    if spreads.n_factors != family.factors:
        return False
    if family.diagonal or family.freedoms[1] != EQUAL:
        return True
    shapes = spreads.loadings[:, 0] / (1 if family.tied else np.sqrt(spreads.unique))
    return bool(np.abs(shapes - shapes[0]).max() < 1e-9 * (1 + np.abs(shapes[0]).max()))


def common_factors(problem: Problem, labels: Integers, means: Floats) -> Factored:
    """K equal covariances, from the rows' offsets from the means (K, D) of their labels (N,)."""
    found = factors_within(
        problem.rows, labels, means, problem.family.factors, problem.constraints.floors
    )
    return Factored(found.unique[None], found.loadings[None])[np.zeros(len(means), int)]
