"""The outputs of `gmmstudio fit` that need Qt, though no display."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from gmmstudio.analysis.document import Document
from gmmstudio.analysis.result import Result
from gmmstudio.drawing.animation import animate
from gmmstudio.drawing.figure import Figure
from gmmstudio.drawing.pictures import PICTURES
from gmmstudio.drawing.report.page import report
from gmmstudio.drawing.stage import Stage
from gmmstudio.drawing.theme import LIGHT
from gmmstudio.files.atomic import write_bytes
from gmmstudio.options.table_options import Dialect

# Fonts need an application, and it must outlive everything that is drawn.
_APPLICATION = QGuiApplication.instance() or QGuiApplication(["gmmstudio"])


def write(
    result: Result,
    overrides: Dialect,
    figure: Path | None,
    animation: Path | None,
    page: Path | None,
) -> None:
    document = Document(result.dataset.table, result.run.settings, overrides=overrides)
    stage = Stage.at_end(result, document, LIGHT)
    if figure:
        write_bytes(figure, Figure([picture(stage) for picture in PICTURES]).encoded(figure.suffix))
    if animation:
        write_bytes(animation, animate(replace(stage, moments=list(result.run.moments()))))
    if page:
        write_bytes(page, report(result, document))
