"""Expectation-maximisation, plain or accelerated, as a loop around the kernels."""

import math
from collections.abc import Iterator

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.kernels.layout import (
    BY_LIKELIHOOD,
    BY_MEANS,
    BY_PARAMETERS,
    CAPPED,
    CONVERGED,
    HISTORY,
    KEPT,
    LANES,
    PROGRESS,
    RUNNING,
    SINGULAR,
    TRIAL,
    EMState,
    Stop,
)
from gmmstudio.engine.model.component import SingularCovariance, density_of, pack, unpack
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import NO_LABELS, gather_sums
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import passes_per_call
from gmmstudio.options.fit_options import Ending, Stopping
lazy from gmmstudio.engine.kernels import compiled

_RULES = {
    Ending.LIKELIHOOD: BY_LIKELIHOOD,
    Ending.MEANS: BY_MEANS,
    Ending.PARAMETERS: BY_PARAMETERS,
}
# One small gain may be a plateau. A whole cycle of them, leap included, is a summit.
_ACCELERATED_PATIENCE = 4


class EMLoop:
    def __init__(
        self, problem: Problem, start: Mixture, stopping: Stopping, accelerate: bool = False
    ) -> None:
        rows, self._box, self._rule = problem.rows, start.box, stopping.rule
        self._rows, self._work, self._flat_below = rows, problem.work(start.k), problem.flat_below
        packed = pack(start)
        mixtures = np.zeros((HISTORY + 3 * accelerate, *packed.shape))
        mixtures[:HISTORY] = packed
        self._run = EMState(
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

    def advance(self, skip_steps: bool, labels: Integers = NO_LABELS) -> None:
        """One pass or, in a hurry, as many as the kernel can make in a moment."""
        sums = gather_sums(self._rows, self._run.density, labels)
        self.take(sums, passes_per_call(self._work) if skip_steps else 0)

    def take(self, sums: Floats, further_passes: int) -> None:
        compiled.iterate_em(
            self._rows.tiles, self._run, sums, self._rows.total_weight, further_passes
        )

    def mixture(self, which: int) -> Mixture:
        if self._progress["status"] == SINGULAR:
            raise SingularCovariance
        return unpack(self._run.mixtures[which].copy(), self._box)

    def step(self) -> Step:
        status, iteration, log_likelihood = self._progress.item()[:3]
        ending = {CONVERGED: self._rule, CAPPED: Ending.CAP}.get(status)
        floored = self._run.floored[KEPT].copy()
        flat = self._run.own_variances[KEPT] < self._flat_below
        return Step(iteration, self.mixture(KEPT), log_likelihood, floored, flat, ending)


EVALUATE = Stopping(max_iterations=0)  # one pass, for the log-likelihood of the start itself


def em_steps(
    problem: Problem, start: Mixture, stopping: Stopping, skip_steps: bool = False
) -> Iterator[Step]:
    """Plain EM: the start, then each iteration. In a hurry, only some of them are reported."""
    iterate_em = EMLoop(problem, start, stopping)
    held: Step | None = None  # a step is known to be the last only after the next pass
    while iterate_em.running:
        iterate_em.advance(skip_steps and held is not None)
        step = iterate_em.step()
        if held is not None and step.iteration > held.iteration:
            yield held
        held = step
    assert held is not None
    yield held


def converge(
    problem: Problem, start: Mixture, stopping: Stopping, monitor: Monitor = SILENT
) -> Step:
    """Where accelerated EM ends. Like plain EM, it never goes downhill."""
    iterate_em = EMLoop(problem, start, stopping, accelerate=True)
    while iterate_em.running:
        monitor.check()
        iterate_em.advance(skip_steps=True)
    return iterate_em.step()


def fit_to_labels(problem: Problem, labels: Integers, guess: Mixture) -> Mixture:
    """One M-step from hard labels, K meaning noise. `guess` fills gaps and empty components."""
    padded = np.zeros(problem.rows.n_tiles * LANES, np.int16)
    padded[: len(labels)] = labels
    iterate_em = EMLoop(problem, guess, Stopping(tolerance=0))
    iterate_em.advance(skip_steps=False, labels=padded)
    return iterate_em.mixture(TRIAL)
