"""What the commands share: notes on standard error, tables as text, and checks on their outputs."""

import os
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from itertools import combinations
from pathlib import Path

from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.summaries.text import aligned
from gmmstudio.cli.streams import print_note
from gmmstudio.engine.kernels import watching_compiler
from gmmstudio.engine.model.grouping import NOISE_NAME
from gmmstudio.engine.monitor import Monitor
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import check_target, same_file
lazy from gmmstudio.analysis.summaries.model_comparison import ModelComparison
lazy from gmmstudio.drawing.charts.cluster_tables import new_rows_table
lazy from gmmstudio.drawing.charts.shaded_tables import (
    Header,
    ShadedTable,
    comparison_key,
    comparison_table,
)
lazy from gmmstudio.drawing.export.tables import cells_of

_PROGRESS_SECONDS = 2  # between reports, so that a quick fit prints none
_COMPILING = "Compiling for this machine. This happens only once, if the result can be cached."


class ConsoleProgress(Monitor):
    """Prints a slow job's progress on standard error, if that is a terminal."""

    def __init__(self, activity: str = "Searching") -> None:
        self._activity = activity
        self._next_report = time.monotonic() + _PROGRESS_SECONDS

    def advance(self, fraction: float) -> None:
        if os.isatty(2) and time.monotonic() > self._next_report:
            self._next_report = time.monotonic() + _PROGRESS_SECONDS
            print_note(f"{self._activity}: {fraction:.0%}")


def print_notices(notices: Iterable[Notice]) -> None:
    """Print each notice on standard error, with the option that it concerns."""
    for notice in notices:
        print_note(f"Note: {notice.with_option}")


def table_text(table: ShadedTable) -> str:
    """A table, aligned for a terminal."""
    return "\n".join(aligned(cells_of(table)))


def comparison_text(comparison: ModelComparison, result: Result | None = None) -> str:
    """The table of models, with its key."""
    return f"{table_text(comparison_table(comparison, result))}\n{comparison_key(comparison)}"


def new_rows_text(new: NewRows) -> str:
    """Each cluster's share of the new rows, beside its weight."""
    heads = [*map(Header, (*new.model.names, NOISE_NAME))]
    return f"{new.sentence}\n{table_text(new_rows_table(new, heads))}"


def noting_compilation() -> AbstractContextManager[None]:
    """A context that prints one note if Numba starts to compile inside it."""

    @cache
    def say_once() -> None:
        print_note(_COMPILING)

    return watching_compiler(lambda _: say_once())


def check_outputs(
    outputs: Iterable[tuple[Path | None, tuple[str, ...]]], source: Path, force: bool
) -> None:
    """Raise InputError, before any work, for an output that cannot or should not be written.

    Each output is a path, or None, with its allowed suffixes. `force` lets one replace `source`.
    """
    wanted = [(path, suffixes) for path, suffixes in outputs if path]
    for path, suffixes in wanted:
        check_target(path, suffixes)
        if same_file(path, source) and not force:
            raise InputError(f"{path} is the input file; choose another name, or give --force.")
    for (first, _), (second, _) in combinations(wanted, 2):
        if same_file(first, second):
            raise InputError(f"Two outputs would both be {second}; give each its own name.")
