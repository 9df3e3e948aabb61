"""Sends results out: rows, models, figures, and the recipe for the fit."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QStringListModel, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.result import Result
from gmmstudio.arrays import Integers
from gmmstudio.data.table import Table
from gmmstudio.drawing.charts.shaded_tables import ShadedTable
from gmmstudio.drawing.export.animation import animate
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.export.figure import figure_of
from gmmstudio.drawing.export.findings import Findings
from gmmstudio.drawing.export.report import report
from gmmstudio.drawing.export.tables import Cells, as_html, as_sheet, as_tab_separated
from gmmstudio.drawing.scene.cluster_styles import named_model
from gmmstudio.drawing.scene.pictures import pictures_for
from gmmstudio.engine.model.results import Candidate
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import same_file, write_bytes
from gmmstudio.files.saved.models import write_model
from gmmstudio.files.tables import (
    READ_SUFFIXES,
    AmbiguousTable,
    read_table_like,
    write_sheets,
    write_table,
)
from gmmstudio.gui.dialogs.animation import AnimationDialog
from gmmstudio.gui.dialogs.figure import COPY, SAVE, FigureDialog
from gmmstudio.gui.dialogs.paths import ask_to_open, ask_to_save, confirm
from gmmstudio.gui.dialogs.preview import PreviewDialog, best_guess
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.new_table import NewTable
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.gui.workers.writer import Writer
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import counted

_TABLE_KINDS = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet", ".tsv": "Tab-separated"}
_SHEET_KINDS = {".xlsx": "Excel", ".csv": "CSV"}
_SHARP = 3.0  # times the size on screen, which is 288 dots an inch
_FIGURE_KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}


class Exporter(QObject):
    """The export and copy commands. Rows and models are always those of the finished fit."""

    remarked = Signal(object)

    def __init__(
        self, window: QWidget, session: Session, plot_area: PlotArea, new_table: NewTable
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._plot_area = window, session, plot_area
        self._new_table = new_table
        self._writer = Writer(window, session.jobs)

    def export_rows(self, rows: Integers | None = None) -> None:
        """Save the table with each row's cluster, or only the table rows with indices `rows`."""
        result, model = self._fit()
        table, gates = result.dataset.table, self._document.gates

        def write_rows(path: Path) -> None:
            model.require_memory_to_score(table)
            columns = result.assignments(model, gates)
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
        findings = self._findings(candidates)
        if path := self.ask(
            "Export report", "report", {".html": "Web page"}, self._document.table.path
        ):
            self._write_findings(path, findings, lambda own: write_bytes(path, report(own)))

    def export_tables(self) -> None:
        """Save the report's tables as a workbook."""
        findings = self._findings()

        def write(path: Path, own: Findings) -> None:
            write_sheets(path, [as_sheet(*each) for each in own.tables().items()])

        if path := self.ask(
            "Export tables", "tables", {".xlsx": "Excel"}, self._document.table.path
        ):
            self._write_findings(path, findings, partial(write, path))

    def export_table(self, title: str, table: ShadedTable) -> None:
        """Save one table."""
        ending = "-".join(re.findall(r"\w+", title.lower()))
        if path := self.ask("Export table", ending, _SHEET_KINDS, self._document.table.path):
            self.write(path, lambda: write_table(path, as_sheet(title, table)))

    def copy_methods(self) -> None:
        """Copy the report's methods paragraph."""
        findings = self._findings()
        job = Job("Describing the fit", lambda job: replace(findings, monitor=job).methods)
        self._session.jobs.start(job, self._copy_text)

    def _findings(self, candidates: Sequence[Candidate] = ()) -> Findings:
        return Findings(self._fit()[0], self._document, candidates, self._new_table.rows)

    def _write_findings(
        self, path: Path, findings: Findings, write: Callable[[Findings], None]
    ) -> None:
        job = Job(f"Writing {path.name}", lambda job: write(replace(findings, monitor=job)))
        self._start_writing(path, job)

    def apply_model(self) -> None:
        """Ask for another table, and show its rows under the fit."""
        _, model = self._fit()
        if source := ask_to_open(self._window, "Apply the model to", "Tables", READ_SUFFIXES):
            self._apply(model, source, Dialect())

    def _apply(self, model: Model, source: Path, overrides: Dialect) -> None:
        jobs = self._session.jobs

        def read(job: Job) -> Table | AmbiguousTable:
            try:
                return read_table_like(model.dialect, model.fitted, source, overrides, job.advance)
            except AmbiguousTable as ambiguity:
                return ambiguity

        def show(outcome: Table | AmbiguousTable) -> None:
            if isinstance(outcome, AmbiguousTable):
                guess, again = best_guess(outcome, overrides), partial(self._apply, model, source)
                PreviewDialog(self._window, jobs, source, guess, str(outcome), again).open()
            else:
                self._new_table.show(outcome)

        jobs.start(Job(f"Reading {source.name}", read), show)

    def export_new_rows(self) -> None:
        """Save the other table with each row's cluster."""
        new, (_, model) = self._new_table.rows, self._fit()
        assert new
        if path := self.ask("Save the scored rows", "clusters", _TABLE_KINDS, new.table.path):
            self.write(
                path, lambda: write_table(path, new.table, model.assign(new.rows, new.usable))
            )

    def export_figure(self) -> None:
        """Preview the panes at the present step, then save or copy them."""
        scene = self._plot_area.scene
        assert scene
        stops = 2 if scene.view.half_steps else 1  # in each iteration
        still = replace(scene, position=round(stops * scene.position) / stops)
        findings = self._findings() if self._session.result else None
        dialog = FigureDialog(
            self._window, self._session.jobs, still, self._plot_area.bounds, findings
        )
        outcome, figure, scale = dialog.exec(), dialog.preview.drawing, dialog.scale.value()
        dialog.deleteLater()
        if figure and outcome == COPY:
            self.copy_drawing(lambda: figure, scale)
        elif figure and outcome == SAVE:
            self.save_drawing(figure, scale)

    def save_drawing(self, figure: Drawing, scale: float = _SHARP) -> None:
        """Ask where to save a figure, and in which format."""
        if path := self.ask("Save figure", "figure", _FIGURE_KINDS):
            self.write(path, lambda: write_bytes(path, figure.encoded(path.suffix, scale)))

    def export_animation(self) -> None:
        """Ask for a size, then save the run as an animated GIF."""
        shown, bounds = self._plot_area.scene, self._plot_area.bounds
        assert shown
        dialog = AnimationDialog(self._window, self._session.jobs, shown, bounds)
        accepted, scene, options = dialog.exec(), dialog.scene, dialog.options
        dialog.deleteLater()
        if accepted and (path := self.ask("Export animation", "run", {".gif": "Animated GIF"})):

            def write(job: Job) -> None:
                write_bytes(path, animate(scene, options, bounds, job))

            self._start_writing(path, Job("Drawing the run", write))

    def copy_figure(self) -> None:
        """Copy the panes to the clipboard as an image."""
        scene, bounds = self._plot_area.scene, self._plot_area.bounds
        assert scene
        self.copy_drawing(
            lambda: figure_of([each(scene) for each in pictures_for(scene)], bounds), 2
        )

    def copy_text(self, describe: Callable[[Document, Result], str]) -> None:
        """Copy the text that `describe` makes of the fit to the clipboard."""
        try:
            self._copy_text(describe(self._document, self._fit()[0]))
        except InputError as error:
            self._session.jobs.failed.emit(error)

    def _copy_text(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.remarked.emit("Copied to the clipboard.")

    def copy_cells(self, cells: Cells) -> None:
        """Copy a table, in the forms that documents and spreadsheets paste."""
        # Made by Qt: one made in Python can crash at exit, when the clipboard deletes it.
        model = QStringListModel([""])
        contents = model.mimeData([model.index(0)])
        contents.clear()
        contents.setText(as_tab_separated(cells))
        contents.setHtml(as_html(cells))
        QGuiApplication.clipboard().setMimeData(contents)
        self.remarked.emit(
            f"Copied {counted(len(cells) - 1, 'row')}, for a document or a spreadsheet."
        )

    def ask(
        self, title: str, ending: str, kinds: dict[str, str], source: Path | None = None
    ) -> Path | None:
        """Ask where to save. Writing over `source`, the data's own file, needs confirmation."""
        stem = Path(source.name if source else self._document.table.name).stem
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

    def copy_drawing(self, figure: Callable[[], Drawing], scale: float = _SHARP) -> None:
        """Copy a figure to the clipboard as an image."""

        def done(image: Any) -> None:
            QGuiApplication.clipboard().setImage(image)
            self.remarked.emit("Copied the figure to the clipboard.")

        self._session.jobs.start(Job("Drawing", lambda _: figure().image(scale)), done)

    @property
    def _document(self) -> Document:
        assert self._session.document
        return self._session.document

    def _fit(self) -> tuple[Result, Model]:
        result = self._session.result
        assert result
        return result, named_model(result.model, self._session.styles)
