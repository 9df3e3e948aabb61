"""Expectation-maximisation, as a generator of steps."""

from collections.abc import Iterator

import numpy as np

from gmmstudio.arrays import Integers
from gmmstudio.engine.climb import Climb
from gmmstudio.engine.kernels.layout import (
    LANES,
    TRIAL,
)
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.problem import Problem
from gmmstudio.engine.step import Step
from gmmstudio.options.fit_options import Stopping

EVALUATE = Stopping(max_iterations=0)  # one pass, for the log-likelihood of the start itself


def em_steps(
    problem: Problem, start: Mixture, stopping: Stopping, hurry: bool = False
) -> Iterator[Step]:
    """Plain EM: the start, then each iteration. In a hurry, only some of them are reported."""
    climb = Climb(problem, start, stopping)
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
    climb = Climb(problem, start, stopping, accelerate=True)
    while climb.running:
        monitor.check()
        climb.pass_on(hurry=True)
    return climb.step()


def fit_to_labels(problem: Problem, labels: Integers, guess: Mixture) -> Mixture:
    """One M-step from hard labels, K meaning noise. `guess` fills gaps and empty components."""
    padded = np.zeros(problem.rows.n_tiles * LANES, np.int16)
    padded[: len(labels)] = labels
    climb = Climb(problem, guess, Stopping(tolerance=0))
    climb.pass_on(hurry=False, labels=padded)
    return climb.mixture(TRIAL)
