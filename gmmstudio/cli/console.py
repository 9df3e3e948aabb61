"""What the commands share: notes on standard error, and checks on their outputs."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import combinations
from pathlib import Path

from gmmstudio.analysis.notices import Notice
from gmmstudio.cli.streams import note
from gmmstudio.engine.kernels import watching_compiler
from gmmstudio.engine.monitor import Monitor
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import check_target, same_file

_PATIENCE_SECONDS = 2


class ConsoleProgress(Monitor):
    """Says on standard error how far a search has got, once it is slow enough to wonder."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE_SECONDS

    def advance(self, fraction: float) -> None:
        if os.isatty(2) and time.monotonic() > self._due:
            self._due = time.monotonic() + _PATIENCE_SECONDS
            note(f"Searching: {fraction:.0%}")


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        note(f"Note: {notice.with_option}")


@contextmanager
def noting_compilation() -> Iterator[None]:
    @cache
    def say_once() -> None:
        note("Compiling for this machine. This happens only once, if the result can be cached.")

    with watching_compiler(lambda _: say_once()):
        yield


def check_outputs(
    outputs: Iterable[tuple[Path | None, tuple[str, ...]]], source: Path, force: bool
) -> None:
    """Refuse before the work is done, not after. Each output comes with the suffixes it allows."""
    wanted = [(path, suffixes) for path, suffixes in outputs if path]
    for path, suffixes in wanted:
        check_target(path, suffixes)
        if same_file(path, source) and not force:
            raise InputError(f"{path} is the input file; choose another name, or give --force.")
    for (first, _), (second, _) in combinations(wanted, 2):
        if same_file(first, second):
            raise InputError(f"Two outputs would both be {second}; give each its own name.")
