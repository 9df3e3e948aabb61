"""Everything that decides a fit. The window, the command line and saved files share it."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from gmmstudio.engine.criteria import Criterion
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.starts import Seeding
from gmmstudio.engine.stopping import Stopping

AUTO = "auto"


class Noise(StrEnum):
    AUTO = "auto"
    ON = "on"
    OFF = "off"


@dataclass(frozen=True)
class DataSettings:
    """None leaves a choice to the columns' default roles; an empty name means no such column."""

    columns: tuple[str, ...] | None = None
    label: str | None = None
    identifier: str | None = None
    weights: str = ""
    standardize: bool = True
    missing_codes: bool = True  # whether codes such as -999 count as missing
    excluded: str = ""  # rows to leave out, as in "3,7-12"


@dataclass(frozen=True)
class Placed:
    """A start that was put in place by hand, in the file's units."""

    weights: tuple[float, ...]
    means: tuple[tuple[float, ...], ...]
    covariances: tuple[tuple[tuple[float, ...], ...], ...]

    @classmethod
    def of(cls, mixture: Mixture) -> Placed:
        return cls(
            tuple((mixture.weights / mixture.weights.sum()).tolist()),
            tuple(map(tuple, mixture.means.tolist())),
            tuple(tuple(map(tuple, each)) for each in mixture.covariances.tolist()),
        )

    @property
    def mixture(self) -> Mixture:
        return Mixture.of(np.array(self.weights), np.array(self.means), np.array(self.covariances))


@dataclass(frozen=True)
class Settings:
    data: DataSettings = field(default_factory=DataSettings)
    k: tuple[int, int] | None = None  # the least and the greatest to try; None to choose freely
    covariance: str = AUTO
    criterion: Criterion = Criterion.BIC
    noise: Noise = Noise.AUTO
    start: Seeding | None = None  # one plain run from this kind of start; None to search
    begin: Placed | None = None  # takes the place of that kind of start
    variance: float = 0.0  # if not zero, the one variance of round components, in scaled units
    stopping: Stopping = field(default_factory=Stopping)
    seed: int = 0
    solution: int = 1  # which of the search's rival solutions to take; 1 is the likeliest

    @property
    def fixed_k(self) -> int | None:
        return self.k[0] if self.k and self.k[0] == self.k[1] else None
