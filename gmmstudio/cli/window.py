"""`gmmstudio`, with no command: the window."""

import builtins
from importlib import import_module
from pathlib import Path
from typing import Any

from gmmstudio.drawing.qt_libraries import require_qt
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import settings_from, split_dialect
lazy from gmmstudio.gui import application


def run(file: str | None = None, **options: Any) -> None:
    """Open the window and run until it closes. A file, if given, is opened with these options."""
    if options and file is None:
        raise InputError("Those options need a file to apply to; name one, or leave them out.")
    overrides, fit_options = split_dialect(options)
    settings = settings_from(**fit_options)
    require_qt(window=True)
    _import_qt()
    application.run(Path(file) if file else None, overrides, settings)


def _import_qt() -> None:
    """Import Qt, and undo PySide's import hook, which reads the source of every later import."""
    original_import = builtins.__import__
    import_module("PySide6.QtCore")
    builtins.__import__ = original_import
