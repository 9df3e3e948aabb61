"""Everything that decides a fit. The window, the command line and saved files share it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from gmmstudio.data.table import Column, Role
from gmmstudio.engine.criteria import Criterion
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.starts import Seeding
from gmmstudio.engine.stopping import Stopping

AUTO = "auto"

_CHOSEN_ROLES = (Role.MEASUREMENT, Role.LABEL, Role.WEIGHT)


class Noise(StrEnum):
    AUTO = "auto"
    ON = "on"
    OFF = "off"


class WeightType(StrEnum):
    """What a row's weight stands for, which decides the N that the criteria use."""

    AUTO = "auto"
    COUNTS = "counts"  # so many copies of the row: N is their total
    SAMPLING = "sampling"  # how much of a population it represents: N is the number of rows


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
    weight_type: WeightType = WeightType.AUTO
    missing: tuple[tuple[str, float], ...] = ()  # codes, each for a column or ("") for all
    roles: tuple[tuple[str, Role], ...] = ()  # given to columns that take no part in the fit

    def codes_of(self, column: Column) -> tuple[float, ...]:
        """The values that mean "no value" in a column."""
        given = (code for name, code in self.missing if name in ("", column.name))
        return tuple(dict.fromkeys((*column.codes * self.missing_codes, *given)))

    def role_of(self, column: Column) -> Role:
        """What a column is used for. The defaults must have been filled in."""
        if column.name in (self.columns or ()):
            return Role.MEASUREMENT
        single = {
            self.identifier: Role.IDENTIFIER,
            self.label: Role.LABEL,
            self.weights: Role.WEIGHT,
        }
        role = dict(self.roles).get(column.name, column.role)
        return single.get(column.name, Role.CATEGORY if role in _CHOSEN_ROLES else role)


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


def written_codes(missing: Iterable[tuple[str, float]]) -> tuple[str, ...]:
    """Codes as `--missing` takes them, with one text for each column."""
    by_column: dict[str, list[str]] = {}
    for name, code in missing:
        by_column.setdefault(name, []).append(repr(code).removesuffix(".0"))
    return tuple(f"{name}=" * bool(name) + ",".join(codes) for name, codes in by_column.items())
