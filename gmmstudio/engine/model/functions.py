"""The functions that may be applied to a column before it is fitted: log, square root and so on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gmmstudio.arrays import Flags, Floats
from gmmstudio.options.parsing import NO_TRANSFORM, split_transform

type _Map = Callable[[Floats], Floats]


class _Formula(NamedTuple):
    forward: _Map
    inverse: _Map
    log_slope: _Map  # of the function, given its result
    low: float = -math.inf  # of the domain
    high: float = math.inf
    needs: str = ""  # the domain, in words


_LARGEST_EXPONENT = 300  # so that the inverse, and its square, stay finite
_ROUNDING = 1e-9  # what scaling a zero and scaling it back may leave of it
_FORMULAS = {
    NO_TRANSFORM: _Formula(np.asarray, np.asarray, np.zeros_like),
    "log": _Formula(
        np.log,
        lambda y: np.exp(np.minimum(y, _LARGEST_EXPONENT)),
        np.negative,
        low=math.ulp(0),
        needs="values above 0",
    ),
    "sqrt": _Formula(
        np.sqrt,
        lambda y: np.square(np.maximum(y, 0)),
        # The slope is infinite at 0, so a zero takes that of the count ¼, midway to its neighbour.
        lambda y: -np.log(2 * np.where(y < _ROUNDING, 0.5, y)),
        low=0,
        needs="values from 0 up",
    ),
    "arcsinh": _Formula(
        np.arcsinh,
        lambda y: np.sinh(np.clip(y, -_LARGEST_EXPONENT, _LARGEST_EXPONENT)),
        lambda y: math.log(2) - np.logaddexp(y, -y),
    ),
    "logit": _Formula(
        lambda x: np.log(x / (1 - x)),
        lambda y: (1 + np.tanh(y / 2)) / 2,
        lambda y: 2 * np.logaddexp(y / 2, -y / 2),
        low=math.ulp(0),
        high=math.nextafter(1, 0),
        needs="values between 0 and 1",
    ),
}


@dataclass(frozen=True)
class Function:
    """An increasing function of one column."""

    name: str = NO_TRANSFORM
    cofactor: float = 1.0  # divides the values first; arcsinh is linear below it, and a log above

    @classmethod
    def named(cls, text: str) -> Function:
        """From its name as `--transform` takes it, such as "log" or "arcsinh:150"."""
        return cls(*split_transform(text))

    def __str__(self) -> str:
        return self.name if self.cofactor == 1 else f"{self.name}:{self.cofactor:.12g}"

    def __bool__(self) -> bool:
        """Whether it changes anything."""
        return self.name != NO_TRANSFORM

    @property
    def needs(self) -> str:
        """Its domain, such as "values above 0"."""
        return _FORMULAS[self.name].needs

    def outside(self, values: Floats) -> Flags:
        """Which values it is not defined for. A missing one stays missing, and does not count."""
        formula = _FORMULAS[self.name]
        return (values < formula.low) | (values > formula.high)

    def __call__(self, values: Floats) -> Floats:
        """From the file's units."""
        return _FORMULAS[self.name].forward(values / self.cofactor)

    def inverse(self, values: Floats) -> Floats:
        """To the file's units."""
        return _FORMULAS[self.name].inverse(values) * self.cofactor

    def log_slope_at(self, results: Floats) -> Floats:
        """The log of its derivative, at the values that it takes to these results."""
        with np.errstate(invalid="ignore"):  # a missing cell stays missing
            return _FORMULAS[self.name].log_slope(results) - math.log(self.cofactor)
