"""What the commands share: notes on standard error, and checks on their outputs."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from gmmstudio.analysis.notices import Notice
from gmmstudio.engine.kernels.compilation import watching_compiler
from gmmstudio.engine.monitor import Monitor
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import check_target, same_file

_PATIENCE_SECONDS = 2


class Progress(Monitor):
    """Says on standard error how far a search has got, once it is slow enough to wonder."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE_SECONDS

    def advance(self, fraction: float) -> None:
        if sys.stderr.isatty() and time.monotonic() > self._due:
            self._due = time.monotonic() + _PATIENCE_SECONDS
            print(f"Searching: {fraction:.0%}", file=sys.stderr)


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        cure = f" To change that, give {notice.cure.option}." if notice.cure else ""
        print(f"Note: {notice.text}{cure}", file=sys.stderr)


@contextmanager
def noting_compilation() -> Iterator[None]:
    @cache
    def say_once() -> None:
        print("Compiling for this machine. This happens only once.", file=sys.stderr)

    with watching_compiler(lambda _: say_once()):
        yield


def check_output(path: Path | None, suffixes: Iterable[str], source: Path, force: bool) -> None:
    """Refuse before the work is done, not after."""
    if path is None:
        return
    check_target(path, tuple(suffixes))
    if same_file(path, source) and not force:
        raise InputError(f"{path} is the input file; choose another name, or give --force.")
