"""Writes commands for the platform's shell: PowerShell on Windows, and a POSIX shell elsewhere."""

import re
import shlex
import sys
from collections.abc import Sequence
from itertools import chain

_BARE = re.compile(r"--?[a-z][a-z-]*|\w[\w.:=/\\+-]*", re.ASCII)
_SINGLE_QUOTE = re.compile("['‘’‚‛]")  # PowerShell reads the typographic ones as quotes too
# PowerShell 5.1 drops or splits these on their way to a program, and 7.3 and later do not.
_VERSION_DEPENDENT = re.compile(r'\A\Z|"|\s.*\\\Z', re.DOTALL)


def command_line(*commands: Sequence[str]) -> str:
    """One line that runs each command if the one before succeeded."""
    return (for_powershell if sys.platform == "win32" else for_posix)(*commands)


def for_posix(*commands: Sequence[str]) -> str:
    """The line for sh, bash or zsh."""
    return " && ".join(map(shlex.join, commands))


def for_powershell(*commands: Sequence[str]) -> str:
    """The line for PowerShell 5.1 or 7. The first has no `&&`."""
    first, *rest = (" ".join(map(_powershell_word, words)) for words in commands)
    line = first + "".join(f"; if ($?) {{ {each} }}" for each in rest)
    if any(map(_VERSION_DEPENDENT.search, chain(*commands))):
        return f"& {{ $PSNativeCommandArgumentPassing = 'Legacy'; {line} }}"
    return line


def _powershell_word(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if _VERSION_DEPENDENT.search(word):
        # Quoted for the C runtime. With "" for a quote, PowerShell adds no quotes of its own.
        escaped = re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word).replace('"', '""')
        word = f'"{escaped}"'
    return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
