"""The launcher on Linux: a desktop entry and MIME types, as freedesktop.org specifies them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from gmmstudio.errors import InputError
from gmmstudio.launcher.identity import FILE_TYPES, ICON, NAME, SUMMARY
from gmmstudio.launcher.placing import place

_ENTRY = "applications/gmmstudio.desktop"
_TYPES = "mime/packages/gmmstudio.xml"
_ICON = "icons/hicolor/scalable/apps/gmmstudio.svg"
_INDEXERS = {"update-mime-database": "mime", "update-desktop-database": "applications"}


def add(program: Path) -> Path:
    """Add a launcher that runs `program`, and return its path."""
    home, entry = _data_home(), _desktop_entry(program)
    place(home / _ICON, ICON.read_bytes())
    place(home / _TYPES, _mime_types().encode())
    place(home / _ENTRY, entry.encode())
    _update_indexes()
    return home / _ENTRY


def remove() -> None:
    """Remove all that `add` made."""
    for name in _ENTRY, _TYPES, _ICON:
        (_data_home() / name).unlink(missing_ok=True)
    _update_indexes()


def entry_name() -> str:
    """The name of the desktop entry, or nothing if it has not been added."""
    entry = _data_home() / _ENTRY
    return entry.stem if entry.exists() else ""


def _data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def _desktop_entry(program: Path) -> str:
    return f"""\
[Desktop Entry]
Type=Application
Name={NAME}
Comment={SUMMARY}
Exec={_quoted(program)} %f
Icon=gmmstudio
Terminal=false
Categories=Science;DataVisualization;
Keywords=cluster;mixture;EM;K-means;
MimeType={"".join(f"{kind.mime_type};" for kind in FILE_TYPES)}
StartupWMClass=gmmstudio
"""


def _quoted(program: Path) -> str:
    """A path as the program of an Exec key."""
    text = str(program)
    # The specification forbids "=" here, and GLib finds no program whose path has a "%".
    if re.search("[=%]", text) or not text.isprintable():
        raise InputError(f"A menu cannot run {text!r}; install in a folder with a plainer name.")
    if re.fullmatch(r"[\w/.+-]+", text):  # xdg-open does not understand quotes
        return text
    # Backslashes are read twice: as escapes of the key's value, then as those of the argument.
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", text).replace("\\", "\\\\") + '"'


def _mime_types() -> str:
    types = "".join(
        f"""\
  <mime-type type="{kind.mime_type}">
    <comment>{kind.description}</comment>
    <icon name="gmmstudio"/>
    <glob pattern="*{kind.suffix}"/>
  </mime-type>
"""
        for kind in FILE_TYPES
    )
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
{types}</mime-info>
"""


def _update_indexes() -> None:
    """A desktop that lacks one of these tools does not read its index either."""
    for tool, name in _INDEXERS.items():
        if shutil.which(tool) and (folder := _data_home() / name).is_dir():
            subprocess.run([tool, folder], capture_output=True, check=False)
