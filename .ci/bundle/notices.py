"""Gathers the licences of all that a bundle holds."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from pathlib import Path

from libraries import required_packages, system_libraries

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def gather_licences(folder: Path) -> None:
    """Make `folder`, with a folder in it for Python and for each library."""
    shutil.copytree(Path(__file__).with_name("licences"), folder)
    stdlib = Path(sysconfig.get_path("stdlib"))
    python = (stdlib.parent if sys.platform == "win32" else stdlib) / "LICENSE.txt"
    _copy(python, folder / f"Python-{platform.python_version()}" / python.name)
    # The two programs are copies of freeze-core's.
    for package in *required_packages().values(), distribution("freeze-core"):
        _copy_from_package(package, folder / f"{package.name}-{package.version}")
    for library in system_libraries():
        _copy_from_debian(library, folder)


def _copy_from_package(package: Distribution, folder: Path) -> None:
    """The metadata names the authors and the licence, even of a wheel that has no licence file."""
    for file in package.files or ():
        is_licence = _LICENCE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi")
        if is_licence or file.name == "METADATA":
            kept = [part for part in file.parts if not part.endswith(".dist-info")]
            _copy(Path(file.locate()), folder.joinpath(*kept))


def _copy_from_debian(library: Path, folder: Path) -> None:
    search = ["dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"]
    name = subprocess.check_output(search, text=True).partition(":")[0]
    _copy(Path("/usr/share/doc", name, "copyright"), folder / name / "copyright")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
