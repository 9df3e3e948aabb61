"""Turns the noise component on where scattered rows would otherwise take a cluster."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gmmstudio.engine.agreement import contingency
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import SILENT, CancelOnly, Monitor
from gmmstudio.engine.selection.choice import Selection

_MOST_NOISE = 0.4
_WIDER, _WIDER_BY_WEIGHT = 2.5, 8.0  # times, in standard deviation; a heavy one must be wider
_CLEARLY_BETTER = 10.0  # in BIC


def with_noise_if_needed(
    fit: Callable[[Problem, Monitor], Selection], problem: Problem, monitor: Monitor = SILENT
) -> Selection:
    """Fit, and fit again with noise if a component looks like a net for strays.

    The second fit stands if it is clearly better and its noise takes that component's place.
    """
    plain = fit(problem, monitor)
    # Such a fit would collapse with noise too, and slowly.
    hopeless = plain.solutions[0].collapsed and plain.problem.short_of_rows(_mixture(plain).k)
    if problem.noise or hopeless or not has_catch_all_component(_mixture(plain)):
        return plain
    noisy = fit(replace(problem, noise=True), CancelOnly(monitor))
    sound = not noisy.solutions[0].collapsed and _mixture(noisy).noise_weight < _MOST_NOISE
    better = plain.solutions[0].collapsed or _bic(noisy) < _bic(plain) - _CLEARLY_BETTER
    return noisy if sound and better and _replaces_a_component(noisy, plain) else plain


def _mixture(fit: Selection) -> Mixture:
    return fit.solutions[0].end.mixture


def _bic(fit: Selection) -> float:
    end, problem = fit.solutions[0].end, fit.problem
    penalty = problem.n_parameters(end.mixture.k) * math.log(problem.rows.total_weight)
    return penalty - 2 * end.log_likelihood


def has_catch_all_component(mixture: Mixture) -> bool:
    """Whether a minor component is, in some direction, far wider than a major one."""
    minor = mixture.weights < _MOST_NOISE
    wider = _WIDER + _WIDER_BY_WEIGHT * mixture.weights[minor, None]
    for major in mixture.by_size[:2]:  # the heaviest may itself be the net
        whitener = np.linalg.inv(np.linalg.cholesky(mixture.covariances[major]))
        variances = np.linalg.eigvalsh(whitener @ mixture.covariances[minor] @ whitener.T)
        if (variances > wider**2).any():
            return True
    return False


def _replaces_a_component(noisy: Selection, plain: Selection) -> bool:
    before, after = (score_rows(_mixture(fit), fit.problem.rows).labels for fit in (plain, noisy))
    kept, lost = contingency(before, (after < 0).astype(int), (_mixture(plain).k, 2)).T
    return bool((lost > kept).any())
