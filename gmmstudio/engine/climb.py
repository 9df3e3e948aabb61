"""The kernels' state for one run of EM."""

import math

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.component import SingularCovariance, density_of, pack, unpack
from gmmstudio.engine.kernels.layout import (
    BY_LIKELIHOOD,
    BY_MEANS,
    BY_PARAMETERS,
    CAPPED,
    KEPT,
    PROGRESS,
    RUNNING,
    SETTLED,
    SINGULAR,
    TRAIL,
    Run,
    Stop,
)
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.problem import Problem
from gmmstudio.engine.scoring import NO_LABELS, gather_sums
from gmmstudio.engine.step import Step
from gmmstudio.engine.threads import burst
from gmmstudio.options.fit_options import Ending, Stopping
lazy from gmmstudio.engine.kernels import compiled

_RULES = {
    Ending.LIKELIHOOD: BY_LIKELIHOOD,
    Ending.MEANS: BY_MEANS,
    Ending.PARAMETERS: BY_PARAMETERS,
}
# One small gain may be a plateau. A whole cycle of them, leap included, is a summit.
_ACCELERATED_PATIENCE = 4


class Climb:
    def __init__(
        self, problem: Problem, start: Mixture, stopping: Stopping, accelerate: bool = False
    ) -> None:
        rows, self._box, self._rule = problem.rows, start.box, stopping.rule
        self._rows, self._work, self._flat_below = rows, problem.work(start.k), problem.flat_below
        packed = pack(start)
        mixtures = np.zeros((TRAIL + 3 * accelerate, *packed.shape))
        mixtures[:TRAIL] = packed
        self._run = Run(
            mixtures,
            np.zeros((2, start.k), bool),
            np.full((2, start.k, start.d), np.inf),
            np.array([(RUNNING, -1, -math.inf, 0, 0, 4.0)], PROGRESS),
            density_of(start, rows, problem.family.diagonal),
            problem.constraints,
            Stop(
                _RULES[stopping.rule],
                float(stopping.tolerance),
                int(stopping.max_iterations),
                _ACCELERATED_PATIENCE if accelerate else 1,
            ),
            np.append(rows.scales, 1.0),
        )
        self._progress = self._run.progress[0]

    @property
    def running(self) -> bool:
        return bool(self._progress["status"] == RUNNING)

    def pass_on(self, hurry: bool, labels: Integers = NO_LABELS) -> None:
        """One pass or, in a hurry, as many as the kernel can make in a moment."""
        sums = gather_sums(self._rows, self._run.density, labels)
        self.take(sums, burst(self._work) if hurry else 0)

    def take(self, sums: Floats, further_passes: int) -> None:
        compiled.climb(self._rows.tiles, self._run, sums, self._rows.total_weight, further_passes)

    def mixture(self, which: int) -> Mixture:
        if self._progress["status"] == SINGULAR:
            raise SingularCovariance
        return unpack(self._run.mixtures[which].copy(), self._box)

    def step(self) -> Step:
        status, iteration, log_likelihood = self._progress.item()[:3]
        ending = {SETTLED: self._rule, CAPPED: Ending.CAP}.get(status)
        floored = self._run.floored[KEPT].copy()
        flat = self._run.own_variances[KEPT] < self._flat_below
        return Step(iteration, self.mixture(KEPT), log_likelihood, floored, flat, ending)
