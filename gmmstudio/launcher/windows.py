"""The launcher on Windows: a shortcut in the Start menu, and file types in the user's registry."""

import os
from pathlib import Path

from gmmstudio.launcher.icons import icon_as
from gmmstudio.launcher.identity import APP_ID, FILE_TYPES, NAME, SUMMARY
from gmmstudio.launcher.placing import place
lazy from gmmstudio.launcher import windows_shell


def add(program: Path) -> Path:
    """Add a launcher that runs `program`, and return its path."""
    icon, shortcut = _icon(), _shortcut()
    place(icon, icon_as("ico"))
    place(shortcut, windows_shell.shortcut_to(program, icon, SUMMARY, APP_ID))
    for kind in FILE_TYPES:
        windows_shell.set_class(kind.identifier, kind.description)
        windows_shell.set_class(rf"{kind.identifier}\DefaultIcon", str(icon))
        windows_shell.set_class(rf"{kind.identifier}\shell\open\command", f'"{program}" "%1"')
        windows_shell.set_class(kind.suffix, kind.identifier)
    windows_shell.announce_classes()
    return shortcut


def remove() -> None:
    """Remove all that `add` made."""
    _shortcut().unlink(missing_ok=True)
    _icon().unlink(missing_ok=True)
    for kind in FILE_TYPES:
        windows_shell.delete_class(kind.identifier)
        if windows_shell.get_class(kind.suffix) == kind.identifier:  # or another app has taken it
            windows_shell.delete_class(kind.suffix)
    windows_shell.announce_classes()


def _shortcut() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs", f"{NAME}.lnk")


def _icon() -> Path:
    return Path(os.environ["LOCALAPPDATA"], "gmmstudio", "gmmstudio.ico")
