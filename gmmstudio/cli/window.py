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
    if options and file is None:
        raise InputError("Those options need a file to apply to; name one, or leave them out.")
    overrides, fit_options = split_dialect(options)
    settings = settings_from(**fit_options)
    require_qt(window=True)
    _import_qt()
    application.run(Path(file) if file else None, overrides, settings)


def _import_qt() -> None:
    """PySide hooks every later import to read its source, for a feature that we do not use."""
    plain = builtins.__import__
    import_module("PySide6.QtCore")
    builtins.__import__ = plain
