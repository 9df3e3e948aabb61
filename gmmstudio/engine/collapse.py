"""Recognises components that have stopped describing a cluster, and restarts them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Flags, Floats
from gmmstudio.engine.em import Problem, Step, em_steps
from gmmstudio.engine.mixture import Mixture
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
        scales = problem.rows.scales
        sound = mixture.covariances[~suspect] / np.outer(scales, scales)
        offsets = (mixture.means.T - mixture.means[~suspect, :, None]) / scales[:, None]
        distances = np.sqrt(np.abs((offsets * np.linalg.solve(sound, offsets)).sum(axis=1)))
        far = distances.min(axis=0) > _FAR + math.sqrt(mixture.d)
        suspect &= ~(far & (_rows_in(problem.whole or problem, step) > _LEAST_FAR_ROWS))
    return suspect


def split(mixture: Mixture, source: int, target: int, scales: Floats) -> Mixture:
    """Cut one component in two across its longest axis. The second half replaces `target`."""
    weights, means = mixture.weights.copy(), mixture.means.copy()
    covariances = mixture.covariances.copy()
    variances, axes = np.linalg.eigh(covariances[source] / np.outer(scales, scales))
    shift = 0.75 * math.sqrt(variances[-1]) * axes[:, -1] * scales
    means[target], means[source] = means[source] + shift, means[source] - shift
    covariances[target] = covariances[source] = covariances[source] - np.outer(shift, shift)
    weights[target] = weights[source] = weights[source] / 2
    weights *= (1 - mixture.noise_weight) / weights.sum()
    return Mixture.of(weights, means, covariances, mixture.noise_weight, mixture.box)


def reseed(mixture: Mixture, failed: Flags, scales: Floats) -> Mixture:
    """Replace each failed component by half of the sound one with the most scatter."""
    sound = ~failed
    for target in np.flatnonzero(failed):
        variances = np.diagonal(mixture.covariances, axis1=1, axis2=2) / scales**2
        scatter = np.where(sound, mixture.weights * variances.sum(axis=1), -1)
        mixture = split(mixture, int(scatter.argmax()), int(target), scales)
        sound[target] = True
    return mixture


def recovering_steps(
    problem: Problem, start: Mixture, stopping: Stopping, only_empty: bool = False
) -> Iterator[Step]:
    """Plain EM, except that a component that empties, or ends the run collapsed, is restarted."""
    done = reseeded = 0
    for restarts_left in range(_MOST_RESTARTS, -1, -1):
        rest = replace(stopping, max_iterations=stopping.max_iterations - done)
        for step in em_steps(problem, start, rest):
            failed = _rows_in(problem, step) < _EMPTY_ROWS
            if step.ending and not only_empty:
                failed |= step.floored & collapsed(problem, step)
            if done:
                step = replace(step, iteration=done + step.iteration, reseeded=reseeded)
                reseeded = 0
            can_restart = restarts_left and step.iteration < stopping.max_iterations
            if can_restart and failed.any() and not failed.all():
                yield replace(step, ending=None)
                start = reseed(step.mixture, failed, problem.rows.scales)
                done, reseeded = step.iteration + 1, int(failed.sum())
                break
            yield step
        else:
            return
