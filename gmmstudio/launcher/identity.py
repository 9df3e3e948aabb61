"""The names by which a desktop knows the app and its files."""

from typing import NamedTuple

from gmmstudio.files.saved import lessons, workspaces
from gmmstudio.resources import ASSETS

NAME = "GMM Studio"
SUMMARY = "Fit a Gaussian mixture to a table"
APP_ID = "gmmstudio.GMMStudio"  # Windows' AppUserModelID, and macOS's bundle identifier
WINDOW_PROGRAM = "gmmstudio-window"  # the entry point that has no console
ICON = ASSETS / "icon.svg"


class FileType(NamedTuple):
    """A kind of file that opens in the app on a double click."""

    noun: str
    suffix: str

    @property
    def description(self) -> str:
        return f"{NAME} {self.noun}"

    @property
    def identifier(self) -> str:
        """Its ProgID on Windows, and its uniform type identifier on macOS."""
        return f"gmmstudio.{self.noun}"

    @property
    def mime_type(self) -> str:
        return f"application/x-gmmstudio-{self.noun}"


FILE_TYPES = (FileType("workspace", workspaces.SUFFIX), FileType("lesson", lessons.SUFFIX))
