"""Standard output and standard error, either of which may be closed or full."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from gmmstudio.errors import InputError, cause_of


def answer(text: str) -> None:
    """Print what was asked for. A reader that has left, as `head` does, wanted no more."""
    try:
        _print(text, sys.stdout)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise InputError(
            f"Cannot write to standard output ({cause_of(error)}); send it elsewhere."
        ) from error


def note(text: str) -> None:
    """Print to standard error. The work goes on even if that fails."""
    with suppress(OSError):
        _print(text, sys.stderr)


def _print(text: str, stream: TextIO | None) -> None:
    if stream is None:  # closed from the start
        return
    try:
        print(text, file=stream, flush=True)
    except OSError:
        # Python would try the same text again as it exits, and fail aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
