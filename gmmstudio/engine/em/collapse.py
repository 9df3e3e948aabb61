"""Recognises components that have stopped describing a cluster, and restarts them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.em.loop import em_steps
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.split_merge import reseed, separations
from gmmstudio.options.fit_options import Stopping

_FAR = 10.0  # standard deviations, beyond a typical row's √d: no tail of a cluster reaches so far
_DISTINCT = 3.0  # standard deviations: well over the 2 at which two equal Gaussians show two peaks
_LEAST_FAR_ROWS = 2.5  # 3 rows or more, since one or two distant rows are just outliers
_LEAST_FAR_ROWS_BESIDE_NOISE = 4.5  # 5 or more, where a noise component can take the outliers
_LEAST_FLAT_ROWS = 20  # fewer rows can share one value of a rounded column by chance
_EMPTY_ROWS = 1e-3  # so far below one row that EM is unlikely to bring the component back
_MOST_RESTARTS = 3  # some data collapse a component every time


def _rows_in(problem: Problem, step: Step) -> Floats:
    """(K,): each component's size in rows. Weights count only if they add up to more than N."""
    rows = problem.rows
    return step.mixture.weights * (rows.n if problem.whole else max(rows.total_weight, rows.n))


def collapsed(problem: Problem, step: Step) -> Flags:
    """(K,): the components on the variance floor, on one value of a column or on too few rows.

    Their likelihood is spuriously high. Such a component is a cluster all the same if it lies far
    from the sound ones, or if it is flat in some columns and the others tell it from the rest.
    """
    mixture = step.mixture
    if mixture.k == 1:
        return step.floored
    sizes, flat = _rows_in(problem, step), step.flat
    least = problem.family.least_rows(mixture.n_measured) - 0.01  # sizes are sums of probabilities
    suspect = step.floored | flat.any(axis=1) | (sizes < least)
    if not suspect.any():
        return suspect
    for k in np.flatnonzero(flat.any(axis=1) & (sizes > max(least, _LEAST_FLAT_ROWS))):
        suspect[k] = not _is_distinct(mixture, int(k), np.flatnonzero(~flat[k]))
    if suspect.any() and not suspect.all():
        far = separations(mixture, ~suspect).min(axis=0) > _FAR + math.sqrt(mixture.d)
        fewest = _LEAST_FAR_ROWS_BESIDE_NOISE if problem.noise else _LEAST_FAR_ROWS
        suspect &= ~(far & (_rows_in(problem.whole or problem, step) > fewest))
    return suspect


def _is_distinct(mixture: Mixture, k: int, columns: Integers) -> bool:
    """Whether these columns alone separate component k from every other. False for none."""
    others = np.arange(mixture.k) != k
    return bool(separations(mixture.marginal(columns), others)[:, k].min() > _DISTINCT)


def flat_columns(problem: Problem, step: Step) -> Integers:
    """The columns along which collapsed components have no spread left."""
    return np.flatnonzero(step.flat[collapsed(problem, step)].any(axis=0))


def recovering_steps(
    problem: Problem,
    start: Mixture,
    stopping: Stopping,
    only_empty: bool = False,
    skip_steps: bool = False,
) -> Iterator[Step]:
    """Plain EM. If it converges with a component empty or collapsed, that one is restarted."""
    done = reseeded = 0
    for restarts_left in range(_MOST_RESTARTS, -1, -1):
        rest = replace(stopping, max_iterations=stopping.max_iterations - done)
        for step in em_steps(problem, start, rest, skip_steps):
            if done:
                step = replace(step, iteration=done + step.iteration, reseeded=reseeded)
                reseeded = 0
            if not step.ending:
                yield step
        failed = _rows_in(problem, step) < _EMPTY_ROWS
        if not only_empty:
            failed |= step.floored & collapsed(problem, step)
        may_restart = restarts_left and step.iteration < stopping.max_iterations
        if not may_restart or failed.all() or not failed.any():
            yield step
            return
        yield replace(step, ending=None)
        start = reseed(step.mixture, failed, problem.rows.scales)
        done, reseeded = step.iteration + 1, int(failed.sum())
