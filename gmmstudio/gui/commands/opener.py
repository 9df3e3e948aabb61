"""Brings data in: files, pasted spreadsheet cells and examples."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.pixel_fit import CHANNELS, POSITION
from gmmstudio.analysis.teaching.lessons import Lesson
from gmmstudio.data.generators import Recipe, generate, kind_named
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.photos import PHOTO_READ_SUFFIXES, read_pixel_table
from gmmstudio.files.saved import lessons
from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.workspaces import SUFFIX, Workspace, read_workspace
from gmmstudio.files.tables import READ_SUFFIXES, AmbiguousTable, read_pasted, read_table
from gmmstudio.gui.dialogs.paths import ask_to_open
from gmmstudio.gui.dialogs.preview import PreviewDialog, best_guess
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.options.fit_options import Seeding, Settings, Stopping
from gmmstudio.options.table_options import DataSettings, Dialect, Role
from gmmstudio.options.view import Colouring, Plane

# From this seed's poor start, EM recovers the clusters and K-means does not.
OPENING_RECIPE = Recipe("stretched", seed=3)

_PHOTO_K = 5
_PHOTO_STOPPING = Stopping(tolerance=1e-4)  # later iterations change little that can be seen
_PHOTO_TURN = (45.0, 60.0)  # so that brightness, which varies most, runs across the pane
_PHOTO_BOUNDS = (-1.0, 1.0, -0.7, 0.7)  # the ends of the three axes at that turn
_MOST_RECENT = 8  # entries in the menu of recent files
_NOTHING_TO_PASTE = "The clipboard holds no cells; copy some from a spreadsheet first."


def to_watch(table: Table, k: int, recipe: Recipe | None = None) -> Document:
    """Return a document for one plain EM run: k full components, started at random rows."""
    data = DataSettings(standardize=False)
    settings = Settings(data=data, k=(k, k), covariance="full", start=Seeding.RANDOM_ROWS)
    return Document(table, settings, recipe)


def example(recipe: Recipe) -> Document:
    """Generate a recipe's data, as a document for one plain EM run."""
    return to_watch(generate(recipe), recipe.k or kind_named(recipe.kind).k, recipe)


def _photo_workspace(path: Path) -> Workspace:
    document = (
        to_watch(read_pixel_table(path), _PHOTO_K)
        .with_data(columns=CHANNELS, roles=tuple((name, Role.IGNORED) for name in POSITION))
        .with_settings(stopping=_PHOTO_STOPPING)
        .with_view(plane=Plane.SPACE, turn=_PHOTO_TURN, colouring=Colouring.PIXEL, trails=False)
    )
    return Workspace(document, camera=Camera(None, _PHOTO_BOUNDS))


def _first_scene(lesson: Lesson) -> Workspace:
    scene = lesson.scenes[0]
    return Workspace(lesson.document(), camera=Camera(scene.iteration, scene.bounds))


def recent_files() -> list[Path]:
    """Return the files last opened or saved, newest first."""
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]


class _AmbiguousFile(InputError):
    """An ambiguous file, with what it takes to open it again once the user has chosen."""

    def __init__(
        self, cause: AmbiguousTable, path: Path, overrides: Dialect, settings: Settings
    ) -> None:
        super().__init__(str(cause))
        self.path, self.guess, self.settings = path, best_guess(cause, overrides), settings


class Opener(QObject):
    """The commands that replace the workspace."""

    def __init__(
        self, window: QWidget, session: Session, guard: Callable[[Callable[[], None]], None]
    ) -> None:
        """`guard` runs what it is given, once any unsaved work has been dealt with."""
        super().__init__(window)
        self._window, self._session, self._guard = window, session, guard
        session.opened.connect(self._remember)
        session.jobs.failed.connect(self._offer_preview)

    def choose_file(self) -> None:
        """Ask for a table, a picture or a workspace, and open it."""
        suffixes = (*READ_SUFFIXES, *PHOTO_READ_SUFFIXES, SUFFIX, lessons.SUFFIX)
        kinds = "Tables, pictures, workspaces and lessons", suffixes
        if path := ask_to_open(self._window, "Open", *kinds):
            self.open_file(path)

    def open_file(
        self, path: Path, overrides: Dialect | None = None, settings: Settings | None = None
    ) -> None:
        """Open a table, a picture or a workspace. An ambiguous table opens the preview dialog."""
        self._guard(lambda: self._read(path, overrides or Dialect(), settings or Settings()))

    def open_example(self, recipe: Recipe) -> None:
        """Generate a recipe's data and open it."""
        self.open_document(lambda: example(recipe))

    def open_document(self, make: Callable[[], Document]) -> None:
        """Open the document that `make` builds on a worker thread."""
        self._guard(lambda: self._session.open("Generating", lambda _: Workspace(make())))

    def open_lesson(self, lesson: Lesson) -> None:
        """Open a lesson at its first scene."""
        self._guard(lambda: self._session.open("Generating", lambda _: _first_scene(lesson)))

    def paste(self) -> None:
        """Open the file or the spreadsheet cells on the clipboard."""
        clipboard = QGuiApplication.clipboard()
        held = clipboard.mimeData()
        files = [url for url in (held.urls() if held else ()) if url.isLocalFile()]
        text = clipboard.text()

        def load(_: Job) -> Workspace:
            if not text.strip():
                raise InputError(_NOTHING_TO_PASTE)
            return Workspace(Document(read_pasted(text)))

        if files:
            self.open_file(Path(files[0].toLocalFile()))
        else:
            self._guard(lambda: self._session.open("Reading the cells", load))

    def review(self) -> None:
        """Show how the current file was read, and read it again if the user changes that."""
        document = self._session.document
        if not (document and (path := document.table.path)):
            return

        def reopen(chosen: Dialect) -> None:
            if chosen != document.overrides:
                self.open_file(path, chosen)

        PreviewDialog(self._window, self._session.jobs, path, document.overrides, "", reopen).open()

    def _read(self, path: Path, overrides: Dialect, settings: Settings) -> None:
        def load(job: Job) -> Workspace:
            if path.suffix.lower() == SUFFIX:
                return read_workspace(path)
            if path.suffix.lower() == lessons.SUFFIX:
                return _first_scene(lessons.read_lesson(path))
            if path.suffix.lower() in PHOTO_READ_SUFFIXES:
                return _photo_workspace(path)
            try:
                table = read_table(path, overrides, job.advance)
            except AmbiguousTable as cause:
                raise _AmbiguousFile(cause, path, overrides, settings) from cause
            return Workspace(Document(table, settings, overrides=overrides))

        self._session.open(f"Reading {path.name}", load)

    def _offer_preview(self, error: Exception) -> None:
        if isinstance(error, _AmbiguousFile):
            path, jobs = error.path, self._session.jobs
            reopen = partial(self.open_file, path, settings=error.settings)
            PreviewDialog(self._window, jobs, path, error.guess, str(error), reopen).open()

    def _remember(self, workspace: Workspace) -> None:
        if path := workspace.path or workspace.document.table.source:
            remember(path)


def remember(path: Path) -> None:
    """Put a path first among the recent files."""
    recent = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue("recent", [str(each) for each in recent][:_MOST_RECENT])
