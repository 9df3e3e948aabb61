"""Recognises components that have stopped describing a cluster, and restarts them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.em import Problem, Step, em_steps
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.moves import reseed, separations
from gmmstudio.engine.stopping import Stopping

_FAR = 10.0  # standard deviations
_LEAST_FAR_ROWS = 2.5
_EMPTY_ROWS = 1e-3
_MOST_RESTARTS = 3


def _rows_in(problem: Problem, step: Step) -> Floats:
    """Weights above one count as repeated rows; smaller ones do not make rows count for less."""
    rows = problem.rows
    return step.mixture.weights * (rows.n if problem.whole else max(rows.total_weight, rows.n))


def collapsed(problem: Problem, step: Step) -> Flags:
    """(K,): on the variance floor or on too few rows, either of which buys likelihood for nothing.

    A small or flat group that lies far from all the sound components is a cluster all the same.
    """
    mixture = step.mixture
    if mixture.k == 1:
        return step.floored
    suspect = step.floored | (_rows_in(problem, step) < problem.family.least_rows(mixture.d) - 0.01)
    if suspect.any() and not suspect.all():
        nearest = separations(mixture, ~suspect).min(axis=0)
        far = nearest > _FAR + math.sqrt(mixture.d)
        suspect &= ~(far & (_rows_in(problem.whole or problem, step) > _LEAST_FAR_ROWS))
    return suspect


def flat_columns(problem: Problem, step: Step) -> Integers:
    """The columns along which floored components have no spread left."""
    floors = problem.constraints.floors
    if not len(floors):
        return np.zeros(0, int)
    variances = np.diagonal(step.mixture.covariances[step.floored], axis1=1, axis2=2)
    return np.flatnonzero((variances < 1.1 * floors).any(axis=0))


def recovering_steps(
    problem: Problem,
    start: Mixture,
    stopping: Stopping,
    only_empty: bool = False,
    hurry: bool = False,
) -> Iterator[Step]:
    """Plain EM. If it converges with a component empty or collapsed, that one is restarted."""
    done = reseeded = 0
    for restarts_left in range(_MOST_RESTARTS, -1, -1):
        rest = replace(stopping, max_iterations=stopping.max_iterations - done)
        for step in em_steps(problem, start, rest, hurry):
            if done:
                step = replace(step, iteration=done + step.iteration, reseeded=reseeded)
                reseeded = 0
            if not step.ending:
                yield step
        failed = _rows_in(problem, step) < _EMPTY_ROWS
        if not only_empty:
            failed |= step.floored & collapsed(problem, step)
        may_go_on = restarts_left and step.iteration < stopping.max_iterations
        if not may_go_on or failed.all() or not failed.any():
            yield step
            return
        yield replace(step, ending=None)
        start = reseed(step.mixture, failed, problem.rows.scales)
        done, reseeded = step.iteration + 1, int(failed.sum())
