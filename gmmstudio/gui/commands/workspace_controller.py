"""Saves the workspace, and guards work that is not saved."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.document.document import Document
from gmmstudio.files.atomic import Stamp, stamp_of
from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.lessons import lesson_of
from gmmstudio.files.saved.workspaces import SUFFIX, Workspace, write_workspace
from gmmstudio.gui.commands.opener import remember
from gmmstudio.gui.dialogs.paths import Button, ask_to_save, question
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.gui.workers.writer import Writer


class WorkspaceController(QObject):
    """Tracks the workspace's file, and whether there are changes to save."""

    saved = Signal(object)

    def __init__(self, window: QWidget, session: Session, camera: Callable[[], Camera]) -> None:
        super().__init__(window)
        self.path: Path | None = None
        self.presenting = False  # unsaved work is then saved aside, with no question
        self.set_aside: list[Path] = []
        self._stamp: Stamp | None = None  # of the file, to see if another window has written it
        self._window, self._session, self._camera = window, session, camera
        self._failed = False  # so the next save asks where, in case it must be elsewhere
        self._writer = Writer(window, session.jobs)
        self._kept: Document | None = None  # as last opened or saved
        session.opened.connect(self._start_afresh)

    @property
    def unsaved(self) -> bool:
        """Whether there is work to lose. Changes of view, or to an example's fit, do not count."""
        now, kept = self._session.history.present, self._kept
        if now is None or kept is None:
            return bool(now and now.table.n_rows)
        lesson = lesson_of(now)
        playing = self.path is None and (now.recipe or (lesson and lesson.holds(now.table)))
        return (now.tagged, now.gates) != (kept.tagged, kept.gates) or not (
            playing or now.fits_like(kept)
        )

    def guard(self, proceed: Callable[[], None]) -> None:
        """Call `proceed` once any unsaved work is saved or discarded, unless the user cancels."""
        if self.unsaved and self.presenting:
            self._save_aside(proceed)
            return
        answer = Button.Discard
        if self.unsaved:
            buttons = dict.fromkeys((Button.Save, Button.Discard, Button.Cancel), "")
            answer = question(self._window, "Save this work as a workspace first?", buttons)
        if answer == Button.Save:
            self.save(then=proceed)
        elif answer == Button.Discard:
            proceed()

    def save(self, anew: bool = False, then: Callable[[], None] | None = None) -> None:
        """Save, asking where if `anew` or if there is no file yet. `then` runs on success."""
        session = self._session
        if not session.history.present:
            return
        stem = Path(session.history.present.table.name).stem
        path = None if anew or self._failed else self.path
        if path and not self._writer.busy and stamp_of(path) not in (None, self._stamp):
            text = f"{path.name} has been changed since this window opened or saved it."
            buttons = {Button.Yes: "Write over it", Button.No: "Save a copy…", Button.Cancel: ""}
            answer = question(self._window, text, buttons, default=Button.No)
            if answer == Button.Cancel:
                return
            path = path if answer == Button.Yes else None
        path = path or ask_to_save(self._window, "Save workspace", stem, {SUFFIX: "Workspace"})
        if path:
            self._write(path, then)

    def _save_aside(self, then: Callable[[], None]) -> None:
        """Save to a new file in the app's own folder, which leaves the user's file as it is."""
        folder = Path(
            QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppDataLocation)
        )
        stamp = datetime.now().astimezone().strftime("%Y-%m-%d %H.%M.%S.%f")[:-3]
        path = folder / f"Presented {stamp}{SUFFIX}"

        def note_and_proceed() -> None:
            self.set_aside.append(path)
            then()

        self._write(path, note_and_proceed, aside=True)

    def _write(self, path: Path, then: Callable[[], None] | None, aside: bool = False) -> None:
        session = self._session
        assert session.history.present
        document, fit = session.history.present, session.fit
        # A fit that is still running is not saved. Its settings give it again on opening.
        workspace = Workspace(document)
        if fit and fit.result and not session.busy:
            workspace = Workspace(document, fit.run, fit.timeline, self._camera())

        def write(_: Job) -> Stamp | None:
            if aside:
                path.parent.mkdir(parents=True, exist_ok=True)
            write_workspace(path, workspace)
            return stamp_of(path)

        def done(stamp: Stamp | None) -> None:
            present = session.history.present
            if present and present.table is document.table and not aside:
                self.path, self._kept, self._stamp = path, document, stamp
            remember(path)
            self.saved.emit(None if aside else path)
            if then:
                then()

        job = Job("Saving", write, cancellable=False)
        job.failed.connect(self._note_failure)
        self._failed = False
        self._writer.start(job, done)

    def _note_failure(self) -> None:
        self._failed = True

    def _start_afresh(self, workspace: Workspace) -> None:
        document = workspace.document
        self.path, self._stamp, self._failed = workspace.path, workspace.stamp, False
        sources = workspace.path, document.recipe, document.table.source, document.view.lesson
        self._kept = document if any(sources) else None
        self.saved.emit(None)
