"""How a fit is shown. Nothing here changes the fit."""

import math
from dataclasses import dataclass
from enum import StrEnum

# The charts that can be saved by name.
CHARTS = (
    *("panes", "mixture", "profile", "profile-raw", "pairs"),
    *("criterion", "inertia", "silhouette", "new-rows", "iterations"),
)

TURN = (30.0, 20.0)  # degrees: the 3-D view's turn about its upright axis, and its tilt
THRESHOLD = 0.02  # the anomaly threshold until it is dragged


class Plane(StrEnum):
    """The plane onto which three or more columns are projected."""

    SEPARATING = "separating"
    PRINCIPAL = "principal"
    COLUMNS = "columns"
    SPACE = "3-d"  # three axes, turned by `View.turn`


class Colouring(StrEnum):
    """What the colour of a point shows."""

    RESPONSIBILITY = "responsibility"
    CLUSTER = "cluster"
    UNCERTAINTY = "uncertainty"
    TYPICALITY = "typicality"
    CLASS = "class"
    COLUMN = "column"
    PIXEL = "pixel"  # its own, if the rows are a photo's pixels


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
    heat_map: bool = False
    sample: bool = False  # whether to show points drawn from the mixture
    threshold: float = 0.0  # the mixture's probability below the anomaly threshold; 0 for none
    turn: tuple[float, float] = TURN
    half_steps: bool = False
    grey_start: bool = False  # whether half steps begin before the first E-step
    truth: bool = False
    four_panes: bool = False
    second_pane: SecondPane = SecondPane.KMEANS
    standardised_profile: bool = True  # or else in the file's units
    soft: bool = False  # whether a photo's pixels mix the mean colours by their responsibilities
    original: bool = False  # whether a photo is shown in its own colours
    lesson: str = ""
    scene: int = 0  # of the lesson

    def __post_init__(self) -> None:
        if not (0 <= self.threshold < 1 and all(map(math.isfinite, self.turn))):
            raise ValueError("the threshold or the turn is out of range")
