"""Sends results out: rows, models, figures, and the recipe for the fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.result import Result
from gmmstudio.arrays import Integers
from gmmstudio.drawing.export.animation import animate
from gmmstudio.drawing.export.figure import Figure
from gmmstudio.drawing.export.report import report
from gmmstudio.drawing.scene.cluster_styles import named_model
from gmmstudio.drawing.scene.pictures import PICTURES
from gmmstudio.engine.model.results import Candidate
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import same_file, write_bytes
from gmmstudio.files.saved.models import write_model
from gmmstudio.files.tables import READ_SUFFIXES, AmbiguousTable, read_table_like, write_table
from gmmstudio.gui.dialogs.figure import COPY, SAVE, FigureDialog
from gmmstudio.gui.dialogs.paths import ask_to_open, ask_to_save, confirm
from gmmstudio.gui.dialogs.preview import PreviewDialog, best_guess
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.gui.workers.writer import Writer
from gmmstudio.options.table_options import Dialect

_TABLE_KINDS = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet", ".tsv": "Tab-separated"}
_FIGURE_KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}


class Exporter(QObject):
    """The export and copy commands. Rows and models are always those of the finished fit."""

    remarked = Signal(object)
    warned = Signal(object)

    def __init__(self, window: QWidget, session: Session, plot_area: PlotArea) -> None:
        super().__init__(window)
        self._window, self._session, self._plot_area = window, session, plot_area
        self._writer = Writer(window, session.jobs)

    def export_rows(self, rows: Integers | None = None) -> None:
        """Save the table with each row's cluster, or only the table rows with indices `rows`."""
        result, model = self._fit()
        table = result.dataset.table

        def write_rows(path: Path) -> None:
            model.require_memory_to_score(table)
            columns = result.assignments(model)
            if rows is not None:
                columns = {name: each.gather(rows) for name, each in columns.items()}
            write_table(path, table if rows is None else table.take(rows), columns)

        title = "Export rows" if rows is None else "Export the selected rows"
        ending = "clusters" if rows is None else "selection"
        if path := self.ask(title, ending, _TABLE_KINDS, table.path):
            self.write(path, lambda: write_rows(path))

    def export_model(self) -> None:
        """Save the fitted model as JSON."""
        result, model = self._fit()
        if path := self.ask("Export model", "model", {".json": "Model"}, result.dataset.table.path):
            self.write(path, lambda: write_model(path, model))

    def export_report(self, candidates: Sequence[Candidate]) -> None:
        """Save a web page about the fit, and about the candidates that were compared."""
        result, document = self._fit()[0], self._session.document
        assert document
        if path := self.ask("Export report", "report", {".html": "Web page"}, document.table.path):
            self.write(path, lambda: write_bytes(path, report(result, document, candidates)))

    def apply_model(self) -> None:
        """Ask for another table, score it with the fitted model, and save the result."""
        _, model = self._fit()
        if source := ask_to_open(self._window, "Apply the model to", "Tables", READ_SUFFIXES):
            self._apply(model, source, Dialect())

    def _apply(self, model: Model, source: Path, overrides: Dialect) -> None:
        jobs = self._session.jobs

        def score(job: Job) -> Any:
            try:
                table = read_table_like(
                    model.dialect, model.columns, source, overrides, job.advance
                )
            except AmbiguousTable as ambiguity:
                return ambiguity
            model.require_memory_to_score(table)
            return table, *model.predict(table)

        def save(outcome: Any) -> None:
            if isinstance(outcome, AmbiguousTable):
                guess, again = best_guess(outcome, overrides), partial(self._apply, model, source)
                PreviewDialog(self._window, jobs, source, guess, str(outcome), again).open()
            elif path := self.ask("Save the scored rows", "clusters", _TABLE_KINDS, source):
                table, columns, notices = outcome
                self.write(path, lambda: write_table(path, table, columns))
                self.warned.emit(notices)

        jobs.start(Job(f"Scoring {source.name}", score), save)

    def export_figure(self) -> None:
        """Preview the panes at the present step, then save or copy them."""
        scene = self._plot_area.scene
        assert scene
        stops = 2 if scene.view.half_steps else 1  # in each iteration
        still = replace(scene, position=round(stops * scene.position) / stops)
        dialog = FigureDialog(self._window, self._session.jobs, still, self._plot_area.bounds)
        outcome, figure, scale = dialog.exec(), dialog.figure, dialog.scale.value()
        dialog.deleteLater()
        if figure and outcome == COPY:
            self._copy(lambda: figure, scale)
        elif figure and outcome == SAVE:
            self._save_figure(figure, scale)

    def _save_figure(self, figure: Figure, scale: float) -> None:
        if path := self.ask("Save figure", "figure", _FIGURE_KINDS):
            self.write(path, lambda: write_bytes(path, figure.encoded(path.suffix, scale)))

    def export_animation(self) -> None:
        """Save the run as an animated GIF."""
        scene, bounds = self._plot_area.scene, self._plot_area.bounds
        assert scene
        if path := self.ask("Export animation", "run", {".gif": "Animated GIF"}):
            job = Job("Drawing the run", lambda job: write_bytes(path, animate(scene, bounds, job)))
            self._start_writing(path, job)

    def copy_figure(self) -> None:
        """Copy both panes to the clipboard as an image."""
        scene, bounds = self._plot_area.scene, self._plot_area.bounds
        assert scene
        self._copy(lambda: Figure([picture(scene) for picture in PICTURES], bounds), 2)

    def copy_text(self, describe: Callable[[Document, Result], str]) -> None:
        """Copy the text that `describe` makes of the fit to the clipboard."""
        assert self._session.document
        try:
            QGuiApplication.clipboard().setText(describe(self._session.document, self._fit()[0]))
        except InputError as error:
            self._session.jobs.failed.emit(error)
        else:
            self.remarked.emit("Copied to the clipboard.")

    def ask(
        self, title: str, ending: str, kinds: dict[str, str], source: Path | None = None
    ) -> Path | None:
        """Ask where to save. Writing over `source`, the data's own file, needs confirmation."""
        assert self._session.document
        stem = Path(source.name if source else self._session.document.table.name).stem
        path = ask_to_save(self._window, title, f"{stem}-{ending}", kinds)
        if path and source and source.exists() and same_file(path, source):
            text = f"{path.name} is the file that this data came from."
            return path if confirm(self._window, text, "Write over it") else None
        return path

    def write(self, path: Path, work: Callable[[], None]) -> None:
        """Queue `work`, which writes `path`, and say when it is done."""
        self._start_writing(path, Job(f"Writing {path.name}", lambda _: work(), cancellable=False))

    def _start_writing(self, path: Path, job: Job) -> None:
        self._writer.start(job, lambda _: self.remarked.emit(f"Saved {path}."))

    def _copy(self, figure: Callable[[], Figure], scale: float) -> None:
        def done(image: Any) -> None:
            QGuiApplication.clipboard().setImage(image)
            self.remarked.emit("Copied the figure to the clipboard.")

        self._session.jobs.start(Job("Drawing", lambda _: figure().image(scale)), done)

    def _fit(self) -> tuple[Result, Model]:
        result = self._session.result
        assert result
        return result, named_model(result.model, self._session.styles)
