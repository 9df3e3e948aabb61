"""The entry point: runs one command, and turns its exceptions into messages and exit statuses."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path

from gmmstudio.cli.arguments import parse
from gmmstudio.cli.streams import print_note
from gmmstudio.errors import InputError

_INTERNAL_ERROR, _BAD_INPUT = 1, 2  # exit statuses; argparse also uses 2 for bad input
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # imports make about so many, and none is garbage
_SIGNALLED = 128  # plus the signal's number, as shells report it


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, or else in `sys.argv`, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters in a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command, arguments = parse(sys.argv[1:] if argv is None else argv)
        with _exit_on_sigterm() if command else nullcontext():
            import_module(f"gmmstudio.cli.{command or 'window'}").run(**arguments)
    except InputError as error:
        print_note(" ".join(str(error).splitlines()))
        return _BAD_INPUT
    except MemoryError:
        print_note("There is not enough memory for this; try fewer rows or columns.")
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    except Exception:
        print_note(traceback.format_exc().rstrip())
        print_note("Something went wrong that should not have; the details are above.")
        return _INTERNAL_ERROR
    return 0


def program() -> int:
    """`main` in a process of its own, which is set up to start and end quickly."""
    # BLAS's threads would fight ours for the cores. It reads these when NumPy is first imported.
    for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python would collect the libraries' objects one by one
    return main()


def program_without_console() -> int:
    """The launcher's entry point. On Windows it has no streams, which libraries may not expect."""
    with (
        Path(os.devnull).open("w", encoding="utf-8", errors="backslashreplace") as nowhere,
        redirect_stdout(sys.stdout or nowhere),
        redirect_stderr(sys.stderr or nowhere),
    ):
        return program()


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into SystemExit, so that `kill` and `timeout` leave no temporary file."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNALLED + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
