"""The outputs of `gmmstudio fit` that need Qt, though no display."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from gmmstudio.analysis.document import Document
from gmmstudio.analysis.result import Result
from gmmstudio.data.table import Dialect
from gmmstudio.drawing.animation import animate
from gmmstudio.drawing.figure import Figure
from gmmstudio.drawing.pictures import PICTURES
from gmmstudio.drawing.report.page import report
from gmmstudio.drawing.stage import Stage
from gmmstudio.drawing.theme import LIGHT
from gmmstudio.files.atomic import write_bytes

# Fonts need an application, and it must outlive everything that is drawn.
_APPLICATION = QGuiApplication.instance() or QGuiApplication(["gmmstudio"])


def write_figure(path: Path, result: Result) -> None:
    stage = Stage.at_end(result, Document(result.dataset.table, result.run.settings), LIGHT)
    write_bytes(path, Figure([picture(stage) for picture in PICTURES]).encoded(path.suffix))


def write_animation(path: Path, result: Result) -> None:
    stage = Stage.at_end(result, Document(result.dataset.table, result.run.settings), LIGHT)
    write_bytes(path, animate(replace(stage, moments=list(result.run.moments()))))


def write_report(path: Path, result: Result, overrides: Dialect) -> None:
    document = Document(result.dataset.table, result.run.settings, overrides=overrides)
    write_bytes(path, report(result, document))
