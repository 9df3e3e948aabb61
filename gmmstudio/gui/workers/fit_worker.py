"""The thread that loads, searches and runs EM, with a signal for each iteration."""

import math
import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.run import IterationState, Run, check_fittable, plan, regroup
from gmmstudio.analysis.prepare.dataset import Dataset, prepare
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.warm_up import warm_up
from gmmstudio.files.saved.workspaces import Workspace
from gmmstudio.gui.workers.jobs import Job

_LEAST_WORK, _LONGEST_SLEEP = 0.004, 0.2  # seconds: sleep seldom, and notice a cancel soon
_LAYOUT_SECONDS, _MANY_ROWS = 0.08, 5000  # a pause that a smaller search is too short to need
_LEADER_SECONDS = 0.15  # the least time that each best fit so far is shown, to limit redrawing
_SLEEP_RATIO = 9  # sleep to work, so that a run that is ahead works a tenth of the time


class FitWorker(Job):
    """Loads a workspace, prepares its data and fits it. Its outcome is the `Result`."""

    prepared = Signal(object, object, object)  # the workspace and its dataset: input is accepted
    found_best = Signal(object, object)  # the best step so far
    planned = Signal(object, object)  # the run
    stepped = Signal(object, object)  # an `IterationState`
    regrouped = Signal(object, object, object)  # in place of those: a result and its whole timeline

    def __init__(
        self,
        activity: str,
        load: Callable[[Job], Workspace],
        dataset: Dataset | None,
        run: Run | None,
        finished: Sequence[IterationState] = (),
    ) -> None:
        """The dataset, run and finished timeline on screen are reused where they still apply."""
        super().__init__(activity)
        self._load, self._dataset, self._run, self._finished = load, dataset, run, finished
        self.ahead = False  # whether playback is so far behind that the worker may slow down
        self._working_since = math.inf
        self._best_so_far: Step | None = None  # yet to be shown
        self._reported_at = time.perf_counter()

    def work(self) -> Result | None:
        workspace = self._load(self)
        table, settings = workspace.document.table, workspace.document.settings
        if not table.n_rows:  # a blank canvas
            self.prepared.emit(self, workspace, None)
            return None
        dataset = workspace.run.dataset if workspace.run else self._dataset
        if not (dataset and (workspace.run or dataset.serves(table, settings.preparation))):
            self.announce("Preparing the data")
            dataset = prepare(table, settings.preparation)
        check_fittable(dataset, settings)
        self.prepared.emit(self, workspace, dataset)
        earlier = self._run if self._finished and not workspace.run else None
        if earlier and earlier.can_regroup(dataset, settings):
            return self._regroup(regroup(earlier, self._finished, settings))
        if dataset is not self._dataset and not settings.start and dataset.rows.n > _MANY_ROWS:
            time.sleep(_LAYOUT_SECONDS)  # a search would take the cores from the window's layout

        self.announce("Running EM" if settings.start else "Searching for the best fit")
        warm_up()  # names are matched to clusters on the window's thread, with the kernels
        run = workspace.run or plan(dataset, settings, self, self._run)
        self._best_so_far = None
        self.planned.emit(self, run)

        self.announce("Running EM")
        restarts, self._working_since = 0, time.perf_counter()
        for state in workspace.timeline or run.timeline():
            self.check()
            self.stepped.emit(self, state)
            self._throttle()
            restarts += state.restarts
        return Result(run, state, restarts).precomputed()

    def _regroup(self, run: Run) -> Result:
        """Hand over the whole timeline at once, so that the panes never leave its end."""
        timeline = []
        for state in run.timeline():
            self.check()
            timeline.append(state)
        result = Result(run, state, sum(each.restarts for each in timeline)).precomputed()
        self.regrouped.emit(self, result, timeline)
        return result

    def _throttle(self) -> None:
        """Sleep while ahead of playback, to leave the cores to rendering."""
        worked = time.perf_counter() - self._working_since
        if worked > _LEAST_WORK:
            time.sleep(min(_SLEEP_RATIO * worked, _LONGEST_SLEEP) * self.ahead)
            self._working_since = time.perf_counter()

    def report_best(self, step: Step) -> None:
        self._best_so_far = step

    def check(self) -> None:
        super().check()
        if (
            step := self._best_so_far
        ) and time.perf_counter() > self._reported_at + _LEADER_SECONDS:
            self._best_so_far, self._reported_at = None, time.perf_counter()
            self.found_best.emit(self, step)
