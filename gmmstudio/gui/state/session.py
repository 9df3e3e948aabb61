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
    leader: Mixture | None = None
    run: Run | None = None
    timeline: list[IterationState] = field(default_factory=list)
    result: Result | None = None

    @property
    def destination(self) -> Mixture | None:
        """Where the run ends or, failing that, how far it has got."""
        if self.run and self.run.fit.solution:
            return self.run.fit.solution.end.mixture
        return self.timeline[-1].em.mixture if self.timeline else self.leader


@dataclass(frozen=True)
class _Candidate:
    """A change whose worker has yet to accept its input."""

    worker: FitWorker
    on_acceptance: Callable[[Workspace], None]
    amend: Callable[[Document], None] | None = None  # takes changes made while its table is made


class Session(QObject):
    """A change is first tried by a worker. If it is refused, nothing on screen is lost."""

    opened = Signal(object)  # a workspace has replaced the one before
    requested = Signal()  # a change is about to be tried
    edited = Signal()  # the document changed
    scene_changed = Signal()  # what the panes should show changed
    began = Signal()  # a new run has its first moment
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
        self._settled: tuple[History, FitProgress] | None = (
            None  # the last state with a finished fit
        )
        self._candidate: _Candidate | None = None
        self._worker: FitWorker | None = None
        self._planned: Run | None = None

    @property
    def result(self) -> Result | None:
        return self.fit.result if self.fit else None

    @property
    def busy(self) -> bool:
        return bool(self._candidate or self._worker)

    def open(self, activity: str, load: Callable[[Job], Workspace]) -> None:
        self._drop_candidate()  # or a later change would build on one that never took effect
        self._try(activity, load, self._open)

    def change(self, document: Document, refit: bool = False) -> None:
        same_table = self.document and document.table is self.document.table
        if self._candidate and self._candidate.amend and same_table:
            self._candidate.amend(document)
        elif refit or document != self.document:
            self._go(self.history.then(document), refit)

    def derive(
        self, activity: str, document: Document, remake: Callable[[Document], Document]
    ) -> None:
        """Change to a document whose table takes time to make."""
        self._try(
            activity,
            lambda _: Workspace(remake(document)),
            lambda workspace: self._adopt(self.history.then(workspace.document)),
            lambda amended: self.derive(activity, amended, remake),
        )
        self.document = document

    def undo(self) -> None:
        self._go(self.history.undone())

    def redo(self) -> None:
        self._go(self.history.redone())

    def pace(self, ahead: bool) -> None:
        if self._worker:
            self._worker.ahead = ahead

    def select(self, rows: Flags | None) -> None:
        self.selection = rows if rows is not None and rows.any() else None
        self.selected.emit()
        self.scene_changed.emit()

    def stop(self) -> None:
        """End a plain run where it has got to. Anything else is abandoned."""
        fit, document = self.fit, self.history.present
        if self._candidate:
            self._drop_candidate()
        elif self._worker and fit and fit.run and fit.run is self._planned and document:
            if fit.run.fit.solution is None:
                self._worker.cancel()
                so_far = Workspace(document, fit.run, tuple(fit.timeline))
                self._try("Stopping", lambda _: so_far, lambda _: None)
        elif self._worker:
            self._abandon()

    def _go(self, history: History, refit: bool = False) -> None:
        document, shown = history.present, self.history.present
        assert document
        if shown and document.fits_like(shown) and not refit:
            if self._candidate and self._candidate.on_acceptance != self._open:  # files load on
                self._drop_candidate()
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
        if self._candidate:
            self._candidate.worker.cancel()
        self.requested.emit()
        dataset, run = (self.fit.dataset, self.fit.run) if self.fit else (None, None)
        worker = FitWorker(activity, load, dataset, run)
        self._candidate = _Candidate(worker, on_acceptance, amend)
        worker.prepared.connect(self._accept)
        worker.led.connect(self._show_leader)
        worker.tabulated.connect(self._relay_table)
        worker.planned.connect(self._expect)
        worker.stepped.connect(self._add_state)
        worker.failed.connect(self._refuse)
        self.jobs.start(worker, self._finish)

    def _open(self, workspace: Workspace) -> None:
        self._settled = None
        self._adopt(History().then(workspace.document))
        self.opened.emit(workspace)

    def _adopt(self, history: History) -> None:
        self.history, self.document = history, history.present
        settled = self._settled and self._settled[0].present
        if self._settled and settled and self.document and self.document.fits_like(settled):
            self._settled = history, self._settled[1]
        self.edited.emit()

    def _accept(self, worker: FitWorker, workspace: Workspace, dataset: Dataset | None) -> None:
        candidate = self._candidate
        if not candidate or worker is not candidate.worker:
            return
        if self._worker:
            self._worker.cancel()
        self._worker, self._candidate, self._planned = worker, None, None
        candidate.on_acceptance(workspace)
        if dataset is None:
            self._clear()
        # With the same data, the old fit stays up until there is something new to show.
        elif not self.fit or self.fit.dataset is not dataset:
            self._show(FitProgress(dataset))

    def _show_leader(self, worker: FitWorker, step: Step) -> None:
        if worker is self._worker and self.fit:
            self._show(FitProgress(self.fit.dataset, step.mixture.reordered(step.mixture.by_size)))

    def _relay_table(self, worker: FitWorker, cells: object) -> None:
        if worker is self._worker:
            self.tabulated.emit(cells)

    def _expect(self, worker: FitWorker, run: Run) -> None:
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

    def _clear(self) -> None:
        self.fit = self.selection = self._worker = self._settled = None
        self.styles = ()
        for signal in (self.selected, self.began, self.scene_changed, self.ended):
            signal.emit()

    def _finish(self, result: Result | None) -> None:
        if not (result and self.fit):
            return
        self._worker = None
        finished = replace(self.fit, result=result)
        self._settled = self.history, finished
        self._show(finished)

    def _refuse(self, worker: FitWorker, error: Exception) -> None:
        if self._candidate and worker is self._candidate.worker:
            self._drop_candidate()
        elif worker is self._worker:
            self._abandon()
        else:
            return
        self.jobs.failed.emit(error)  # which the jobs no longer do, now that it is cancelled

    def _drop_candidate(self) -> None:
        if self._candidate:
            self._candidate.worker.cancel()
            self._candidate = None
            self._adopt(self.history)

    def _abandon(self) -> None:
        """Go back to the last finished fit or, if there is none, to the bare data."""
        assert self._worker
        assert self.fit
        self._worker.cancel()
        self._worker = None
        history, fit = self._settled or (self.history, FitProgress(self.fit.dataset))
        self._adopt(history)
        self._show(fit)

    def _show(self, fit: FitProgress | None) -> None:
        if not (fit and self.document):
            return
        before, self.fit = self.fit, fit
        mixture = fit.destination
        self.styles = cluster_styles(fit.dataset, mixture, self.document.tagged) if mixture else ()
        if self.selection is not None and (not before or before.dataset is not fit.dataset):
            self.selection = None
            self.selected.emit()
        if not before or before.timeline is not fit.timeline:
            self.began.emit()
        self.scene_changed.emit()
        if not before or before.result is not fit.result:
            self.ended.emit()
