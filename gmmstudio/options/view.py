"""How a fit is shown. Nothing here changes the fit."""

from dataclasses import dataclass
from enum import StrEnum

# The charts that can be saved by name.
CHARTS = (
    *("panes", "mixture", "profile", "profile-raw", "pairs"),
    *("criterion", "inertia", "silhouette", "new-rows"),
)


class Plane(StrEnum):
    """The plane onto which three or more columns are projected."""

    SEPARATING = "separating"
    PRINCIPAL = "principal"
    COLUMNS = "columns"


class Colouring(StrEnum):
    """What the colour of a point shows."""

    RESPONSIBILITY = "responsibility"
    CLUSTER = "cluster"
    UNCERTAINTY = "uncertainty"
    TYPICALITY = "typicality"
    CLASS = "class"
    COLUMN = "column"


class SecondPane(StrEnum):
    """What is shown beside the mixture."""

    KMEANS = "kmeans"
    PROFILE = "profile"
    NONE = "none"


@dataclass(frozen=True)
class View:
    """The projection, the colours and the overlays of the plots."""

    plane: Plane = Plane.SEPARATING  # with one or two columns there is only one plane
    axes: tuple[str, str] = ("", "")  # for Plane.COLUMNS; the first fitted columns by default
    colouring: Colouring = Colouring.RESPONSIBILITY
    colour_column: str = ""
    trails: bool = True
    contours: bool = False
    regions: bool = False
    half_steps: bool = False
    truth: bool = False
    four_panes: bool = False
    second_pane: SecondPane = SecondPane.KMEANS
    standardised_profile: bool = True  # or else in the file's units
    lesson: str = ""
    scene: int = 0  # of the lesson
