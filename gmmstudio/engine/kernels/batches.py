"""Many runs of EM in one call, for resamples so small that calling from Python would cost more."""

import math

from gmmstudio.arrays import Floats
from gmmstudio.engine.kernels.density import factorise
from gmmstudio.engine.kernels.e_step import e_step
from gmmstudio.engine.kernels.jit import copy_into, integers, kernel, subroutine
from gmmstudio.engine.kernels.layout import (
    FIRST_MAX_STEP,
    KEPT,
    RUNNING,
    SINGULAR,
    TRIAL,
    EMState,
    Tiles,
)
from gmmstudio.engine.kernels.m_step import iterate_em


@subroutine
def _begin(run: EMState, start: Floats) -> None:
    progress = run.progress[0]
    copy_into(run.mixtures[KEPT], start)
    copy_into(run.mixtures[TRIAL], start)
    progress.status, progress.iteration, progress.log_likelihood = RUNNING, -1, -math.inf
    progress.small_steps, progress.n_history, progress.max_step = 0, 0, FIRST_MAX_STEP


@subroutine
def _record(run: EMState, end: Floats, outcome: Floats) -> None:
    progress = run.progress[0]
    outcome[1] = -math.inf if progress.status == SINGULAR else progress.log_likelihood
    copy_into(end, run.mixtures[KEPT])
    for k in range(len(end) - 1):
        outcome[2] += run.floored[KEPT, k]


@kernel
def converge_each(
    tiles: Tiles,
    cells: Floats,
    run: EMState,
    mixtures: Floats,
    outcomes: Floats,
    first: int,
    passes: int,
) -> int:
    """Make each of R runs of EM, from the `first`, for about so many passes in all.

    Gives the number of runs that are done; `run` carries an unfinished one to the next call. The
    runs take turns at the sets of `cells`, which are laid out as `tiles`. `mixtures` (R, …) go in
    as packed starts and come out as the ends. `outcomes` (R, 3) has each run's total weight, and
    gains its log-likelihood and its number of components on the floor.
    """
    progress, no_labels = run.progress[0], integers((0,))
    for b in range(first, len(mixtures)):
        own = Tiles(cells[b % len(cells)], tiles.has_missing, tiles.known)
        if progress.status != RUNNING:
            _begin(run, mixtures[b])
            if not factorise(mixtures[b], run.density):
                progress.status = SINGULAR
        while progress.status == RUNNING:
            if passes <= 0:
                return b
            before = progress.iteration
            sums = e_step(own, 0, len(own.cells), run.density, no_labels)
            iterate_em(own, run, sums, outcomes[b, 0], passes - 1)
            passes -= progress.iteration - before + 1
        _record(run, mixtures[b], outcomes[b])
    return len(mixtures)
