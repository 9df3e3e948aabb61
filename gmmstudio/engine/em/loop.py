"""Expectation-maximisation, plain or accelerated, as a loop around the kernels."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.agreement import best_matching
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.forms import in_form
from gmmstudio.engine.kernels import layout
from gmmstudio.engine.model.component import SingularCovariance, density_of, pack, unpack
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import NO_LABELS, gather_sums, score_rows
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import passes_per_call
from gmmstudio.options.fit_options import Ending, Stopping
lazy from gmmstudio.engine.kernels import compiled

_RULES = {
    Ending.LIKELIHOOD: layout.BY_LIKELIHOOD,
    Ending.MEANS: layout.BY_MEANS,
    Ending.PARAMETERS: layout.BY_PARAMETERS,
}
# Require a full SQUAREM cycle below the tolerance: a single small step can be a plateau.
_ACCELERATED_PATIENCE = 4


class EMLoop:
    """One run of EM, advanced a pass at a time. `accelerate` turns SQUAREM on."""

    def __init__(
        self, problem: Problem, start: Mixture, stopping: Stopping, accelerate: bool = False
    ) -> None:
        rows, self._rule = problem.rows, stopping.rule
        self._rows, self._work, self._flat_below = rows, problem.work(start.k), problem.flat_below
        self._regularised = problem.regularised
        start = in_form(start, problem)
        self._start = start = _with_classes(replace(start, dof=problem.component.dof), rows)
        packed = pack(start)
        mixtures = np.zeros((layout.HISTORY + 3 * accelerate, *packed.shape))
        mixtures[: layout.HISTORY] = packed
        self.state = layout.EMState(
            mixtures,
            np.zeros((2, start.k), bool),
            np.full((2, start.k, start.d), np.inf),
            np.array(
                [(layout.RUNNING, -1, -math.inf, 0, 0, layout.FIRST_MAX_STEP)], layout.PROGRESS
            ),
            density_of(start, rows, problem.family),
            problem.constraints,
            layout.Stop(
                _RULES[stopping.rule],
                float(stopping.tolerance),
                int(stopping.max_iterations),
                _ACCELERATED_PATIENCE if accelerate else 1,
            ),
            problem.inverse_units,
            np.empty(min(passes_per_call(self._work), stopping.max_iterations) + 1),
        )
        self._progress = self.state.progress[0]

    @property
    def running(self) -> bool:
        """Whether the run has yet to converge, reach its last iteration or turn singular."""
        return bool(self._progress["status"] == layout.RUNNING)

    def advance(self, skip_steps: bool, labels: Integers = NO_LABELS) -> None:
        """One iteration or, with `skip_steps`, as many as fit in one call of the kernel."""
        sums = gather_sums(self._rows, self.state.density, labels)
        self.update(sums, passes_per_call(self._work) if skip_steps else 0)

    def update(self, sums: Floats, further_passes: int) -> None:
        """The M-step from an E-step's packed sums, then some further whole iterations."""
        rows = self._rows
        compiled.iterate_em(rows.tiles, self.state, sums, rows.total_weight, further_passes)

    def mixture(self, which: int) -> Mixture:
        """A copy of the KEPT or the TRIAL mixture. Raises SingularCovariance if the run failed."""
        if self._progress["status"] == layout.SINGULAR:
            raise SingularCovariance
        return unpack(self.state.mixtures[which].copy(), self._start)

    def step(self) -> Step:
        """The last accepted iteration."""
        status, iteration, log_likelihood = self._progress.item()[:3]
        ending = {layout.CONVERGED: self._rule, layout.CAPPED: Ending.CAP}.get(status)
        # Resting on a regularising floor is as intended, and no sign of a collapse.
        floored = self.state.floored[layout.KEPT] & (not self._regularised)
        flat = self.state.own_variances[layout.KEPT] < self._flat_below
        return Step(iteration, self.mixture(layout.KEPT), log_likelihood, floored, flat, ending)


def _with_classes(start: Mixture, rows: Rows) -> Mixture:
    """Give each known class to the component that suits its rows best, unless that is done."""
    if rows.known is None or start.classes:
        return start
    labelled = rows.take(np.flatnonzero(rows.known >= 0))
    shares = score_rows(start, labelled, probabilities=True).probabilities[:, : start.k]
    logs = np.zeros((rows.n_classes, start.k))
    np.add.at(logs, np.asarray(labelled.known), np.log(np.maximum(shares, 1e-100)))
    classes, components = best_matching(logs)
    owners = np.full(start.k, -1)
    owners[components] = classes
    return replace(start, classes=tuple(owners.tolist()))


EVALUATE = Stopping(max_iterations=0)  # one pass, for the log-likelihood of the start itself


def em_steps(
    problem: Problem, start: Mixture, stopping: Stopping, skip_steps: bool = False
) -> Iterator[Step]:
    """Plain EM: the start, then each iteration. With `skip_steps`, only some of them."""
    loop = EMLoop(problem, start, stopping)
    previous: Step | None = None  # a step is known to be the last only after the next pass
    unseen = 0  # the first iteration after those yielded
    while loop.running:
        loop.advance(skip_steps and previous is not None)
        step = loop.step()
        if previous is not None and step.iteration > previous.iteration:
            yield previous
            unseen = previous.iteration + 1
        if step.iteration > unseen:
            skipped = loop.state.trace.take(np.arange(unseen, step.iteration), mode="wrap")
            step = replace(step, skipped=tuple(skipped.tolist()))
        previous = step
    assert previous is not None
    yield previous


def converge(
    problem: Problem, start: Mixture, stopping: Stopping, monitor: Monitor = SILENT
) -> Step:
    """The last step of accelerated EM. As in plain EM, the likelihood never falls."""
    loop = EMLoop(problem, start, stopping, accelerate=True)
    while loop.running:
        monitor.check()
        loop.advance(skip_steps=True)
    return loop.step()


def fit_to_labels(problem: Problem, labels: Integers, guess: Mixture) -> Mixture:
    """One M-step from hard labels (N,), K meaning noise.

    `guess` imputes the missing cells, and stands in for components that have no rows.
    """
    padded = np.zeros(problem.rows.n_tiles * layout.LANES, np.int16)
    padded[: len(labels)] = labels
    loop = EMLoop(problem, guess, Stopping(tolerance=0))
    loop.advance(skip_steps=False, labels=padded)
    return replace(loop.mixture(layout.TRIAL), classes=())
