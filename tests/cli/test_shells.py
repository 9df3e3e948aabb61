"""Commands for PowerShell. Each expected line was run in PowerShell 7.6, in both of its modes."""

import errno
import sys

import pytest

from gmmstudio.cli.streams import print_output
from gmmstudio.errors import InputError
from gmmstudio.shell import command_line, for_powershell
from tests.shells import commands_in

LEGACY = "& {{ $PSNativeCommandArgumentPassing = 'Legacy'; gmmstudio {} }}"


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("--max-iter", "--max-iter"),
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        (r"C:\My data\é.csv", r"'C:\My data\é.csv'"),
        ("1.50,010", "'1.50,010'"),  # or it is an array of numbers
        ("--missing=-8,9", "'--missing=-8,9'"),
        ("$cost`n;@(x)", "'$cost`n;@(x)'"),
        ("it's Ann’s", "'it''s Ann’’s'"),
    ],
)
def test_a_word_is_quoted_for_powershell(word, written):
    assert for_powershell(["gmmstudio", word]) == f"gmmstudio {written}"


@pytest.mark.parametrize(
    ("word", "written"),
    [("", '""'), ('"a, b",c', '"""a, b"",c"'), ("a b\\", r'"a b\\"'), (r"a\"b", r'"a\\""b"')],
)
def test_a_word_that_versions_pass_differently_selects_one_way(word, written):
    assert for_powershell(["gmmstudio", word]) == LEGACY.format(f"'{written}'")


@pytest.mark.parametrize(("platform", "joint"), [("win32", "; if ($?) { "), ("darwin", " && ")])
def test_each_platform_gets_its_own_shell(monkeypatch, platform, joint):
    commands = [["generate", "-o", r"C:\Ann's data\a.csv"], ["fit", "--columns", "$a,b c"]]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        line = command_line(*(["gmmstudio", *words] for words in commands))
        assert commands_in(line) == commands
    assert joint in line


def test_a_closed_pipe_is_no_error_on_windows(monkeypatch):
    def fail(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("gmmstudio.cli.streams._print", fail)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        print_output("text")
        patch.setattr(sys, "platform", "linux")
        with pytest.raises(InputError, match="standard output"):
            print_output("text")
