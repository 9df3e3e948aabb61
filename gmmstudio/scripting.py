"""The whole analysis of a file in one call, as the window and the command line do it."""

from os import PathLike
from pathlib import Path
from typing import Any

from gmmstudio.analysis.fit.result import Result, finish
from gmmstudio.analysis.fit.run import plan
from gmmstudio.analysis.prepare.dataset import prepare
from gmmstudio.data.generators import Recipe, generate
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.files.tables import read_table
from gmmstudio.options.fit_options import settings_from, split_dialect

__all__ = ["Recipe", "analyse"]


def analyse(
    source: str | PathLike[str] | Recipe, *, monitor: Monitor = SILENT, **options: Any
) -> Result:
    """Fit a file, or generated data. The options are those of `gmmstudio fit`."""
    dialect, fit_options = split_dialect(options)
    settings = settings_from(**{"standardize": not isinstance(source, Recipe), **fit_options})
    table = generate(source) if isinstance(source, Recipe) else read_table(Path(source), dialect)
    return finish(plan(prepare(table, settings.data), settings, monitor))
