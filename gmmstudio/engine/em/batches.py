"""EM on each of many variants of the rows, such as resamples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Flags, Floats
from gmmstudio.engine.em.forms import in_form
from gmmstudio.engine.em.loop import EMLoop
from gmmstudio.engine.kernels.layout import CONVERGED
from gmmstudio.engine.model.component import pack
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.monitor import Monitor
from gmmstudio.engine.threads import passes_between_checks
from gmmstudio.options.fit_options import Stopping
lazy from gmmstudio.engine.kernels import compiled


class Ends(NamedTuple):
    """Where each run ended, for S starts and B sets of cells."""

    packed: Floats  # (S, B, …) the mixtures
    log_likelihoods: Floats  # (S, B) minus infinity where a covariance turned singular
    collapsed: Flags  # (S, B) whether a component is on the variance floor, or on too few rows


def converge_each(
    problem: Problem,
    cells: Floats,
    starts: Sequence[Mixture],
    stopping: Stopping,
    monitor: Monitor,
    begun: Floats | None = None,
) -> Ends:
    """Accelerated EM from each start on each set of cells (B, …), which has the problem's gaps.

    `begun` (S, B, …) may hold packed mixtures like the starts, to go on from in their place.
    """
    starts = [in_form(start, problem) for start in starts]
    shape, like = (len(starts), len(cells)), starts[0]
    begun = np.array([*map(pack, starts)])[:, None] if begun is None else begun
    packed = np.broadcast_to(begun, shape + begun.shape[2:]).copy()
    outcomes = np.zeros((*shape, 3))
    outcomes[..., 0] = cells[:, :, -1].sum(axis=(1, 2))
    state = EMLoop(problem, like, stopping, accelerate=True).state
    state.progress["status"] = CONVERGED  # no run is under way
    runs = packed.reshape(-1, *packed.shape[2:]), outcomes.reshape(-1, 3)
    done, passes = 0, passes_between_checks(problem.work(like.k))
    while done < len(runs[0]):
        monitor.check()
        done = compiled.converge_each(problem.rows.tiles, cells, state, *runs, done, passes)
    d = like.n_measured
    sizes = packed[:, :, :-1, -1, d] * np.maximum(outcomes[..., :1], problem.rows.n)
    too_few = sizes.min(axis=2) < problem.family.least_rows(d)
    floored = (outcomes[..., 2] > 0) & (not problem.regularised)
    return Ends(packed, outcomes[..., 1], too_few | floored)
