"""Which libraries a bundle holds, whatever else is installed where it is built."""

import sys
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement


def required_packages(name: str = "gmmstudio") -> dict[str, Distribution]:
    """A package and all that it needs on this system, by name."""
    package = distribution(name)
    found = {package.name: package}
    for needed in map(Requirement, package.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            found |= required_packages(needed.name)
    return found


def other_modules() -> list[str]:
    """The installed modules that are not required, such as pandas, which polars would bring in."""
    required = required_packages().keys()
    return [
        name for name, owners in packages_distributions().items() if required.isdisjoint(owners)
    ]


def system_libraries() -> list[Path]:
    """What Qt needs of X11 that a Linux desktop may lack. The rest is left to the desktop."""
    if sys.platform != "linux":
        return []
    names = "cursor", "icccm", "image", "keysyms", "render-util", "shape", "util", "xkb"
    # The two parts of xkbcommon must be of one version.
    stems = [*(f"xcb-{name}" for name in names), "xkbcommon", "xkbcommon-x11"]
    return [min(Path("/usr/lib").glob(f"*-linux-gnu/lib{stem}.so.?")) for stem in stems]
