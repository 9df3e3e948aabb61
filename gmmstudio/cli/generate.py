"""`gmmstudio generate`."""

from pathlib import Path
from typing import Any

from gmmstudio.cli.streams import answer
from gmmstudio.data.generators import (
    ALL_KINDS,
    USUAL_ROWS,
    Recipe,
    generate,
    require_memory_to_generate,
)
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import check_target
from gmmstudio.files.tables import WRITE_SUFFIXES, write_table
lazy from gmmstudio.files.saved.models import read_model


def run(
    source: str | None = None, output: Path | None = None, list_kinds: bool = False, **options: Any
) -> None:
    if list_kinds:
        answer("\n".join(ALL_KINDS))
        return
    if source is None or output is None:
        raise InputError(
            "Name what to generate and where, as in: gmmstudio generate blobs -o a.csv"
        )
    check_target(output, WRITE_SUFFIXES)
    recipe = Recipe(source, **options)
    if recipe.seed < 0:
        raise InputError(f"The seed cannot be {recipe.seed}; give a number from 0 up.")
    if not source.lower().endswith(".json"):
        require_memory_to_generate(recipe.n or USUAL_ROWS, 2)
        write_table(output, generate(recipe))
    elif options.keys() & {"k", "overlap"}:
        raise InputError("A model has its own clusters; leave out -k and --overlap.")
    else:
        model, n = read_model(Path(source)), options.get("n", USUAL_ROWS)
        require_memory_to_generate(n, len(model.columns))
        write_table(output, model.sample(n, recipe.seed))
