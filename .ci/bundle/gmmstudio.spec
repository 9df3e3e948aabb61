"""PyInstaller's recipe: a folder with two programs that share their libraries. Run by build.py."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

from gmmstudio.launcher.icons import icon_as
from gmmstudio.launcher.identity import APP_ID, NAME, WINDOW_PROGRAM
from gmmstudio.launcher.macos import ICON_NAME, app_properties
from gmmstudio.resources import ASSETS, SAMPLE_DATA

sys.path.insert(0, SPECPATH)
from notices import gather_licences

WORK = Path(workpath)
UNUSED_MODULES = ["PySide6.QtNetwork", "PySide6.QtTest", "readline", "setuptools", "tkinter"]
# Linux: what a desktop may lack, or have under another name. Its other libraries are left to it,
# since older copies would stop its fonts, themes and graphics drivers from loading.
SYSTEM_LIBRARIES = "xcb- xkbcommon bz2 crypto ffi lzma mpdec ssl zstd".split()

analysis = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    datas=[(ASSETS, "gmmstudio/assets"), (SAMPLE_DATA, "gmmstudio/sample_data")],
    hiddenimports=collect_submodules("gmmstudio"),  # commands are imported by name
    excludes=UNUSED_MODULES,
    # The cache of compiled kernels is keyed by their source files.
    module_collection_mode={"gmmstudio.engine.kernels": "py"},
)
if sys.platform == "linux":
    analysis.exclude_system_libraries([f"lib{name}*" for name in SYSTEM_LIBRARIES])

icon = None
if sys.platform == "win32":
    (icon := WORK / "gmmstudio.ico").write_bytes(icon_as("ico"))
elif sys.platform == "darwin":
    (icon := WORK / ICON_NAME).write_bytes(icon_as("icns"))

sources = [Path(source) for _, source, _ in analysis.binaries + analysis.pure if source]
gather_licences(sources, licences := WORK / "licences")
modules = PYZ(analysis.pure)
programs = [
    EXE(modules, analysis.scripts, name=name, console=console, icon=icon, exclude_binaries=True)
    for name, console in (("gmmstudio", True), (WINDOW_PROGRAM, False))
]
folder = COLLECT(
    *programs, analysis.binaries, analysis.datas, Tree(licences, "licences"), name="gmmstudio"
)
if sys.platform == "darwin":
    properties = app_properties() | {"CFBundleExecutable": WINDOW_PROGRAM, "LSBackgroundOnly": False}
    BUNDLE(folder, name=f"{NAME}.app", icon=icon, bundle_identifier=APP_ID, info_plist=properties)
