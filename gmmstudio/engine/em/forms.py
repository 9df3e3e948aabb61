"""Brings a mixture into the form in which a family's covariances are stored."""

from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import EQUAL
from gmmstudio.engine.model.covariances import Factored
from gmmstudio.engine.model.factor_analysis import factor_analysis
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows

_MOST_ROWS = 1000  # from which factors are estimated for a start
_LEAST_UNIQUE = 1e-3  # of a column's variance, in a start


def in_form(mixture: Mixture, problem: Problem) -> Mixture:
    """The same weights and means, with matrices, variances or factors as the family has them."""
    family, spreads = problem.family, mixture.spreads
    factored = isinstance(spreads, Factored)
    if not family.factored:
        return replace(mixture, spreads=mixture.covariances) if factored else mixture
    if isinstance(spreads, Factored) and _belong(spreads, problem):
        return mixture
    if family.diagonal:
        return replace(
            mixture, spreads=Factored.upright(mixture.variances[:, : mixture.n_measured])
        )
    labels = score_rows(mixture, problem.rows).labels
    return replace(mixture, spreads=common_factors(problem, labels, mixture.means))


def _belong(spreads: Factored, problem: Problem) -> bool:
    """Whether there are as many factors as the family has and, if it needs that, one shape."""
    family = problem.family
    if spreads.n_factors != family.factors:
        return False
    if family.diagonal or family.freedoms[1] != EQUAL:
        return True
    shapes = spreads.loadings[:, 0] / np.sqrt(spreads.unique)
    return bool(np.abs(shapes - shapes[0]).max() < 1e-9 * (1 + np.abs(shapes[0]).max()))


def common_factors(problem: Problem, labels: Integers, means: Floats) -> Factored:
    """K equal covariances, from the rows' offsets from the means (K, D) of their labels (N,)."""
    rows, d = problem.rows, problem.rows.n_measured
    floors = _LEAST_UNIQUE * rows.scales[:d] ** 2
    floors = np.maximum(
        floors, problem.constraints.floors if len(problem.constraints.floors) else 0
    )
    found = factor_analysis(residuals(rows, labels, means), problem.family.factors, floors)
    return Factored(
        np.tile(found.unique, (len(means), 1)), np.tile(found.loadings, (len(means), 1, 1))
    )


def residuals(rows: Rows, labels: Integers, means: Floats) -> Floats:
    """(n, d): some rows less their means, whose outer products add up to the pooled covariance.

    A missing cell gives 0, and a row whose label has no mean is left out.
    """
    index = np.flatnonzero((labels >= 0) & (labels < len(means)) & (rows.weights_of() > 0))
    index = index[:: max(-(-len(index) // _MOST_ROWS), 1)]
    weights, d = rows.weights_of(index), rows.n_measured
    offsets = rows.values[index, :d] - means[labels[index], :d]
    offsets *= np.sqrt(weights / weights.sum())[:, None]
    return np.nan_to_num(offsets, copy=False) if rows.has_missing else offsets
