"""Splits a command line as the platform's shell would."""

import re
import shlex
import sys

_POWERSHELL_WORD = re.compile(r"'((?:[^']|'')*)'|([^\s';]+)")


def commands_in(line):
    """The arguments of each command, without the program's name. None may hold a double quote."""
    if sys.platform != "win32":
        return [shlex.split(command)[1:] for command in line.split(" && ")]
    return [
        [bare or text.replace("''", "'") for text, bare in _POWERSHELL_WORD.findall(command)][1:]
        for command in line.removesuffix(" }").split("; if ($?) { ")
    ]
