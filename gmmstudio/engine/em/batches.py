"""EM on each of many variants of the rows, such as resamples."""

from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Flags, Floats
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
    """Where each of B runs ended."""

    packed: Floats  # (B, …) the mixtures
    log_likelihoods: Floats  # (B,) minus infinity where a covariance turned singular
    collapsed: Flags  # (B,) whether a component is on the variance floor, or on too few rows


def converge_each(
    problem: Problem,
    cells: Floats,
    start: Mixture,
    stopping: Stopping,
    monitor: Monitor,
    begun: Floats | None = None,
) -> Ends:
    """Accelerated EM on each set of cells (B, …), which has the layout and gaps of the problem's.

    Every run begins at `start`, unless `begun` has a packed mixture like it for each.
    """
    packed = np.repeat(pack(start)[None], len(cells), axis=0) if begun is None else begun.copy()
    outcomes = np.zeros((len(cells), 3))
    outcomes[:, 0] = cells[:, :, -1].sum(axis=(1, 2))
    state = EMLoop(problem, start, stopping, accelerate=True).state
    state.progress["status"] = CONVERGED  # no run is under way
    done, passes, tiles = 0, passes_between_checks(problem.work(start.k)), problem.rows.tiles
    while done < len(cells):
        monitor.check()
        done = compiled.converge_each(tiles, cells, state, packed, outcomes, done, passes)
    d = start.n_measured
    sizes = packed[:, :-1, d, d] * np.maximum(outcomes[:, :1], problem.rows.n)
    too_few = sizes.min(axis=1) < problem.family.least_rows(d)
    floored = (outcomes[:, 2] > 0) & (not problem.regularised)
    return Ends(packed, outcomes[:, 1], too_few | floored)
