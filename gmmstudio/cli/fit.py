"""`gmmstudio fit`: fits a table without a window."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.text import as_json, as_text
from gmmstudio.cli.console import (
    ConsoleProgress,
    check_outputs,
    comparison_text,
    new_rows_text,
    noting_compilation,
    print_notices,
    table_text,
)
from gmmstudio.cli.streams import print_output
from gmmstudio.drawing import FIGURE_SUFFIXES, REPORT_SUFFIXES
from gmmstudio.drawing.qt_libraries import require_qt
from gmmstudio.errors import InputError
from gmmstudio.files.json_text import on_one_line
from gmmstudio.files.tables import WRITE_SUFFIXES, write_table
from gmmstudio.options.fit_options import split_dialect
from gmmstudio.options.option import changed_options
from gmmstudio.scripting import analyse, findings_of, write_findings
lazy from gmmstudio.analysis.summaries.model_comparison import comparison_around
lazy from gmmstudio.analysis.summaries.profile_lines import profile_uncertainty
lazy from gmmstudio.analysis.summaries.profiles import profiles_of
lazy from gmmstudio.drawing.charts.cluster_tables import estimate_table
lazy from gmmstudio.drawing.export.slide_options import (
    AnimationOptions,
    chosen_iterations,
    parse_iterations,
    parse_size,
)
lazy from gmmstudio.drawing.scene.cluster_styles import final_styles
lazy from gmmstudio.files.saved.models import write_model


def run(
    file: Path,
    output: Path | None = None,
    model_path: Path | None = None,
    figures: Sequence[tuple[str, Path]] = (),
    iterations: str | None = None,
    animation: Path | None = None,
    animation_size: str | None = None,
    animation_curve: bool = False,
    report: Path | None = None,
    tables: Path | None = None,
    outer: Sequence[tuple[dict[str, Any], int]] = (),
    apply: Path | None = None,
    kmeans: bool = True,
    json_summary: bool = False,
    force: bool = False,
    **options: Any,
) -> None:
    """Fit the file, write the outputs that have a path, and print a summary.

    `outer` has the options of each earlier fit, with the cluster that the next lies within.
    """
    if iterations is not None and "iterations" not in dict(figures):
        raise InputError("--iterations is for a strip of them; add --figure iterations=S.svg.")
    if (animation_size is not None or animation_curve) and not animation:
        flag = "--animation-curve" if animation_curve else "--animation-size"
        raise InputError(f"{flag} is for an animation; add --animation A.gif.")
    wanted = parse_iterations(iterations or "")
    size = None if animation_size is None else parse_size(animation_size)
    drawn = [(animation, (".gif",)), (report, REPORT_SUFFIXES), (tables, (".xlsx",))]
    outputs = [(output, WRITE_SUFFIXES), (model_path, ()), *drawn]
    outputs += [(path, FIGURE_SUFFIXES) for _, path in figures]
    for source in filter(None, (file, apply)):
        check_outputs(outputs, source, force)
    if exports := [*figures, *(("", path) for path, _ in drawn if path)]:
        require_qt(window=False)
    dialect, last = split_dialect(options)
    first, *inner = *(each for each, _ in outer), last
    with noting_compilation():
        result = analyse(file, monitor=ConsoleProgress(), **changed_options(dialect), **first)
        for (_, number), own in zip(outer, inner, strict=True):
            result = analyse(result, within=number, monitor=ConsoleProgress(), **own)
        result = analyse(result, apply=apply)
        chosen_iterations(wanted, result.end)  # so that a refusal comes before any output
        if model_path:  # first, as it is the least likely to run out of room
            write_model(model_path, result.model)
        if output:
            table = result.dataset.table
            result.model.require_memory_to_score(table)
            write_table(output, table, result.assignments())
        if exports:
            findings = findings_of(result, dialect, kmeans, ConsoleProgress("Preparing the export"))
            animated = AnimationOptions(size, animation_curve)
            findings = replace(findings, iterations=wanted, animation=animated)
            for chart, path in exports:
                write_findings(findings, path, chart)
        print_notices((*result.notices, *(result.new_rows.notices if result.new_rows else ())))
        print_output(_summary(result, json_summary))


def _summary(result: Result, in_json: bool) -> str:
    settings, models = result.run.settings, None
    if settings.lrt:
        testing = ConsoleProgress("Testing")
        models = comparison_around(result, [result.model.family], settings.lrt, testing)
        print_notices(models.notices)
    if in_json:
        if settings.bootstrap:
            result.uncertainty(ConsoleProgress("Resampling"))
        compared = {"comparison": models.as_json(settings.covariance)} if models else {}
        return on_one_line(as_json(result) | compared)
    parts = [as_text(result)]
    if settings.bootstrap:
        uncertainty = profile_uncertainty(result, ConsoleProgress("Resampling"))
        estimates = estimate_table(
            result, profiles_of(result), uncertainty, final_styles(result, ())
        )
        parts.append(f"From {uncertainty.resamples:,} resamples:\n{table_text(estimates)}")
    if models:
        parts.append(comparison_text(models, result))
    if result.new_rows:
        parts.append(new_rows_text(result.new_rows))
    return "\n\n".join(parts)
