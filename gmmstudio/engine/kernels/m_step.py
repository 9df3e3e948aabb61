"""The M-step, the stopping rules and SQUAREM: everything between two passes over the rows."""

import math

from gmmstudio.arrays import Floats
from gmmstudio.engine.kernels.categorical import LEAST_PROBABILITY, normalise_levels
from gmmstudio.engine.kernels.constraints import constrain
from gmmstudio.engine.kernels.density import factorise
from gmmstudio.engine.kernels.e_step import e_step
from gmmstudio.engine.kernels.factors import constrain_factors, fit_factors
from gmmstudio.engine.kernels.jit import (
    allocating_subroutine,
    copy_into,
    integers,
    kernel,
    subroutine,
)
from gmmstudio.engine.kernels.layout import (
    BY_LIKELIHOOD,
    BY_MEANS,
    CAPPED,
    CONVERGED,
    HISTORY,
    KEPT,
    LEAST_WEIGHT,
    RUNNING,
    SINGULAR,
    TRIAL,
    Density,
    EMState,
    Tiles,
)
from gmmstudio.engine.kernels.matrices import cholesky, dot, line_of


@subroutine
def _m_step(sums: Floats, centred_on: Floats, density: Density, out: Floats) -> None:
    """Each component's weight, mean and levels' counts, and its second moments about that mean."""
    count, d = len(sums) - 1, len(density.log_widths)
    total = 0.0
    for k in range(count + 1):
        total += sums[k, -2, d]
    out[count, -1, d] = sums[count, -2, d] / total
    for k in range(count):
        mass, tail_mass = sums[k, -2, d], sums[k, -1, 0]  # equal, for a Gaussian
        if mass < LEAST_WEIGHT * total or not tail_mass > 0:
            copy_into(out[k], centred_on[k])
            out[k, -1, d] = LEAST_WEIGHT
            continue
        out[k, -1, d] = mass / total
        for j in range(d + 1, out.shape[2]):
            out[k, -1, j] = sums[k, -2, j] / mass + LEAST_PROBABILITY
        firsts, shifts = sums[k, -2], out[k, -1]
        for j in range(d):
            shifts[j] = firsts[j] / tail_mass
        for i in range(out.shape[1] - 1):
            if not density.factored:
                for j in range(i + 1):
                    out[k, i, j] = out[k, j, i] = (sums[k, i, j] - shifts[i] * firsts[j]) / mass
                continue
            along = dot(density.whiteners[k, i], firsts, d)
            for j in range(d):
                out[k, i, j] = (sums[k, i, j] - shifts[j] * (along if i else firsts[j])) / mass
        for j in range(d):
            shifts[j] += centred_on[k, -1, j]


@subroutine
def _movement(
    before: Floats, after: Floats, inverse_units: Floats, d: int, means_only: bool
) -> float:
    """The largest change in any parameter, in units of the columns' spreads."""
    largest = 0.0
    for k in range(len(before)):
        for i in range((before.shape[1] - 1) * means_only, before.shape[1]):
            for j in range(before.shape[2]):
                change = abs(after[k, i, j] - before[k, i, j]) * inverse_units[i, j]
                if change > largest and not (means_only and j == d):
                    largest = change
    return largest


@subroutine
def _extrapolate(run: EMState) -> bool:
    """SQUAREM (Varadhan and Roland, 2008): extrapolate the history into the trial, if valid.

    The history is unconstrained and the result is constrained afterwards, so it is in the family.
    """
    mixtures, progress, d = run.mixtures, run.progress[0], len(run.density.log_widths)
    first, second, third = mixtures[HISTORY], mixtures[HISTORY + 1], mixtures[HISTORY + 2]
    trial, factored = mixtures[TRIAL], run.density.factored
    step_squares = curve_squares = 0.0
    for k in range(len(trial)):
        for i in range(trial.shape[1]):
            for j in range(trial.shape[2]):
                step = (second[k, i, j] - first[k, i, j]) * run.inverse_units[i, j]
                curve = (third[k, i, j] - second[k, i, j]) * run.inverse_units[i, j] - step
                step_squares += step * step
                curve_squares += curve * curve
    length = math.sqrt(step_squares / curve_squares)
    if length > progress.max_step:
        length = progress.max_step
        progress.max_step *= 3  # the limit grows while it binds, and shrinks after a rejection
    while length > 1.1:  # a length of 1 is plain EM, so a shorter step is not worth the risk
        valid = True
        for k in range(len(trial)):
            for i in range(trial.shape[1]):
                for j in range(trial.shape[2]):
                    step = second[k, i, j] - first[k, i, j]
                    curve = third[k, i, j] - second[k, i, j] - step
                    trial[k, i, j] = first[k, i, j] + length * (2 * step + length * curve)
            valid = valid and trial[k, -1, d] >= 0.1 * third[k, -1, d]  # weights regrow slowly
            for j in range(d + 1, trial.shape[2]):  # as do probabilities
                if trial[k, -1, j] < 0.1 * third[k, -1, j]:
                    trial[k, -1, j] = 0.1 * third[k, -1, j]
        for k in range(len(trial) - 1):
            work = run.density.whiteners[k]
            copy_into(work, trial[k])
            for i in range(len(run.constraints.floors)):
                work[line_of(i, factored), i] += run.constraints.floors[i]
            valid = valid and not math.isnan(cholesky(work, d, factored))
        if valid:
            normalise_levels(trial, d, run.density.categories)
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
        change = _movement(
            kept, trial, run.inverse_units, len(run.density.log_widths), stop.rule == BY_MEANS
        )
    progress.small_steps = progress.small_steps + 1 if abs(change) < stop.tolerance else 0
    progress.iteration += 1
    progress.log_likelihood = log_likelihood
    run.trace[progress.iteration % len(run.trace)] = log_likelihood
    copy_into(kept, trial)
    copy_into(run.floored[KEPT], run.floored[TRIAL])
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
    accepted = _accept_trial(run, sums[-1, -1, 0], total_weight)
    if progress.status != RUNNING:
        return
    d, factored = len(run.density.log_widths), run.density.factored
    has_factors = factored and trial.shape[1] > 2
    if accepted:
        _m_step(sums, kept, run.density, trial)
        normalise_levels(trial, d, run.density.categories)
        if has_factors:
            fit_factors(trial, run.density.whiteners, d, run.constraints)
    else:
        copy_into(trial, mixtures[HISTORY + 2])
        progress.max_step = 2 + progress.max_step / 9  # rejected: undo two rounds of growth
    if len(mixtures) > HISTORY:
        progress.n_history %= 3
        copy_into(mixtures[HISTORY + progress.n_history], trial)
        progress.n_history += 1
        if progress.n_history == 3 and not _extrapolate(run):
            copy_into(trial, mixtures[HISTORY + 2])
            copy_into(mixtures[HISTORY], trial)
            progress.n_history = 1
    for k in range(len(trial) - 1):
        for i in range(d):
            run.own_variances[TRIAL, k, i] = trial[k, line_of(i, factored), i]
    if has_factors:
        constrain_factors(trial, d, run.constraints, run.floored[TRIAL])
    else:
        constrain(trial, kept, d, run.constraints, run.floored[TRIAL])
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
