"""The entry point: runs one command, and turns bad input into one sentence."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

from gmmstudio.cli.arguments import parse
from gmmstudio.errors import InputError

_BAD_INPUT, _INTERRUPTED = 2, 130


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters in a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command, arguments = parse(sys.argv[1:] if words is None else words)
        import_module(f"gmmstudio.cli.{command or 'window'}").run(**arguments)
    except InputError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return _BAD_INPUT
    except MemoryError:
        print("There is not enough memory for this; try fewer rows or columns.", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
