"""`gmmstudio compare`: the table of models that a paper reports."""

import json
from pathlib import Path
from typing import Any

lazy import polars as pl

from gmmstudio.cli.console import (
    ConsoleProgress,
    check_outputs,
    comparison_text,
    noting_compilation,
    print_notices,
)
from gmmstudio.cli.streams import print_output
from gmmstudio.data.table import Table
from gmmstudio.files.tables import WRITE_SUFFIXES, write_table
from gmmstudio.scripting import compare


def run(
    file: Path,
    output: Path | None = None,
    json_summary: bool = False,
    force: bool = False,
    **options: Any,
) -> None:
    """Search every model, write the table if it has a path, and print it."""
    check_outputs([(output, WRITE_SUFFIXES)], file, force)
    with noting_compilation():
        comparison = compare(file, monitor=ConsoleProgress(), **options)
    models = comparison.as_json(options.get("covariance", ""))
    if output:
        write_table(
            output, Table.of_cells("Models", pl.DataFrame(models, infer_schema_length=None))
        )
    print_notices(comparison.notices)
    print_output(json.dumps(models) if json_summary else comparison_text(comparison))
