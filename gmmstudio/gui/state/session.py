"""The document on screen and its fit. Every change goes through here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.run import IterationState, Run
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Flags
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle, cluster_styles
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.results import Step
from gmmstudio.files.saved.workspaces import Workspace
from gmmstudio.gui.state.history import History
from gmmstudio.gui.workers.fit_worker import FitWorker
from gmmstudio.gui.workers.jobs import Job, Jobs


@dataclass(frozen=True, eq=False)
class FitProgress:
    """As much of a fit as has arrived."""

    dataset: Dataset
    best_so_far: Mixture | None = None  # the best so far, while a search is running
    run: Run | None = None
    timeline: list[IterationState] = field(default_factory=list)
    result: Result | None = None

    @property
    def destination(self) -> Mixture | None:
        """The mixture at the end of the run or, until that is known, the latest one."""
        if self.run and self.run.fit.solution:
            return self.run.fit.solution.end.mixture
        if self.run and self.run.recorded:
            return self.run.recorded[-1].mixture
        return self.timeline[-1].em.mixture if self.timeline else self.best_so_far


@dataclass(frozen=True)
class _PendingChange:
    """A change whose worker has yet to accept its input."""

    worker: FitWorker
    on_acceptance: Callable[[Workspace], None]
    amend: Callable[[Document], None] | None = None  # takes changes made while its table is made


class Session(QObject):
    """The document and its fit. A worker checks each change first, so a bad one loses nothing."""

    opened = Signal(object)  # a workspace has replaced the one before
    requested = Signal()  # a change is about to be tried
    edited = Signal()  # the document changed
    scene_changed = Signal()  # what the panes should show changed
    began = Signal()  # a new run has its first state
    stepped = Signal()
    ended = Signal()  # the result changed, to a new one or to none
    selected = Signal()
    tabulated = Signal(object)  # the models that the search under way has compared

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.history = History()
        self.document: Document | None = None  # with any change that is still being tried
        self.fit: FitProgress | None = None
        self.styles: tuple[ClusterStyle, ...] = ()
        self.selection: Flags | None = None  # of the dataset's rows
        self._last_finished: tuple[History, FitProgress] | None = None
        self._pending: _PendingChange | None = None
        self._worker: FitWorker | None = None
        self._planned: Run | None = None

    @property
    def run(self) -> Run | None:
        """The run on screen, once it has begun."""
        return self.fit.run if self.fit else None

    @property
    def result(self) -> Result | None:
        """The result of the fit on screen, once it has finished."""
        return self.fit.result if self.fit else None

    @property
    def busy(self) -> bool:
        """Whether a change is being checked or fitted."""
        return bool(self._pending or self._worker)

    def open(self, activity: str, load: Callable[[Job], Workspace]) -> None:
        """Replace the workspace with the one that `load` makes on a worker thread."""
        self._drop_pending()  # or a later change would build on one that never took effect
        self._try(activity, load, self._open)

    def change(self, document: Document, refit: bool = False) -> None:
        """Make an undoable change. Refit if it affects the fit, or if `refit` is set."""
        same_table = self.document and document.table is self.document.table
        same_recipe = self.document and document.recipe == self.document.recipe
        if self._pending and self._pending.amend and same_table and same_recipe:
            self._pending.amend(document)
        elif refit or document != self.document:
            self._move_to(self.history.then(document), refit)

    def derive(
        self, activity: str, document: Document, remake: Callable[[Document], Document]
    ) -> None:
        """Change to `remake(document)`, run on a worker because its table is slow to make."""
        self._try(
            activity,
            lambda _: Workspace(remake(document)),
            lambda workspace: self._adopt(self.history.then(workspace.document)),
            lambda amended: self.derive(activity, amended, remake),
        )
        self.document = document

    def undo(self) -> None:
        """Go back to the previous document, refitting if need be."""
        self._move_to(self.history.undone())

    def redo(self) -> None:
        """Go on to the document last undone, refitting if need be."""
        self._move_to(self.history.redone())

    def pace(self, ahead: bool) -> None:
        """Tell the worker whether it is far enough ahead of playback to slow down."""
        if self._worker:
            self._worker.ahead = ahead

    def select(self, rows: Flags | None) -> None:
        """Select rows of the dataset by a mask (N,). None, or no true entry, selects nothing."""
        self.selection = rows if rows is not None and rows.any() else None
        self.selected.emit()
        self.scene_changed.emit()

    def stop(self) -> None:
        """End a plain run where it has got to. Anything else is abandoned."""
        fit, document = self.fit, self.history.present
        if self._pending:
            self._drop_pending()
        elif self._worker and fit and fit.run and fit.run is self._planned and document:
            if fit.run.fit.solution is None:
                self._worker.cancel()
                so_far = Workspace(document, fit.run, tuple(fit.timeline))
                self._try("Stopping", lambda _: so_far, lambda _: None)
        elif self._worker:
            self._abandon()

    def _move_to(self, history: History, refit: bool = False) -> None:
        document, shown = history.present, self.history.present
        assert document
        if shown and document.fits_like(shown) and not refit:
            # A file that is being opened keeps loading.
            if self._pending and self._pending.on_acceptance != self._open:
                self._drop_pending()
            self._adopt(history)
            self._show(self.fit)
        else:
            self._try(
                "Preparing the data", lambda _: Workspace(document), lambda _: self._adopt(history)
            )
            self.document = document
            self.edited.emit()

    def _try(
        self,
        activity: str,
        load: Callable[[Job], Workspace],
        on_acceptance: Callable[[Workspace], None],
        amend: Callable[[Document], None] | None = None,
    ) -> None:
        if self._pending:
            self._pending.worker.cancel()
        self.requested.emit()
        dataset, run = (self.fit.dataset, self.fit.run) if self.fit else (None, None)
        finished = self.fit.timeline if self.fit and self.fit.result else ()
        worker = FitWorker(activity, load, dataset, run, finished)
        worker.regrouped.connect(self._show_regrouped)
        self._pending = _PendingChange(worker, on_acceptance, amend)
        worker.prepared.connect(self._accept)
        worker.found_best.connect(self._show_leader)
        worker.tabulated.connect(self._relay_candidates)
        worker.planned.connect(self._note_plan)
        worker.stepped.connect(self._add_state)
        worker.failed.connect(self._handle_failure)
        self.jobs.start(worker, self._finish)

    def _open(self, workspace: Workspace) -> None:
        self._last_finished = None
        self._adopt(History().then(workspace.document))
        self.opened.emit(workspace)

    def _adopt(self, history: History) -> None:
        self.history, self.document = history, history.present
        if self._last_finished and self.document:
            finished, fit = self._last_finished
            if finished.present and self.document.fits_like(finished.present):
                self._last_finished = history, fit
        self.edited.emit()

    def _accept(self, worker: FitWorker, workspace: Workspace, dataset: Dataset | None) -> None:
        pending = self._pending
        if not pending or worker is not pending.worker:
            return
        if self._worker:
            self._worker.cancel()
        self._worker, self._pending, self._planned = worker, None, None
        pending.on_acceptance(workspace)
        if dataset is None:
            self._clear()
        # With the same data, the old fit stays up until there is something new to show.
        elif not self.fit or self.fit.dataset is not dataset:
            self._show(FitProgress(dataset))

    def _show_leader(self, worker: FitWorker, step: Step) -> None:
        if worker is self._worker and self.fit:
            self._show(FitProgress(self.fit.dataset, step.mixture.reordered(step.mixture.by_size)))

    def _relay_candidates(self, worker: FitWorker, candidates: object) -> None:
        if worker is self._worker:
            self.tabulated.emit(candidates)

    def _note_plan(self, worker: FitWorker, run: Run) -> None:
        if worker is self._worker:
            self._planned = run

    def _add_state(self, worker: FitWorker, state: IterationState) -> None:
        if worker is not self._worker or not self.fit:
            return
        if state.iteration:
            self.fit.timeline.append(state)
            self.stepped.emit()
        else:
            self._show(FitProgress(self.fit.dataset, run=self._planned, timeline=[state]))

    def _show_regrouped(
        self, worker: FitWorker, result: Result, timeline: list[IterationState]
    ) -> None:
        if worker is self._worker:
            self._show(FitProgress(result.dataset, None, result.run, timeline, result))

    def _clear(self) -> None:
        self.fit = self.selection = self._worker = self._last_finished = None
        self.styles = ()
        for signal in (self.selected, self.began, self.scene_changed, self.ended):
            signal.emit()

    def _finish(self, result: Result | None) -> None:
        if not (result and self.fit):
            return
        self._worker = None
        finished = replace(self.fit, result=result)
        self._last_finished = self.history, finished
        self._show(finished)

    def _handle_failure(self, worker: FitWorker, error: Exception) -> None:
        if self._pending and worker is self._pending.worker:
            self._drop_pending()
        elif worker is self._worker:
            self._abandon()
        else:
            return
        self.jobs.failed.emit(error)  # `Jobs` does not report the failure of a cancelled job

    def _drop_pending(self) -> None:
        if self._pending:
            self._pending.worker.cancel()
            self._pending = None
            self._adopt(self.history)

    def _abandon(self) -> None:
        """Go back to the last finished fit or, if there is none, to the bare data."""
        assert self._worker
        assert self.fit
        self._worker.cancel()
        self._worker = None
        history, fit = self._last_finished or (self.history, FitProgress(self.fit.dataset))
        self._adopt(history)
        self._show(fit)

    def _show(self, fit: FitProgress | None) -> None:
        if not (fit and self.document):
            return
        before, self.fit = self.fit, fit
        mixture, tagged = fit.destination, self.document.tagged
        self.styles = cluster_styles(fit.dataset, mixture, tagged, fit.run) if mixture else ()
        if self.selection is not None and (not before or before.dataset is not fit.dataset):
            self.selection = None
            self.selected.emit()
        if not before or before.timeline is not fit.timeline:
            self.began.emit()
        self.scene_changed.emit()
        if not before or before.result is not fit.result:
            self.ended.emit()
