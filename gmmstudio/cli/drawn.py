"""The outputs of `gmmstudio fit` that need Qt, though no display."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.drawing.export.animation import animate
from gmmstudio.drawing.export.figure import Figure
from gmmstudio.drawing.export.report import report
from gmmstudio.drawing.scene.pictures import PICTURES
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import LIGHT
from gmmstudio.files.atomic import write_bytes
from gmmstudio.options.table_options import Dialect

# Fonts need an application, and it must outlive everything that is drawn.
_APPLICATION = QGuiApplication.instance() or QGuiApplication(["gmmstudio"])


def write(
    result: Result, dialect: Dialect, figure: Path | None, animation: Path | None, page: Path | None
) -> None:
    """Write each output that has a path. `dialect` holds the reading options that were given."""
    document = Document(result.dataset.table, result.run.settings, overrides=dialect)
    scene = Scene.at_end(result, document, LIGHT)
    if figure:
        write_bytes(figure, Figure([picture(scene) for picture in PICTURES]).encoded(figure.suffix))
    if animation:
        write_bytes(animation, animate(replace(scene, timeline=list(result.run.timeline()))))
    if page:
        write_bytes(page, report(result, document))
