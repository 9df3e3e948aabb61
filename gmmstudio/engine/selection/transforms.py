"""Chooses a function for a skewed column: the one under which its groups are most like bells."""

import math

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.loop import converge
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.options.fit_options import Stopping

_QUANTILES = 2000  # stand in for a longer column; with more, any slight skew would be significant
_FEW_VALUES = 10  # a column with no more is a rating or a flag, whose steps are meant to be equal
_LEAST_SKEW = 0.75  # under this a column looks symmetric, and is easier to read as it is
_CLEARLY_BETTER = 10.0  # in BIC: "very strong" evidence on the usual scale for Bayes factors
_PILE = 0.1  # a share of the rows at the lowest value, which no function would spread out
_PILE_HEIGHT = 5  # times the count of the next value: likewise, however small the share
_GROUPS = (1, 2, 3)  # enough that a column which is skewed only by its groups is left alone
_ROUGHLY = Stopping(tolerance=1e-4, max_iterations=40)
_FLOORS = (0.01,)  # a tenth of the column's spread, squared


def choose_function(column: Floats) -> Function:
    """The function, perhaps none, for a column (N,) in the file's units and in any order.

    Small mixtures with one spread are fitted on each scale, and compared by BIC with the Jacobian.
    The best must not then lose with free spreads, as it would for a narrow group in a wide one.
    """
    if np.fmin.reduce(column) < 0:
        return Function()
    ordered = np.sort(column[~np.isnan(column)])
    count = min(len(ordered), _QUANTILES)
    values = ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)]
    levels, ties = np.unique(values, return_counts=True)
    if len(levels) <= _FEW_VALUES or _skewness(values) < _LEAST_SKEW:
        return Function()
    positive = values[values > 0]
    functions = [Function("sqrt"), Function("log")]
    if ordered[0] == 0:
        functions[1] = Function("arcsinh", float(f"{positive[len(positive) // 10]:.1g}"))
    piled = ties[0] > min(_PILE * count, _PILE_HEIGHT * ties[1])
    smooth = _without_ties(levels, ties)[ties[0] * piled :]

    def loss(function: Function, family: str) -> float:
        results = function(smooth)
        return _bic(results, family) - 2 * float(function.log_slope_at(results).sum())

    losses = {each: loss(each, "E") for each in (Function(), *functions)}
    best = min(functions, key=lambda each: losses[each])
    if losses[best] > losses[Function()] - _CLEARLY_BETTER:
        return Function()
    return best if loss(best, "V") < loss(Function(), "V") + _CLEARLY_BETTER else Function()


def _skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3))


def _without_ties(levels: Floats, counts: Integers) -> Floats:
    """Spread equal values evenly over their rounding step. Ties would fake a gain in likelihood."""
    step = np.diff(levels).min()
    places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    spread = np.repeat(levels, counts) + step * ((places + 0.5) / np.repeat(counts, counts) - 0.5)
    return np.asarray(np.maximum(spread, min(step / 4, levels[levels > 0][0])))


def _bic(ordered: Floats, family: str) -> float:
    """That of the best small mixture for some sorted values (n,)."""
    n, scale = len(ordered), ordered.std()
    scores = (ordered[:, None] - ordered.mean()) / scale
    problem, best = Problem(Rows(scores), Gaussian(family_named(family), floors=_FLOORS)), math.inf
    for k in _GROUPS:
        means = scores[((np.arange(k) + 0.5) * n / k).astype(int)]
        start = Mixture(np.full(k, 1 / k), means, np.full((k, 1, 1), 1 / k**2))
        log_likelihood = converge(problem, start, _ROUGHLY).log_likelihood - n * math.log(scale)
        best = min(best, Criteria(log_likelihood, problem.n_parameters(k), n, entropy=0).bic)
    return best
