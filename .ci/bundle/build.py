"""Builds this system's bundle of the installed GMM Studio, as an archive in dist."""

import platform
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from recipe import freeze

from gmmstudio.version import __version__

_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
_NAME = f"gmmstudio-{__version__}-{_SYSTEM}-{platform.machine().lower()}"


def build(destination: Path) -> Path:
    """Build in a temporary folder, and return the archive once it is whole in `destination`."""
    destination.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination) as temporary, chdir(temporary):
        archive = _pack(freeze())
        return archive.replace(destination / archive.name)


def _pack(bundle: Path) -> Path:
    if sys.platform == "darwin":
        # macOS calls an app damaged unless it has a signature, though an anonymous one will do.
        subprocess.run(["codesign", "--force", "--deep", "--sign", "-", bundle], check=True)
        archive = Path(f"{_NAME}.zip")  # Python's zipfile would lose links and permissions
        subprocess.run(["ditto", "-c", "-k", "--keepParent", bundle, archive], check=True)
        return archive
    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(_NAME, kind, base_dir=bundle))


if __name__ == "__main__":
    print(build(Path("dist").absolute()))
