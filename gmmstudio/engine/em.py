"""Expectation-maximisation, as a generator of steps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.families import Family
from gmmstudio.engine.kernels import compiled
from gmmstudio.engine.kernels.layout import (
    BY_LIKELIHOOD,
    BY_MEANS,
    BY_PARAMETERS,
    CAPPED,
    KEPT,
    LANES,
    PROGRESS,
    RUNNING,
    SETTLED,
    SINGULAR,
    TRAIL,
    TRIAL,
    Constraints,
    Run,
    Stop,
)
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import (
    NO_LABELS,
    SingularCovariance,
    density_of,
    gather_sums,
    pass_work,
)
from gmmstudio.engine.stopping import Ending, Stopping
from gmmstudio.engine.threads import burst

_RULES = {
    Ending.LIKELIHOOD: BY_LIKELIHOOD,
    Ending.MEANS: BY_MEANS,
    Ending.PARAMETERS: BY_PARAMETERS,
}
# One small gain may be a plateau. A whole cycle of them, leap included, is a summit.
_ACCELERATED_PATIENCE = 4


@dataclass(frozen=True, eq=False)
class Problem:
    """What to fit to what."""

    rows: Rows
    family: Family
    ridge: float | None = None  # added to every variance; None to use the rows' floors instead
    noise: bool = False
    whole: "Problem | None" = None  # the problem of which this is a subsample
    variance: float = 0.0  # if not zero, what a round family's variance is held at

    @cached_property
    def constraints(self) -> Constraints:
        if self.ridge is not None:
            return Constraints(*self.family.freedoms, np.zeros(0), float(self.ridge))
        floors = (self.whole or self).rows.floors
        if self.family.spherical:
            floors = np.full_like(floors, floors.max())
        return Constraints(*self.family.freedoms, floors, 0.0, self.variance)

    @cached_property
    def flat_below(self) -> Floats:
        """(d,): a component whose rows vary less than this has, in effect, one value."""
        if self.ridge is not None:
            return np.full(self.rows.d, -np.inf)
        rows = (self.whole or self).rows
        return np.where(rows.mode_shares < 1, rows.floors, -np.inf)

    @property
    def box(self) -> Floats | None:
        return (self.whole or self).rows.box if self.noise else None

    def n_parameters(self, k: int) -> int:
        return self.family.n_parameters(k, self.rows.d, self.noise) - bool(self.variance)

    def work(self, k: int) -> int:
        return pass_work(self.rows, k, self.family.diagonal)


@dataclass(frozen=True, eq=False)
class Step:
    """A mixture with its own log-likelihood. Responsibilities are recomputed when wanted."""

    iteration: int  # 0 for the start
    mixture: Mixture
    log_likelihood: float
    floored: Flags  # (K,) the components that rest on the variance floor
    flat: Flags  # (K, d) where nearly all of a component's rows have one value of a column
    ending: Ending | None = None  # set on the last step of a run
    reseeded: int = 0  # how many components were restarted to get here, in place of an EM step
    skips_ahead: bool = False  # whether it stands for many accelerated iterations

    @property
    def converged(self) -> bool:
        return self.ending not in (None, Ending.CAP)

    def reordered(self, order: Integers) -> "Step":
        mixture = self.mixture.reordered(order)
        return replace(self, mixture=mixture, floored=self.floored[order], flat=self.flat[order])


class _Climb:
    """The kernels' state for one run."""

    def __init__(
        self, problem: Problem, start: Mixture, stopping: Stopping, accelerate: bool = False
    ) -> None:
        rows, self._box, self._rule = problem.rows, start.box, stopping.rule
        self._rows, self._work, self._flat_below = rows, problem.work(start.k), problem.flat_below
        mixtures = np.zeros((TRAIL + 3 * accelerate, *start.packed.shape))
        mixtures[:TRAIL] = start.packed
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
        rows, further = self._rows, burst(self._work) if hurry else 0
        sums = gather_sums(rows, self._run.density, labels)
        compiled.climb(rows.tiles, self._run, sums, rows.total_weight, further)

    def mixture(self, which: int) -> Mixture:
        if self._progress["status"] == SINGULAR:
            raise SingularCovariance
        return Mixture(self._run.mixtures[which].copy(), self._box)

    def step(self) -> Step:
        status, iteration, log_likelihood = self._progress.item()[:3]
        ending = {SETTLED: self._rule, CAPPED: Ending.CAP}.get(status)
        floored = self._run.floored[KEPT].copy()
        flat = self._run.own_variances[KEPT] < self._flat_below
        return Step(iteration, self.mixture(KEPT), log_likelihood, floored, flat, ending)


def em_steps(
    problem: Problem, start: Mixture, stopping: Stopping, hurry: bool = False
) -> Iterator[Step]:
    """Plain EM: the start, then each iteration. In a hurry, only some of them are reported."""
    climb = _Climb(problem, start, stopping)
    held: Step | None = None  # a step is known to be the last only after the next pass
    while climb.running:
        climb.pass_on(hurry and held is not None)
        step = climb.step()
        if held is not None and step.iteration > held.iteration:
            yield held
        held = step
    assert held is not None
    yield held


def summit(problem: Problem, start: Mixture, stopping: Stopping, monitor: Monitor = SILENT) -> Step:
    """Where accelerated EM ends. Like plain EM, it never goes downhill."""
    climb = _Climb(problem, start, stopping, accelerate=True)
    while climb.running:
        monitor.check()
        climb.pass_on(hurry=True)
    return climb.step()


def fit_to_labels(problem: Problem, labels: Integers, guess: Mixture) -> Mixture:
    """One M-step from hard labels, K meaning noise. `guess` fills gaps and empty components."""
    padded = np.zeros(problem.rows.n_tiles * LANES, np.int16)
    padded[: len(labels)] = labels
    climb = _Climb(problem, guess, Stopping(tolerance=0))
    climb.pass_on(hurry=False, labels=padded)
    return climb.mixture(TRIAL)
