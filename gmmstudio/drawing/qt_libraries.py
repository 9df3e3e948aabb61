"""Checks that Linux has the libraries that Qt needs, since Qt aborts where one is missing."""

import ctypes
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from gmmstudio.errors import InputError

_PLUGINS = {"xcb": "libqxcb.so", "wayland": "libqwayland*.so", "offscreen": "libqoffscreen.so"}


def require_qt(window: bool) -> None:
    """Raise InputError if Qt's platform plugin cannot load. With no window, choose `offscreen`."""
    if sys.platform != "linux":
        return
    if not window:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    spec = find_spec("PySide6")
    assert spec
    assert spec.origin
    plugins = Path(spec.origin).parent / "Qt" / "plugins" / "platforms"
    for plugin in sorted(plugins.glob(_PLUGINS.get(_platform(), "none")))[:1]:
        try:
            ctypes.CDLL(str(plugin))
        except OSError as error:
            raise InputError(advice(_unresolved(plugin) or [str(error).split(":")[0]])) from error


def _platform() -> str:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return re.split("[:;]", chosen)[0]
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    if os.environ.get("DISPLAY"):
        return "xcb"
    raise InputError("There is no display to open a window on; use `gmmstudio fit` here.")


def _unresolved(plugin: Path) -> list[str]:
    listing = subprocess.run(["ldd", plugin], capture_output=True, text=True, check=False).stdout
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def advice(libraries: list[str]) -> str:
    """The error message for missing shared libraries, with the command that installs them."""
    packages = " ".join(dict.fromkeys(map(_debian_package, libraries)))
    return (
        f"Qt needs {', '.join(libraries)}, which this system lacks; on Debian or Ubuntu, run: "
        f"sudo apt install {packages}"
    )


def _debian_package(library: str) -> str:
    """Debian's naming rule: libxcb-cursor.so.0 is in libxcb-cursor0."""
    name, _, version = library.lower().partition(".so.")
    if name in ("libglib-2.0", "libgthread-2.0"):
        return "libglib2.0-0"
    return f"{name}{'-' * name[-1].isdigit()}{version}"
