"""`gmmstudio predict`."""

from pathlib import Path
from typing import Any

from gmmstudio.analysis.options import split_dialect
from gmmstudio.cli.console import check_outputs, noting_compilation, print_notices
from gmmstudio.files.footprints import require_memory_to_score
from gmmstudio.files.models import read_model
from gmmstudio.files.tables import WRITE_SUFFIXES, read_table, write_table


def run(model_path: Path, file: Path, output: Path, force: bool = False, **options: Any) -> None:
    check_outputs([(output, WRITE_SUFFIXES)], file, force)
    model = read_model(model_path)
    table = read_table(file, split_dialect(options)[0])
    require_memory_to_score(table, model)
    with noting_compilation():
        columns, notices = model.predict(table)
    write_table(output, table, columns)
    print_notices(notices)
