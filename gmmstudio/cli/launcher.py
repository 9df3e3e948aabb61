"""`gmmstudio launcher`: adds the app to the system's menu, or removes it."""

import sys
import sysconfig
from pathlib import Path

from gmmstudio.cli.streams import print_output
from gmmstudio.errors import InputError, cause_of
from gmmstudio.launcher import linux, macos, windows
from gmmstudio.launcher.identity import NAME, WINDOW_PROGRAM


def run(action: str) -> None:
    """Add or remove the current user's launcher, as `action` says."""
    system = {"win32": windows, "darwin": macos}.get(sys.platform, linux)
    try:
        if action == "add":
            print_output(f"Added {NAME} to the menu: {system.add(_window_program())}")
        else:
            system.remove()
            print_output(f"{NAME} is no longer in the menu.")
    except OSError as error:
        place = error.filename or "the registry"
        raise InputError(
            f"Cannot change {place} ({cause_of(error)}); check that you may write there."
        ) from error


def _window_program() -> Path:
    """The program with no console that belongs to this install, whatever is on the PATH."""
    if getattr(sys, "frozen", False):
        folders = [Path(sys.executable).parent]
    else:
        schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
        folders = [Path(sysconfig.get_path("scripts", scheme)) for scheme in schemes]
    name = WINDOW_PROGRAM + ".exe" * (sys.platform == "win32")
    for folder in folders:
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"There is no {name} in {folders[0]}; install {NAME} again.")
