"""What cx_Freeze is told: two programs in one folder, or in one app on macOS."""

import sys
from pathlib import Path

from cx_Freeze import Executable, hooks, setup
from libraries import other_modules, system_libraries
from notices import gather_licences

from gmmstudio.engine import kernels
from gmmstudio.launcher.icons import icon_as
from gmmstudio.launcher.identity import NAME, WINDOW_PROGRAM
from gmmstudio.launcher.macos import ICON_NAME, app_properties
from gmmstudio.resources import ASSETS, SAMPLE_DATA
from gmmstudio.version import __version__

_ENTRY = Path(__file__).with_name("entry.py")
# These import some of their modules by name or from compiled code, where cx_Freeze cannot see it.
_WHOLE = ["gmmstudio", "msgspec", "narwhals", "numba", "polars", "pyreadstat"]
_UNUSED = [
    "numba.cuda",
    "numba.tests",
    "PySide6.QtNetwork",
    "PySide6.QtTest",
    "pyqtgraph.examples",
    "readline",
    "tkinter",
]
# These bring large parts of Qt with them, and the first two are not offered under the LGPL.
_UNUSED_PLUGINS = ["*wayland-compositor*", "*virtualkeyboard*", "*qeglfs*", "*qpdf*", "*qvnc*"]


def freeze() -> Path:
    """Build in the current folder, which must be empty, and return the bundle's path."""
    vars(hooks).pop("load_pyreadstat", None)  # it demands pandas, which pyreadstat does without
    gather_licences(licences := Path("licences").absolute())
    (ico := Path("icon.ico")).write_bytes(icon_as("ico"))
    (icns := Path(ICON_NAME)).write_bytes(icon_as("icns"))
    icon = ico if sys.platform == "win32" else None
    folder = {
        "build_exe": "gmmstudio",
        "packages": _WHOLE,
        "includes": ["PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"],  # pyqtgraph's, by name
        "bin_excludes": _UNUSED_PLUGINS,
        "replace_paths": [("*", "")],  # keeps the builder's folders out of tracebacks
        "excludes": [*_UNUSED, *other_modules()],
        "include_files": [(licences, licences.name), *_package_files()],
        "bin_includes": [f"{library.name}*" for library in system_libraries()],
        "include_msvcr": sys.platform == "win32",
        "silent_level": 1,
    }
    app = {
        "bundle_name": NAME,
        "plist_items": list(app_properties().items()),
        "include_resources": [(str(icns), ICON_NAME)],
    }
    setup(
        name=NAME,
        version=__version__,
        packages=[],
        executables=[  # macOS opens the first
            Executable(_ENTRY, base="gui", target_name=WINDOW_PROGRAM, icon=icon),
            Executable(_ENTRY, base="console", target_name="gmmstudio", icon=icon),
        ],
        options={"build_exe": folder, "bdist_mac": app},
        script_args=["bdist_mac" if sys.platform == "darwin" else "build_exe"],
    )
    return Path("build", f"{NAME}.app") if sys.platform == "darwin" else Path("gmmstudio")


def _package_files() -> list[tuple[Path, str]]:
    """The data, and the kernels' sources, by which their compiled code is cached."""
    data = [(folder, f"lib/gmmstudio/{folder.name}") for folder in (ASSETS, SAMPLE_DATA)]
    sources = Path(kernels.__file__).parent.glob("*.py")
    return [*data, *((file, f"lib/gmmstudio/engine/kernels/{file.name}") for file in sources)]
