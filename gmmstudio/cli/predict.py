"""`gmmstudio predict`: applies a saved model to a table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.cli.console import check_outputs, new_rows_text, noting_compilation, print_notices
from gmmstudio.cli.streams import print_output
from gmmstudio.drawing.scene.cluster_styles import final_styles, named_model
from gmmstudio.files.saved.models import read_model
from gmmstudio.files.tables import WRITE_SUFFIXES, read_table_like, write_table
from gmmstudio.options.fit_options import split_dialect
from gmmstudio.options.parsing import parse_codes
lazy from gmmstudio.files.saved.workspaces import read_workspace


def run(
    model_path: Path,
    file: Path,
    output: Path,
    force: bool = False,
    missing: Sequence[str] = (),
    **options: Any,
) -> None:
    """Write the rows of `file` to `output`, each with its cluster under the saved model."""
    check_outputs([(output, WRITE_SUFFIXES)], file, force)
    with noting_compilation():
        model = _model_in(model_path)
        table = read_table_like(model.dialect, model.fitted, file, split_dialect(options)[0])
        new = NewRows.of(model, table, parse_codes(missing))
    write_table(output, table, new.assignments)
    print_notices(new.notices)
    print_output(new_rows_text(new))


def _model_in(path: Path) -> Model:
    """The model in a model file, or a workspace's with the names given to its clusters."""
    if not (path.is_file() and (is_zipfile(path) or path.suffix == ".gmmstudio")):
        return read_model(path)
    workspace = read_workspace(path)
    result = workspace.result()
    styles = final_styles(result, workspace.document.tagged)
    return named_model(result.model, styles)
