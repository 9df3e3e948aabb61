"""Standard output and standard error, either of which may be closed or full."""

import errno
import os
import sys
from contextlib import suppress
from typing import TextIO

from gmmstudio.errors import InputError, cause_of


def print_output(text: str) -> None:
    """Print to standard output. A pipe that was closed early, as by `head`, is not an error."""
    try:
        _print(text, sys.stdout)
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EPIPE or (error.errno, sys.platform) == (errno.EINVAL, "win32"):
            return
        raise InputError(
            f"Cannot write to standard output ({cause_of(error)}); send it elsewhere."
        ) from error


def print_note(text: str) -> None:
    """Print to standard error, ignoring any failure to write."""
    with suppress(OSError):
        _print(text, sys.stderr)


def _print(text: str, stream: TextIO | None) -> None:
    if stream is None:  # closed from the start
        return
    try:
        print(text, file=stream, flush=True)
    except OSError:
        # Otherwise Python flushes the same text again at exit, and reports that failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
