"""What a half step of EM did, in this run's own numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gmmstudio.analysis.fit.run import IterationState, Run
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Floats
from gmmstudio.engine.em.bound import Bound
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.monitor import Monitor

# From the old parameters, at 0, to the new, at 1, and a little way past each.
STEP_FRACTIONS = np.arange(-3, 15) / 10

_MOST_BOUNDS = 500  # iterations; each bound costs a pass over the rows


@dataclass(frozen=True, eq=False)
class Explanation:
    """The figures that describe one E-step or M-step, in transformed units."""

    after_m_step: bool
    before: IterationState  # whose E-step set the bound
    mixture: Mixture  # the one that is shown
    counts: Floats  # (K,) the rows that the E-step gave each component
    log_likelihood: float  # of the mixture that is shown
    # At each of ALONG, or NaN where that is no mixture. Empty where no M-step follows.
    likelihoods: Floats
    bounds: Floats
    family: Family
    variance: float  # if not zero, what the variance is held at


def explain(
    run: Run,
    timeline: Sequence[IterationState],
    position: float,
    with_curves: bool,
    monitor: Monitor,
) -> Explanation:
    """Explain the half step at `position`: i for iteration i's E-step, i + 0.5 for its M-step."""
    dataset = run.dataset
    before, after = timeline[int(position)], timeline[min(int(position) + 1, len(timeline) - 1)]
    old, new, rows = before.em.mixture, after.em.mixture, dataset.rows
    bound, curves = Bound.at(old, rows), []
    for share in STEP_FRACTIONS if with_curves and _is_em_step(before, after, bound) else ():
        monitor.check()
        between = old.towards(new, share)
        try:
            between.check()
            curves.append((Bound.at(between, rows).log_likelihood, bound(between)))
        except ValueError:
            curves.append((np.nan, np.nan))
    likelihoods, bounds = np.reshape(curves, (-1, 2)).T - dataset.log_jacobian
    shown = (after if position % 1 else before).em
    return Explanation(
        bool(position % 1),
        before,
        dataset.transform.unscaled(shown.mixture),
        bound.counts,
        shown.log_likelihood - dataset.log_jacobian,
        likelihoods,
        bounds,
        run.fit.problem.family,
        run.fit.problem.component.variance,
    )


def bounds_after_m_steps(
    dataset: Dataset, timeline: Sequence[IterationState], monitor: Monitor
) -> Floats:
    """The lower bound on the log-likelihood after each M-step. NaN where there was none."""
    heights = []
    for before, after in pairwise(timeline[:_MOST_BOUNDS]):
        monitor.check()
        bound = Bound.at(before.em.mixture, dataset.rows)
        heights.append(bound(after.em.mixture) if _is_em_step(before, after, bound) else np.nan)
    return np.subtract(heights, dataset.log_jacobian)


def _is_em_step(before: IterationState, after: IterationState, bound: Bound) -> bool:
    """Whether one plain M-step leads from `before` to `after`, and not a restart or a skip."""
    jumped = after.em.reseeded or after.em.skips_ahead
    return not (jumped or after.em is before.em) and bound(after.em.mixture) >= bound.log_likelihood
