"""Exports that need Qt, though no window."""

from PySide6.QtGui import QGuiApplication

from gmmstudio.drawing.export.animation import animate
from gmmstudio.drawing.export.findings import Findings as Findings
from gmmstudio.drawing.export.report import report as report

# Fonts need an application, and it must outlive everything that is drawn.
_APPLICATION = QGuiApplication.instance() or QGuiApplication(["gmmstudio"])


def animation(findings: Findings) -> bytes:
    """The whole run, as a GIF."""
    return animate(findings.whole_run, findings.animation)
