"""Turns the noise component on where scattered rows would otherwise take a cluster."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gmmstudio.engine.agreement import contingency
from gmmstudio.engine.model.covariances import Factored
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import CancelOnly, Monitor
from gmmstudio.engine.selection.choice import Selection

_MOST_NOISE = 0.4  # of the rows; outliers are a minority, so anything heavier is a cluster
# The ratio of standard deviations that marks a catch-all component is 2.5 + 8 × its weight: the
# heavier a wide component, the likelier it is to be a real cluster. A false alarm costs one fit.
_WIDER, _WIDER_BY_WEIGHT = 2.5, 8.0
_CLEARLY_BETTER = 10.0  # in BIC: "very strong" evidence on the usual scale for Bayes factors


def with_noise_if_needed(
    fit: Callable[[Problem, Monitor], Selection], plain: Selection, monitor: Monitor
) -> Selection:
    """Fit again with noise if a component of the plain fit seems only to collect outliers.

    The second fit is kept if it is clearly better and its noise takes a component's place.
    """
    problem = plain.problem
    # Such a fit would collapse with noise too, and slowly.
    too_few_rows = plain.solutions[0].collapsed and plain.problem.short_of_rows(_mixture(plain).k)
    if problem.noise or too_few_rows or not has_catch_all_component(_mixture(plain)):
        return plain
    noisy = fit(replace(problem, noise=True), CancelOnly(monitor))
    sound = not noisy.solutions[0].collapsed and _mixture(noisy).noise_weight < _MOST_NOISE
    better = plain.solutions[0].collapsed or noisy.bic < plain.bic - _CLEARLY_BETTER
    return noisy if sound and better and _replaces_a_component(noisy, plain) else plain


def _mixture(fit: Selection) -> Mixture:
    return fit.solutions[0].end.mixture


def has_catch_all_component(mixture: Mixture) -> bool:
    """Whether a minor component is, in some direction, far wider than a major one."""
    mixture, minor = mixture.measured, mixture.weights < _MOST_NOISE
    wider = _WIDER + _WIDER_BY_WEIGHT * mixture.weights[minor, None]
    for major in mixture.by_size[:2]:  # the heaviest may itself be the catch-all
        if isinstance(mixture.spreads, Factored):  # along the columns, which spares a d × d matrix
            variances = mixture.variances[minor] / mixture.variances[major]
        else:
            whitener = np.linalg.inv(np.linalg.cholesky(mixture.spreads[major]))
            variances = np.linalg.eigvalsh(whitener @ mixture.spreads[minor] @ whitener.T)
        if (variances > wider**2).any():
            return True
    return False


def _replaces_a_component(noisy: Selection, plain: Selection) -> bool:
    """Whether the noise takes most of the rows of some component of the plain fit."""
    before, after = (score_rows(_mixture(fit), fit.problem.rows).labels for fit in (plain, noisy))
    kept, lost = contingency(before, (after < 0).astype(int), (_mixture(plain).k, 2)).T
    return bool((lost > kept).any())
