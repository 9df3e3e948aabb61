"""Chooses a function for a skewed column: the one under which its groups are most like bells."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.batches import converge_each
from gmmstudio.engine.kernels.layout import LANES
from gmmstudio.engine.model.component import Gaussian, pack_with_means
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.monitor import SILENT
from gmmstudio.engine.threads import map_batches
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


def choose_functions(columns: Iterable[Floats]) -> list[Function]:
    """The function, perhaps none, for each column (N,) in the file's units and in any order.

    Small mixtures with one spread are fitted on each scale, and compared by BIC with the Jacobian.
    The best must not then lose with free spreads, as it would for a narrow group in a wide one.
    """
    found = [_if_skewed(column) for column in columns]
    skewed, chosen = {j: each for j, each in enumerate(found) if each}, [Function()] * len(found)
    losses = _losses([(each.values, each.functions) for each in skewed.values()], "E")
    winners = {
        j: each.functions[int(loss[1:].argmin()) + 1]
        for (j, each), loss in zip(skewed.items(), losses, strict=True)
        if loss[1:].min() <= loss[0] - _CLEARLY_BETTER
    }
    losses = _losses([(skewed[j].values, (Function(), best)) for j, best in winners.items()], "V")
    for (j, best), (plain, transformed) in zip(winners.items(), losses, strict=True):
        if transformed < plain + _CLEARLY_BETTER:
            chosen[j] = best
    return chosen


class _Skewed(NamedTuple):
    values: Floats  # (n,) sorted, and with no ties
    functions: tuple[Function, ...]  # to compare, starting with none


def _if_skewed(column: Floats) -> _Skewed | None:
    """Quantiles that stand for a column, unless no function should be tried on it."""
    if np.fmin.reduce(column) < 0:
        return None
    ordered = np.sort(column[~np.isnan(column)])
    count = min(len(ordered), _QUANTILES)
    values = ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)]
    if np.count_nonzero(values[1:] > values[:-1]) < _FEW_VALUES or _skewness(values) < _LEAST_SKEW:
        return None
    levels, ties = np.unique(values, return_counts=True)
    positive, strongest = values[values > 0], Function("log")
    if ordered[0] == 0:
        strongest = Function("arcsinh", float(f"{positive[len(positive) // 10]:.1g}"))
    piled = ties[0] > min(_PILE * count, _PILE_HEIGHT * ties[1])
    smooth = _without_ties(levels, ties)[ties[0] * piled :]
    return _Skewed(smooth, (Function(), Function("sqrt"), strongest))


def _losses(columns: Sequence[tuple[Floats, Sequence[Function]]], family: str) -> Floats:
    """(columns, functions): the BIC, with the Jacobian, of sorted values under each function."""
    results = [(function, function(values)) for values, own in columns for function in own]
    if not results:
        return np.zeros((0, 0))
    jacobians = [2 * function.log_slope_at(values).sum() for function, values in results]
    sets = [values for _, values in results]

    def of_batch(batch: range) -> Floats:
        return _bics(sets[batch.start : batch.stop], family)

    bics = map_batches(of_batch, len(sets), 2 * max(map(len, sets)), lambda _: None)
    return np.asarray(np.concatenate(bics) - jacobians).reshape(len(columns), -1)


def _skewness(values: Floats) -> float:
    offsets = values - values.sum() / len(values)
    offsets /= offsets[-1]  # so that the cubes do not overflow
    squares = offsets * offsets
    return float(squares @ offsets / squares.sum() ** 1.5 * math.sqrt(len(values)))


def _without_ties(levels: Floats, counts: Integers) -> Floats:
    """Spread equal values evenly over their rounding step. Ties would fake a gain in likelihood."""
    step = np.diff(levels).min()
    places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    spread = np.repeat(levels, counts) + step * ((places + 0.5) / np.repeat(counts, counts) - 0.5)
    return np.asarray(np.maximum(spread, min(step / 4, levels[levels > 0][0])))


def _bics(sets: Sequence[Floats], family: str) -> Floats:
    """(B,): that of the best small mixture for each set of sorted values."""
    sizes = np.array([len(each) for each in sets])
    weights = np.arange(-(-sizes.max() // LANES) * LANES) < sizes[:, None]  # 0 after a set's end
    scores = np.zeros(weights.shape)
    scores[weights] = np.concatenate(sets)
    scores -= weights * (scores.sum(axis=1) / sizes)[:, None]
    scales = np.sqrt(np.square(scores).sum(axis=1) / sizes)
    scores /= scales[:, None]
    cells = np.stack(
        [each.reshape(len(sets), -1, LANES) for each in (scores, 1.0 * weights)], axis=2
    )
    rows = Rows(scores[0, :, None], weights[0].astype(float))
    problem = Problem(rows, Gaussian(family_named(family), floors=_FLOORS))
    best = np.full(len(sets), np.inf)
    for k in _GROUPS:
        start = Mixture(np.full(k, 1 / k), np.zeros((k, 1)), np.full((k, 1, 1), 1 / k**2))
        places = ((np.arange(k) + 0.5) * sizes[:, None] / k).astype(int)
        begun = pack_with_means(start, np.take_along_axis(scores, places, axis=1)[..., None])
        (found,) = converge_each(
            problem, cells, [start], _ROUGHLY, SILENT, begun[None]
        ).log_likelihoods
        penalties = problem.n_parameters(k) * np.log(sizes)
        best = np.minimum(best, penalties - 2 * (found - sizes * np.log(scales)))
    return best
