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
    """Read a table, prepare its columns, and fit a Gaussian mixture and K-means.

    Parameters
    ----------
    source : path or Recipe
        A file, or the recipe for generated data, which is not standardised by default.
    monitor : Monitor, optional
        Receives progress, and may cancel the fit.
    **options
        Those of `gmmstudio fit`, such as `k=3`, `k="2-6"`, `columns=["a", "b"]` or `sep=";"`.

    Returns
    -------
    Result
        Has the `model` in the file's units, `criteria`, `assignments()` and `notices`.
    """
    dialect, fit_options = split_dialect(options)
    settings = settings_from(**{"standardize": not isinstance(source, Recipe), **fit_options})
    table = generate(source) if isinstance(source, Recipe) else read_table(Path(source), dialect)
    return finish(plan(prepare(table, settings.preparation), settings, monitor))
