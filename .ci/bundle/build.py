"""Builds this system's bundle of the installed GMM Studio, as an archive in dist."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import PyInstaller.__main__

from gmmstudio.launcher.identity import NAME
from gmmstudio.version import __version__

_RECIPE = Path(__file__).with_name("gmmstudio.spec")
_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)


def build(destination: Path) -> Path:
    """Build in a temporary folder, and return the archive once it is whole in `destination`."""
    destination.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.absolute()) as temporary:
        work = Path(temporary)
        PyInstaller.__main__.run([str(_RECIPE), f"--distpath={work}", f"--workpath={work}/work"])
        archive = _pack(work, f"gmmstudio-{__version__}-{_SYSTEM}-{platform.machine().lower()}")
        return archive.replace(destination / archive.name)


def _pack(folder: Path, name: str) -> Path:
    if sys.platform == "darwin":  # Python's zipfile would lose the app's links and permissions
        archive = folder / f"{name}.zip"
        command = ["ditto", "-c", "-k", "--keepParent", f"{NAME}.app", archive.name]
        subprocess.run(command, cwd=folder, check=True)
        return archive
    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(str(folder / name), kind, folder, "gmmstudio"))


if __name__ == "__main__":
    print(build(Path("dist")))
