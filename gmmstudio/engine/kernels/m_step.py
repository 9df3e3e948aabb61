"""The M-step, the stopping rules and SQUAREM: everything between two passes over the rows."""

import math

from gmmstudio.arrays import Floats
from gmmstudio.engine.kernels.categorical import LEAST_PROBABILITY, normalise_levels
from gmmstudio.engine.kernels.constraints import constrain
from gmmstudio.engine.kernels.density import factorise
from gmmstudio.engine.kernels.e_step import e_step
from gmmstudio.engine.kernels.jit import allocating_subroutine, integers, kernel, subroutine
from gmmstudio.engine.kernels.layout import (
    BY_LIKELIHOOD,
    BY_MEANS,
    CAPPED,
    CONVERGED,
    HISTORY,
    KEPT,
    RUNNING,
    SINGULAR,
    TRIAL,
    EMState,
    Tiles,
)
from gmmstudio.engine.kernels.matrices import cholesky, copy_into

_LEAST_WEIGHT = 1e-300  # an empty component keeps this much, so that its log is finite


@subroutine
def _m_step(sums: Floats, centred_on: Floats, out: Floats) -> None:
    """Each component's weight, mean, unconstrained covariance and levels' counts."""
    count, d = len(sums) - 1, out.shape[1] - 1
    total = 0.0
    for k in range(count + 1):
        total += sums[k, d, d]
    out[count, d, d] = sums[count, d, d] / total
    for k in range(count):
        mass, tail_mass = sums[k, d, d], sums[k, d + 1, 0]  # equal, for a Gaussian
        if mass < _LEAST_WEIGHT * total or not tail_mass > 0:
            copy_into(out[k], centred_on[k])
            out[k, d, d] = _LEAST_WEIGHT
            continue
        out[k, d, d] = mass / total
        for j in range(d + 1, out.shape[2]):
            out[k, d, j] = sums[k, d, j] / mass + LEAST_PROBABILITY
        for i in range(d):
            shift = sums[k, d, i] / tail_mass
            out[k, d, i] = centred_on[k, d, i] + shift
            for j in range(i + 1):
                entry = sums[k, i, j] / mass - shift * (sums[k, d, j] / mass)
                out[k, i, j] = out[k, j, i] = entry


@subroutine
def _drop_correlations(mixture: Floats) -> None:
    for k in range(len(mixture) - 1):
        for i in range(mixture.shape[1] - 1):
            for j in range(i):
                mixture[k, i, j] = mixture[k, j, i] = 0.0


@subroutine
def _copy(target: Floats, source: Floats) -> None:
    for k in range(len(source)):
        copy_into(target[k], source[k])


@subroutine
def _movement(before: Floats, after: Floats, scales: Floats, means_only: bool) -> float:
    """The largest change in any parameter, in units of the columns' spreads."""
    d = len(scales) - 1
    largest = 0.0
    for k in range(len(before)):
        for i in range(d if means_only else 0, d + 1):
            for j in range(d if means_only else i + 1):
                change = abs(after[k, i, j] - before[k, i, j]) / (scales[i] * scales[j])
                if change > largest:
                    largest = change
        for j in range(d + 1, before.shape[2]):
            if abs(after[k, d, j] - before[k, d, j]) > largest:
                largest = abs(after[k, d, j] - before[k, d, j])
    return largest


@subroutine
def _extrapolate(run: EMState) -> bool:
    """SQUAREM (Varadhan and Roland, 2008): extrapolate the history into the trial, if valid.

    The history is unconstrained and the result is constrained afterwards, so it is in the family.
    """
    mixtures, progress, d = run.mixtures, run.progress[0], len(run.scales) - 1
    first, second, third = mixtures[HISTORY], mixtures[HISTORY + 1], mixtures[HISTORY + 2]
    trial = mixtures[TRIAL]
    step_squares = curve_squares = 0.0
    for k in range(len(trial)):
        for i in range(d + 1):
            for j in range(i + 1 if i < d else trial.shape[2]):
                unit = run.scales[i] * run.scales[j if j < d else d]
                step = (second[k, i, j] - first[k, i, j]) / unit
                curve = (third[k, i, j] - second[k, i, j]) / unit - step
                step_squares += step * step
                curve_squares += curve * curve
    length = math.sqrt(step_squares / curve_squares)
    if length > progress.max_step:
        length = progress.max_step
        progress.max_step *= 3  # the limit grows while it binds, and shrinks after a rejection
    while length > 1.1:  # a length of 1 is plain EM, so a shorter step is not worth the risk
        valid = True
        for k in range(len(trial)):
            for i in range(d + 1):
                for j in range(d + 1 if i < d else trial.shape[2]):
                    step = second[k, i, j] - first[k, i, j]
                    curve = third[k, i, j] - second[k, i, j] - step
                    trial[k, i, j] = first[k, i, j] + length * (2 * step + length * curve)
            valid = valid and trial[k, d, d] >= 0.1 * third[k, d, d]  # weights regrow slowly
            for j in range(d + 1, trial.shape[2]):  # as do probabilities
                if trial[k, d, j] < 0.1 * third[k, d, j]:
                    trial[k, d, j] = 0.1 * third[k, d, j]
        for k in range(len(trial) - 1):
            work = run.density.whiteners[k]
            copy_into(work, trial[k])
            for i in range(len(run.constraints.floors)):
                work[i, i] += run.constraints.floors[i]
            valid = valid and not math.isnan(cholesky(work, d, run.density.diagonal))
        if valid:
            normalise_levels(trial, run.density.categories)
            return True
        length = (length + 1) / 2
    return False


@subroutine
def _accept_trial(run: EMState, log_likelihood: float, total_weight: float) -> bool:
    """Keep the trial or not, and note whether the run is over."""
    progress, stop = run.progress[0], run.stop
    kept, trial = run.mixtures[KEPT], run.mixtures[TRIAL]
    extrapolated = progress.n_history == 3
    change = (log_likelihood - progress.log_likelihood) / total_weight
    if extrapolated and not change >= 0:
        return False
    if not math.isfinite(log_likelihood):
        progress.status = SINGULAR
        return False
    # The likelihood falls only through rounding or a floor, and either means convergence. The
    # first step is exempt, since the start need not belong to the family.
    if change < 0 and stop.tolerance > 0 and stop.rule == BY_LIKELIHOOD and progress.iteration:
        progress.status = CONVERGED
        return False
    if stop.rule != BY_LIKELIHOOD and progress.iteration >= 0:
        change = _movement(kept, trial, run.scales, stop.rule == BY_MEANS)
    progress.small_steps = progress.small_steps + 1 if abs(change) < stop.tolerance else 0
    progress.iteration += 1
    progress.log_likelihood = log_likelihood
    run.trace[progress.iteration % len(run.trace)] = log_likelihood
    _copy(kept, trial)
    for k in range(len(kept) - 1):
        run.floored[KEPT, k] = run.floored[TRIAL, k]
    copy_into(run.own_variances[KEPT], run.own_variances[TRIAL])
    if progress.small_steps >= stop.patience:
        progress.status = CONVERGED
    elif progress.iteration >= stop.max_iterations:
        progress.status = CAPPED
    return True


@allocating_subroutine
def _advance(run: EMState, sums: Floats, total_weight: float) -> None:
    """Take the sums of a pass with the trial mixture, and set up the next trial."""
    progress, mixtures = run.progress[0], run.mixtures
    kept, trial = mixtures[KEPT], mixtures[TRIAL]
    accepted = _accept_trial(run, sums[len(sums) - 1, len(run.scales), 0], total_weight)
    if progress.status != RUNNING:
        return
    if accepted:
        _m_step(sums, kept, trial)
        normalise_levels(trial, run.density.categories)
        if run.density.diagonal:
            _drop_correlations(trial)
    else:
        _copy(trial, mixtures[HISTORY + 2])
        progress.max_step = 2 + progress.max_step / 9  # rejected: undo two rounds of growth
    if len(mixtures) > HISTORY:
        progress.n_history %= 3
        _copy(mixtures[HISTORY + progress.n_history], trial)
        progress.n_history += 1
        if progress.n_history == 3 and not _extrapolate(run):
            _copy(trial, mixtures[HISTORY + 2])
            _copy(mixtures[HISTORY], trial)
            progress.n_history = 1
    for k in range(len(trial) - 1):
        for i in range(len(run.scales) - 1):
            run.own_variances[TRIAL, k, i] = trial[k, i, i]
    constrain(trial, kept, run.constraints, run.floored[TRIAL])
    if not factorise(trial, run.density):
        progress.status = SINGULAR


@kernel
def iterate_em(tiles: Tiles, run: EMState, sums: Floats, total_weight: float, passes: int) -> None:
    """Take the sums of a pass, then make some more passes without returning to Python."""
    no_labels = integers((0,))
    for remaining in range(passes, -1, -1):
        _advance(run, sums, total_weight)
        if not remaining or run.progress[0].status != RUNNING:
            break
        sums = e_step(tiles, 0, len(tiles.cells), run.density, no_labels)
