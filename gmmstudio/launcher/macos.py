"""The launcher on macOS: an app in the user's Applications folder that runs the installed one."""

import platform
import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from gmmstudio.errors import InputError
from gmmstudio.launcher.icons import icon_as
from gmmstudio.launcher.identity import APP_ID, FILE_TYPES, NAME
from gmmstudio.launcher.placing import place
from gmmstudio.version import __version__

ICON_NAME = "gmmstudio.icns"
_SCRIPT = "Contents/MacOS/launcher"
_LSREGISTER = Path(
    "/System/Library/Frameworks/CoreServices.framework"
    "/Frameworks/LaunchServices.framework/Support/lsregister"
)


def add(program: Path) -> Path:
    """Add a launcher that runs `program`, and return its path."""
    app = _own_app()
    # With exec, the window keeps the process to which Finder sends its files.
    place(app / _SCRIPT, f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'.encode())
    (app / _SCRIPT).chmod(0o755)
    place(app / "Contents" / "Resources" / ICON_NAME, icon_as("icns"))
    of_script = {
        "CFBundleExecutable": Path(_SCRIPT).name,
        "LSArchitecturePriority": [platform.machine()],  # or a script is run under Rosetta
    }
    place(app / "Contents" / "Info.plist", plistlib.dumps(app_properties() | of_script))
    _tell_launch_services("-f", app)
    return app


def remove() -> None:
    """Remove all that `add` made."""
    if (app := _own_app()).exists():
        _tell_launch_services("-u", app)
        shutil.rmtree(app)


def app_properties() -> dict[str, Any]:
    """The part of Info.plist that the launcher and the bundle share."""
    return {
        "CFBundleName": NAME,
        "CFBundleIdentifier": APP_ID,
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": __version__,
        "CFBundleIconFile": ICON_NAME,
        "NSHighResolutionCapable": True,
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": kind.description,
                "CFBundleTypeRole": "Editor",
                "CFBundleTypeIconFile": ICON_NAME,
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [kind.identifier],
            }
            for kind in FILE_TYPES
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": kind.identifier,
                "UTTypeDescription": kind.description,
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [kind.suffix[1:]]},
            }
            for kind in FILE_TYPES
        ],
    }


def _own_app() -> Path:
    """The launcher's path. The bundle has the same name, and must not be replaced or removed."""
    if getattr(sys, "frozen", False):
        raise InputError(f"{NAME}.app needs no launcher; drag it into or out of Applications.")
    app = Path.home() / "Applications" / f"{NAME}.app"
    if (app / "Contents" / "Info.plist").exists() and not (app / _SCRIPT).exists():
        raise InputError(f"{app} was not made by this command; move it away first.")
    return app


def _tell_launch_services(flag: str, app: Path) -> None:
    """Without this tool, the file types take effect when Finder first shows the app."""
    if _LSREGISTER.exists():
        subprocess.run([_LSREGISTER, flag, app], capture_output=True, check=False)
