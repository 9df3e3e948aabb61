"""Whole analyses in one call, as the window and the command line do them."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from gmmstudio.analysis.fit.gates import inside
from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.result import Result, finish
from gmmstudio.analysis.fit.run import plan
from gmmstudio.analysis.prepare.dataset import prepare
from gmmstudio.data.generators import Recipe, generate
from gmmstudio.data.table import Table
from gmmstudio.drawing import FIGURE_SUFFIXES, REPORT_SUFFIXES
from gmmstudio.drawing.qt_libraries import require_qt
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import check_target, write_bytes
from gmmstudio.files.tables import read_frame, read_table, read_table_like, write_sheets
from gmmstudio.options.fit_options import Settings, settings_from, split_dialect
from gmmstudio.options.table_options import Dialect
from gmmstudio.options.view import SecondPane
from gmmstudio.words import counted
lazy from gmmstudio.analysis.document.drilling import document_of
lazy from gmmstudio.analysis.summaries.model_comparison import ModelComparison, compare_named
lazy from gmmstudio.drawing.export import headless
lazy from gmmstudio.drawing.export.tables import as_sheet

__all__ = ["Recipe", "analyse", "compare", "export"]

type Source = str | PathLike[str] | Recipe | Any  # or a frame, or an array


def analyse(
    source: Source | Result,
    *,
    within: int | None = None,
    apply: Source | None = None,
    monitor: Monitor = SILENT,
    **options: Any,
) -> Result:
    """Read a table, prepare its columns, and fit a mixture and K-means.

    Parameters
    ----------
    source : path, frame, array, Recipe or Result
        A file; a pandas or polars frame; an array (N, d); the recipe for generated data, which is
        not standardised by default; or an earlier result, to go on `within` one of its clusters.
    within : int, optional
        Go on to fit only the rows of this cluster, counting from 1. The options are those of the
        first fit, or of the second if `source` is a result.
    apply : path, frame or array, optional
        Another table to apply the model to, which gives the result its `new_rows`.
    monitor : Monitor, optional
        Receives progress, and may cancel the fit.
    **options
        Those of `gmmstudio fit`, such as `k=3`, `k="2-6"`, `columns=["a", "b"]` or `sep=";"`.

    Returns
    -------
    Result
        Has the `model` in the file's units, `criteria`, `assignments()`, `uncertainty()` and
        `notices`.
    """
    if isinstance(source, Result):
        result = source
        if options and within is None:
            raise InputError("A result is fitted already; name a cluster to fit with within=N.")
    else:
        result, options = _fitted(*_table_and_settings(source, options), monitor), {}
    if within is not None:
        result = _within(result, within, options, monitor)
    if apply is None:
        return result
    model = result.model
    if isinstance(apply, str | PathLike):
        table = read_table_like(model.dialect, model.fitted, Path(apply), Dialect())
    else:
        table = _table_of(apply, Dialect())
    return replace(result, new_rows=NewRows.of(model, table))


def compare(source: Source, *, monitor: Monitor = SILENT, **options: Any) -> ModelComparison:
    """Search every model of a range in full, as `gmmstudio compare` does.

    Parameters
    ----------
    source : path, frame, array or Recipe
    monitor : Monitor, optional
    **options
        Those of `analyse`. `covariance` may list several families, or be "lpa" for tidyLPA's four.
        `lrt=999` adds the bootstrap likelihood-ratio test.

    Returns
    -------
    ModelComparison
        Has the `models`, and `as_json()` for a data frame.
    """
    if isinstance(families := options.get("covariance"), list | tuple):
        options["covariance"] = ",".join(families)
    return compare_named(*_table_and_settings(source, options), monitor)


def export(
    result: Result,
    path: str | PathLike[str],
    chart: str = "panes",
    *,
    kmeans: bool = True,
    monitor: Monitor = SILENT,
) -> None:
    """Write the report (.html), its tables (.xlsx), the run (.gif) or a chart, by the suffix.

    Parameters
    ----------
    result : Result
    path : path
    chart : str
        For .png, .svg or .pdf: one of the names that `gmmstudio fit --figure` takes.
    kmeans : bool
        Whether to show K-means beside the mixture.
    monitor : Monitor, optional
    """
    write_findings(findings_of(result, Dialect(), kmeans, monitor), Path(path), chart)


def findings_of(
    result: Result, overrides: Dialect, kmeans: bool, monitor: Monitor
) -> headless.Findings:
    """What can be exported of a result. `overrides` holds the reading options that were given."""
    require_qt(window=False)
    document = document_of(result, overrides)
    document = document if kmeans else document.with_view(second_pane=SecondPane.NONE)
    return headless.Findings(result, document, (), result.new_rows, monitor)


def write_findings(findings: headless.Findings, path: Path, chart: str = "panes") -> None:
    """Write what the path's suffix names."""
    check_target(path, (*REPORT_SUFFIXES, ".xlsx", ".gif", *FIGURE_SUFFIXES))
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_sheets(path, [as_sheet(*each) for each in findings.tables().items()])
    elif suffix in REPORT_SUFFIXES:
        write_bytes(path, headless.report(findings))
    elif suffix == ".gif":
        write_bytes(path, headless.animation(findings))
    else:
        write_bytes(path, findings.figure(chart).encoded(suffix))


def _table_of(source: Source, dialect: Dialect) -> Table:
    if isinstance(source, Recipe):
        return generate(source)
    if isinstance(source, str | PathLike):
        return read_table(Path(source), dialect)
    return read_frame(source, dialect)


def _table_and_settings(source: Source, options: dict[str, Any]) -> tuple[Table, Settings]:
    dialect, fit_options = split_dialect(options)
    settings = settings_from(**{"standardize": not isinstance(source, Recipe), **fit_options})
    return _table_of(source, dialect), settings


def _fitted(table: Table, settings: Settings, monitor: Monitor) -> Result:
    return finish(plan(prepare(table, settings.preparation), settings, monitor))


def _within(outer: Result, number: int, options: dict[str, Any], monitor: Monitor) -> Result:
    names = outer.model.names
    if not 1 <= number <= len(names):
        found = counted(len(names), "cluster")
        raise InputError(f"There is no cluster {number} to fit within; the fit has {found}.")
    gates, rows = outer.with_gate(outer.scores.labels == number - 1, outer.gates, names)
    settings = settings_from(inside(outer.run.settings, rows), **options)
    inner = _fitted(outer.dataset.table, settings, monitor)
    return replace(inner, gates=gates, outer_settings=(*outer.outer_settings, outer.run.settings))
