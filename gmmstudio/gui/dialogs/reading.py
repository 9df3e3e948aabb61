"""Asks how a file is to be read."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gmmstudio.files.tables import AmbiguousTable
from gmmstudio.gui.dialogs.preview import PreviewDialog
from gmmstudio.gui.jobs import Jobs
from gmmstudio.options.table_options import Dialect


def best_guess(doubt: AmbiguousTable, overrides: Dialect) -> Dialect:
    """What the user has said, and the likelier answer to what is in doubt."""
    return replace(overrides, **{doubt.field: getattr(doubt.guess, doubt.field)})


def ask_how_to_read(
    parent: QWidget,
    jobs: Jobs,
    path: Path,
    overrides: Dialect,
    doubt: str,
    then: Callable[[Dialect], None],
) -> None:
    """Returns at once. `then` is called only if the user accepts."""
    dialog = PreviewDialog(parent, jobs, path, overrides, doubt)
    dialog.accepted.connect(lambda: then(dialog.overrides))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
