"""Brings data in: files, pasted cells and examples."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.document.document import Document
from gmmstudio.data.generators import Recipe, generate, kind_named
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.files.saved.workspaces import SUFFIX, Workspace, read_workspace
from gmmstudio.files.tables import READ_SUFFIXES, AmbiguousTable, read_pasted, read_table
from gmmstudio.gui.dialogs.paths import ask_to_open
from gmmstudio.gui.dialogs.preview import ask_how_to_read, best_guess
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.options.fit_options import Seeding, Settings
from gmmstudio.options.table_options import DataSettings, Dialect

# EM untangles this from a poor start, and K-means cannot.
OPENING_RECIPE = Recipe("stretched", seed=3)


def to_watch(table: Table, k: int, recipe: Recipe | None = None) -> Document:
    data = DataSettings(standardize=False)
    return Document(
        table, Settings(data=data, k=(k, k), covariance="full", start=Seeding.RANDOM_ROWS), recipe
    )


def example(recipe: Recipe) -> Document:
    return to_watch(generate(recipe), recipe.k or kind_named(recipe.kind).k, recipe)


_MOST_RECENT = 8


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]


class _Doubt(InputError):
    """An ambiguous file, with what it takes to open it again once the user has chosen."""

    def __init__(
        self, cause: AmbiguousTable, path: Path, overrides: Dialect, settings: Settings
    ) -> None:
        super().__init__(str(cause))
        self.path, self.guess, self.settings = path, best_guess(cause, overrides), settings


class Opener(QObject):
    def __init__(
        self, window: QWidget, session: Session, guard: Callable[[Callable[[], None]], None]
    ) -> None:
        """`guard` runs what it is given, once any unsaved work has been dealt with."""
        super().__init__(window)
        self._window, self._session, self._guard = window, session, guard
        session.opened.connect(self._remember)
        session.jobs.failed.connect(self._offer_preview)

    def choose_file(self) -> None:
        kinds = "Tables and workspaces", (*READ_SUFFIXES, SUFFIX)
        if path := ask_to_open(self._window, "Open", *kinds):
            self.open_file(path)

    def open_file(
        self, path: Path, overrides: Dialect | None = None, settings: Settings | None = None
    ) -> None:
        self._guard(lambda: self._read(path, overrides or Dialect(), settings or Settings()))

    def open_example(self, recipe: Recipe) -> None:
        self.open_document(lambda: example(recipe))

    def open_document(self, make: Callable[[], Document]) -> None:
        self._guard(lambda: self._session.open("Generating", lambda _: Workspace(make())))

    def paste(self) -> None:
        clipboard = QGuiApplication.clipboard()
        held = clipboard.mimeData()
        files = [url for url in (held.urls() if held else ()) if url.isLocalFile()]
        text = clipboard.text()

        def load(_: Job) -> Workspace:
            if not text.strip():
                raise InputError(
                    "The clipboard holds no cells; copy some from a spreadsheet first."
                )
            return Workspace(Document(read_pasted(text)))

        if files:
            self.open_file(Path(files[0].toLocalFile()))
        else:
            self._guard(lambda: self._session.open("Reading the cells", load))

    def review(self) -> None:
        document = self._session.document
        if document and document.table.path:
            self._preview(
                document.table.path, document.overrides, Settings(), "", document.overrides
            )

    def _read(self, path: Path, overrides: Dialect, settings: Settings) -> None:
        def load(job: Job) -> Workspace:
            if path.suffix.lower() == SUFFIX:
                return read_workspace(path)
            try:
                table = read_table(path, overrides, job.advance)
            except AmbiguousTable as cause:
                raise _Doubt(cause, path, overrides, settings) from cause
            return Workspace(Document(table, settings, overrides=overrides))

        self._session.open(f"Reading {path.name}", load)

    def _offer_preview(self, error: Exception) -> None:
        if isinstance(error, _Doubt):
            self._preview(error.path, error.guess, error.settings, str(error))

    def _preview(
        self,
        path: Path,
        overrides: Dialect,
        settings: Settings,
        doubt: str,
        shown: Dialect | None = None,
    ) -> None:
        def reopen(chosen: Dialect) -> None:
            if chosen != shown:
                self.open_file(path, chosen, settings)

        ask_how_to_read(self._window, self._session.jobs, path, overrides, doubt, reopen)

    def _remember(self, workspace: Workspace) -> None:
        if path := workspace.path or workspace.document.table.path:
            remember(path)


def remember(path: Path) -> None:
    recent = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue("recent", [str(each) for each in recent][:_MOST_RECENT])
