"""`gmmstudio generate`: makes a table of synthetic data."""

from pathlib import Path
from typing import Any

from gmmstudio.cli.streams import print_output
from gmmstudio.data import generators
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import check_target
from gmmstudio.files.tables import WRITE_SUFFIXES, write_table
lazy from gmmstudio.files.saved.models import read_model


def run(
    source: str | None = None, output: Path | None = None, list_kinds: bool = False, **options: Any
) -> None:
    """Write rows of a named kind of data, or rows sampled from the model in a .json file."""
    if list_kinds:
        print_output("\n".join(generators.ALL_KINDS))
        return
    if source is None or output is None:
        raise InputError(
            "Name what to generate and where, as in: gmmstudio generate blobs -o a.csv"
        )
    check_target(output, WRITE_SUFFIXES)
    recipe = generators.Recipe(source, **options)
    if recipe.seed < 0:
        raise InputError(f"The seed cannot be {recipe.seed}; give a number from 0 up.")
    if not source.lower().endswith(".json"):
        generators.require_memory_to_generate(recipe.n or generators.USUAL_ROWS, 2)
        write_table(output, generators.generate(recipe))
    elif options.keys() & {"k", "overlap"}:
        raise InputError("A model has its own clusters; leave out -k and --overlap.")
    else:
        model, n = read_model(Path(source)), options.get("n", generators.USUAL_ROWS)
        generators.require_memory_to_generate(n, len(model.columns))
        write_table(output, model.sample(n, recipe.seed))
