"""The registry of covariance families (Celeux and Govaert, 1995), under mclust's codes."""

import math
import re
from dataclasses import dataclass
from functools import cache, cached_property

from gmmstudio.engine.kernels.layout import EQUAL, FREE, IDENTITY
from gmmstudio.errors import InputError
from gmmstudio.words import counted

_LETTERS = {"I": IDENTITY, "E": EQUAL, "V": FREE}
_LPA_WORDS = {IDENTITY: "zero", EQUAL: "equal", FREE: "varying"}


@dataclass(frozen=True)
class Family:
    """A constraint on the covariances of a mixture, such as VVV (full) or EEE (tied)."""

    code: str  # volume, shape and orientation: each the Identity, Equal or Variable
    plain_name: str
    alias: str = ""  # scikit-learn's name
    lpa_model: int = 0  # tidyLPA's number, for the families of latent profile analysis
    factors: int = 0  # of a factor-analytic family, whose code ends in F and this number

    @property
    def letters(self) -> tuple[str, str, str]:
        """I, E or V for the volume, the shape and the orientation. Loadings give the last two."""
        code = "III" if self is LATENT_CLASSES else self.code.ljust(3, "I")
        return code[0], code[1], code[1 if self.factors else 2]

    @cached_property
    def freedoms(self) -> tuple[int, int, int]:
        """IDENTITY, EQUAL or FREE for each of the `letters`."""
        volume, shape, orientation = (_LETTERS[letter] for letter in self.letters)
        return volume, shape, orientation

    @property
    def diagonal(self) -> bool:
        """Whether the columns are uncorrelated within each component."""
        return self.freedoms[2] == IDENTITY

    @property
    def factored(self) -> bool:
        """Whether a covariance is a diagonal plus any factors, and so needs no d × d matrix."""
        return self.diagonal or self.factors > 0

    @property
    def tied(self) -> bool:
        """Whether all the components have one covariance."""
        return FREE not in self.freedoms

    @property
    def spherical(self) -> bool:
        """Whether each covariance is a multiple of the identity."""
        return self.freedoms[1] == IDENTITY

    @property
    def shares_only_axes(self) -> bool:
        """Whether the components have common principal axes but their own shapes: EVE and VVE."""
        return self.freedoms[1:] == (FREE, EQUAL)

    @property
    def seeks_axes(self) -> bool:
        """Whether each M-step has to find principal axes, which is slow with many columns."""
        return self.shares_only_axes or self.freedoms[1:] == (EQUAL, FREE)

    @property
    def name(self) -> str:
        """scikit-learn's name if there is one, or else the code."""
        return self.alias or self.code

    @property
    def description(self) -> str:
        """For menus and summaries, such as "Everything free (full, VVV)"."""
        return f"{self.plain_name} ({', '.join(filter(None, (self.alias, self.code)))})"

    @property
    def lpa_name(self) -> str:
        """As tidyLPA's and Mplus's users know it, or empty."""
        if not self.lpa_model:
            return ""
        variances, _, covariances = (_LPA_WORDS[part] for part in self.freedoms)
        model = f"tidyLPA model {self.lpa_model}" + ", Mplus's default" * (self.lpa_model == 1)
        return f"{variances} variances, {covariances} covariances ({model})"

    def as_asked(self, asked: str) -> str:
        """The code or, if it was asked for by scikit-learn's name, that name."""
        return self.alias if self.alias and self.alias in asked.lower().split(",") else self.code

    def n_covariance_parameters(self, k: int, d: int) -> int:
        """The free parameters of K covariances."""
        copies = {IDENTITY: 0, EQUAL: 1, FREE: k}
        q = self.factors  # loadings, less the rotations that leave ΛΛᵀ as it is
        sizes = (1, d - 1, d * q - q * (q - 1) // 2 if self.factors else d * (d - 1) // 2)
        return sum(copies[part] * size for part, size in zip(self.freedoms, sizes, strict=True))

    def least_rows(self, d: int) -> int:
        """The rows that a component needs before its own parameters mean anything."""
        if self.freedoms[1:] == (FREE, FREE):
            return 2 * (
                (self.factors + 1 if self.factors else d) + 1
            )  # twice the fewest that give a covariance with an inverse
        if self.seeks_axes:  # an axis could turn to where so few rows have no spread
            return max(d + 1, 4)
        return 4 if FREE in self.freedoms else 2  # own variances need more than a mean does

    def rows_needed(self, k: int, d: int) -> int:
        """The fewest rows for K components. Even a pooled full covariance needs d + K."""
        return max(k * self.least_rows(d), 0 if self.diagonal else (self.factors or d) + k)


MULTIVARIATE = (
    Family("EII", "Round, one size"),
    Family("VII", "Round, own sizes", "spherical"),
    Family("EEI", "Upright, all alike", lpa_model=1),
    Family("VEI", "Upright, own sizes"),
    Family("EVI", "Upright, own shapes"),
    Family("VVI", "Upright, own sizes and shapes", "diag", 2),
    Family("EEE", "Tilted, all alike", "tied", 3),
    Family("VEE", "One tilt, own sizes"),
    Family("EVE", "One tilt, own shapes"),
    Family("VVE", "One tilt, own sizes and shapes"),
    Family("EEV", "Own tilts, otherwise alike"),
    Family("VEV", "Own tilts and sizes"),
    Family("EVV", "Own tilts and shapes"),
    Family("VVV", "Everything free", "full", 6),
)
UNIVARIATE = (Family("E", "One spread", lpa_model=1), Family("V", "Own spreads", lpa_model=2))
LATENT_CLASSES = Family("LCA", "Latent classes")  # with no measurement, there is no covariance

_BY_NAME = {
    name.lower(): family
    for family in (*MULTIVARIATE, *UNIVARIATE, LATENT_CLASSES)
    for name in (family.code, family.name)
} | {f"model{family.lpa_model}": family for family in MULTIVARIATE if family.lpa_model}


@cache
def factor_families(factors: int) -> tuple[Family, ...]:
    """The factor-analytic families with so many factors."""
    common = counted(factors, "common factor")
    return (
        Family(f"EEF{factors}", f"All alike, with {common}", factors=factors),
        Family(f"VEF{factors}", f"Own sizes, with {common}", factors=factors),
        Family(f"VVF{factors}", f"All free, with {counted(factors, 'factor')}", factors=factors),
    )


def families_for(d: int) -> tuple[Family, ...]:
    """The families for d measurements. In one dimension the 14 come down to E and V."""
    return {0: (LATENT_CLASSES,), 1: UNIVARIATE}.get(d, MULTIVARIATE)


def most_factors(d: int) -> int:
    """With more, a factor model has more parameters than a full covariance (Ledermann, 1937)."""
    return int((2 * d + 1 - math.sqrt(8 * d + 1)) / 2)


def lpa_families(d: int) -> tuple[Family, ...]:
    """Those that latent profile analysis compares, for d measurements."""
    return tuple(family for family in families_for(d) if family.lpa_model or not d)


def family_named(name: str, d: int | None = None) -> Family:
    """Look up a code or an alias. Raises InputError if it is unknown or unfit for d columns."""
    family = _BY_NAME.get(str(name).lower())
    if found := re.fullmatch(r"(..F)([1-9]\d{0,2})", str(name).upper()):
        family = next((f for f in factor_families(int(found[2])) if f.code == found[0]), None)
    if family is None:
        codes = ", ".join(family.code for family in MULTIVARIATE)
        raise InputError(
            f"“{name}” is not a covariance family; use full, tied, diag, spherical "
            f"or one of {codes}, or for 3 factors EEF3, VEF3 or VVF3."
        )
    if d == 0:
        return LATENT_CLASSES
    if family is LATENT_CLASSES and d:
        raise InputError("LCA is for categories alone; choose a covariance family, or auto.")
    if family.factors and d and family.factors > most_factors(d):
        raise InputError(
            f"Family {family.code} has too many factors for {counted(d, 'column')}; use fewer, "
            "or full covariances."
        )
    if family in UNIVARIATE and d not in (1, None):
        raise InputError(
            f"Family {family.code} is for one column; with {d}, use a code such as "
            f"{family.code * 3}."
        )
    return family
