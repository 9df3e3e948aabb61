"""`gmmstudio fit`: fits a table without a window."""

import json
from pathlib import Path
from typing import Any

from gmmstudio.analysis.summaries.text import as_json, as_text
from gmmstudio.cli.console import ConsoleProgress, check_outputs, noting_compilation, print_notices
from gmmstudio.cli.streams import print_output
from gmmstudio.drawing import FIGURE_SUFFIXES
from gmmstudio.drawing.qt_libraries import require_qt
from gmmstudio.files.saved.models import write_model
from gmmstudio.files.tables import WRITE_SUFFIXES, write_table
from gmmstudio.options.fit_options import split_dialect
from gmmstudio.scripting import analyse
lazy from gmmstudio.cli import drawn


def run(
    file: Path,
    output: Path | None = None,
    model_path: Path | None = None,
    figure: Path | None = None,
    animation: Path | None = None,
    report: Path | None = None,
    json_summary: bool = False,
    force: bool = False,
    **options: Any,
) -> None:
    """Fit the file, write the outputs that have a path, and print a summary."""
    outputs = [
        (output, WRITE_SUFFIXES),
        (model_path, ()),
        (figure, FIGURE_SUFFIXES),
        (animation, (".gif",)),
        (report, (".html", ".htm")),
    ]
    check_outputs(outputs, file, force)
    if report or figure or animation:
        require_qt(window=False)
    with noting_compilation():
        result = analyse(file, monitor=ConsoleProgress(), **options)
        if model_path:  # first, as it is the least likely to run out of room
            write_model(model_path, result.model)
        if output:
            table = result.dataset.table
            result.model.require_memory_to_score(table)
            write_table(output, table, result.assignments())
        if figure or animation or report:
            drawn.write(result, split_dialect(options)[0], figure, animation, report)
        print_notices(result.notices)
        print_output(json.dumps(as_json(result)) if json_summary else as_text(result))
