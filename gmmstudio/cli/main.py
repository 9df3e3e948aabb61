"""The entry point: runs one command, and turns whatever ends it early into one sentence."""

import io
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from gmmstudio.cli.arguments import parse
from gmmstudio.cli.streams import note
from gmmstudio.errors import InputError

_FAULT, _BAD_INPUT = 1, 2
_SIGNALLED = 128  # plus the signal's number, as shells report it


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters in a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command, arguments = parse(sys.argv[1:] if words is None else words)
        with _unwinding_when_terminated() if command else nullcontext():
            import_module(f"gmmstudio.cli.{command or 'window'}").run(**arguments)
    except InputError as error:
        note(" ".join(str(error).splitlines()))
        return _BAD_INPUT
    except MemoryError:
        note("There is not enough memory for this; try fewer rows or columns.")
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    except Exception:
        note(traceback.format_exc().rstrip())
        note("Something went wrong that should not have; the details are above.")
        return _FAULT
    return 0


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """So that `kill` and `timeout` leave no draft of an output behind."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNALLED + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
