"""Which model is fitted, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from gmmstudio.errors import InputError
from gmmstudio.options.option import from_options, option, options_in
from gmmstudio.options.parsing import (
    AUTO,
    COMPONENTS,
    NO_TRANSFORM,
    Clusters,
    MixtureValues,
    parse_clusters,
    parse_k,
    parse_numbers,
    parse_start,
    show_clusters,
    show_k,
    show_numbers,
    show_start,
)
from gmmstudio.options.table_options import DataSettings, Dialect


class Criterion(StrEnum):
    """What chooses K and the covariance family."""

    BIC = "bic"
    ICL = "icl"
    AIC = "aic"


class Noise(StrEnum):
    """Whether the mixture has a uniform component for outliers."""

    AUTO = "auto"
    ON = "on"
    OFF = "off"


class Distribution(StrEnum):
    """That of each component."""

    AUTO = "auto"
    GAUSSIAN = "gaussian"
    T = "t"


class Regularise(StrEnum):
    """Whether covariances have floors against tied values and the accidents of few rows."""

    AUTO = "auto"
    ON = "on"
    OFF = "off"


class Seeding(StrEnum):
    """Where the means of a single run start."""

    RANDOM_ROWS = "random"
    PLUS_PLUS = "k-means++"
    KMEANS = "kmeans"


class Ending(StrEnum):
    """Why a run of EM or K-means stopped: what ceased to change, or the iteration limit."""

    LIKELIHOOD = "likelihood"
    MEANS = "means"
    PARAMETERS = "parameters"
    LABELS = "labels"
    CAP = "cap"


@dataclass(frozen=True)
class Stopping:
    """Stop once the watched quantity changes by less than the tolerance.

    The log-likelihood is measured for each row; means and covariances in standard deviations.
    """

    rule: Ending = option(
        Ending.LIKELIHOOD,
        "EM stops once this stops changing",
        name="stop",
        label="Stop on",
        choices={
            Ending.LIKELIHOOD: "Likelihood",
            Ending.MEANS: "Means",
            Ending.PARAMETERS: "All parameters",
        },
    )
    tolerance: float = option(
        1e-8,
        "the change that counts as none",
        "X",
        name="tol",
        label="Tolerance",
        choices={value: f"{value:g}" for value in (1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10, 0.0)},
    )
    max_iterations: int = option(3000, "EM's iteration limit", "N", name="max_iter", label="Limit")


@dataclass(frozen=True, kw_only=True)
class Spec:
    """All that `engine.fit` needs besides the rows."""

    k: tuple[int, int] | None = option(
        None, "number of components", "N|A-B|auto", parse=parse_k, show=show_k
    )
    covariance: str = option(
        AUTO, "full, tied, diag, spherical, a code like VEV or EEF5, or model1", "NAME"
    )
    distribution: Distribution = option(
        Distribution.AUTO,
        "of each component; a t has heavy tails",
        label="Tails",
        choices={Distribution.AUTO: "Auto", Distribution.GAUSSIAN: "Gaussian", Distribution.T: "t"},
    )
    dof: float = option(0.0, "hold the degrees of freedom of t components at this, unless 0", "X")
    regularize: Regularise = option(
        Regularise.AUTO, "keep covariances from fitting ties or too few rows", label="Regularise"
    )
    start: Seeding | None = option(
        None,
        "search many starts, or make one run from this kind of start",
        label="Start",
        show=lambda seeding: seeding or "search",
        choices={
            None: "Best of many",
            Seeding.RANDOM_ROWS: "Random rows",
            Seeding.PLUS_PLUS: "k-means++",
            Seeding.KMEANS: "K-means",
        },
    )
    stopping: Stopping = field(default_factory=Stopping)
    criterion: Criterion = option(
        Criterion.BIC,
        "what chooses K and the family",
        label="Criterion",
        choices={each: each.upper() for each in Criterion},
    )
    noise: Noise = option(Noise.AUTO, "a uniform component for outliers", label="Noise")
    variance: float = option(0.0, "hold the variance of family EII at this, unless 0", "X")
    prior: float = option(
        0.0,
        "run variational Bayes with this Dirichlet prior on the weights, or EM if 0",
        "X",
        label="Prior",
        choices={0.0: "None (EM)", **{value: f"{value:g}" for value in (0.001, 1.0, 1000.0)}},
    )
    solution: int = option(1, "which of the search's rival solutions to take", "N")
    seed: int = option(0, "the same seed gives the same fit", "N", label="Seed")

    # Only the estimators set these.
    ks: tuple[int, ...] = ()  # the values of K to compare, in place of `k`
    families: tuple[str, ...] = ()  # to compare, in place of `covariance`
    n_starts: int | None = None  # of a search; None for as many as are affordable
    ridge: float | None = None  # added to every variance, in place of the variance floors
    restart_collapsed: bool = True  # in a single run; if not, only empty components restart

    @property
    def fixed_k(self) -> int | None:
        """K, if only one value of it is allowed."""
        return self.k[0] if self.k and self.k[0] == self.k[1] else None

    @property
    def spelt_out(self) -> bool:
        """Whether one model is named. It is then fitted exactly, and no "auto" changes it."""
        return self.fixed_k is not None and (self.covariance != AUTO or self.start is not None)

    @property
    def regularised(self) -> bool:
        """`regularize`, with its default filled in."""
        automatic = self.regularize is Regularise.AUTO
        return not self.spelt_out if automatic else self.regularize is Regularise.ON


AFTER_EM = frozenset({"clusters", "bootstrap", "lrt"})  # settings that need no new run of EM
RESAMPLES = 999  # the usual number, with which 2.5% of them is a whole rank
MOST_RESAMPLES = 100_000  # far more than any interval or test needs


@dataclass(frozen=True, kw_only=True)
class Settings(Spec):
    """Everything that decides the fit of a table."""

    data: DataSettings = field(default_factory=DataSettings)
    clusters: Clusters | None = option(
        None,
        "how many clusters to join the components into, or which, as in 1+3,2 "
        "(auto, or components if K is given)",
        "N|auto|components",
        parse=parse_clusters,
        show=show_clusters,
    )
    begin: MixtureValues | None = option(
        None,
        "one run from [[weight, mean, covariance], …]",
        "JSON",
        parse=parse_start,
        show=show_start,
    )
    numbers: tuple[int, ...] | None = option(
        None,
        "number the components of --begin like this, not by size",
        "2,1,3",
        parse=parse_numbers,
        show=show_numbers,
    )

    bootstrap: int = option(
        0, "resamples for standard errors and intervals, or 0", "N", label="Resamples"
    )
    lrt: int = option(0, "samples for the bootstrap test of each K against K − 1, or 0", "N")

    @property
    def search(self) -> Settings:
        """These settings without those that apply only once EM has ended."""
        return replace(self, **{name: getattr(Settings, name) for name in AFTER_EM})

    @property
    def joining(self) -> Clusters:
        """`clusters`, with its default filled in."""
        return self.clusters or (COMPONENTS if self.fixed_k else AUTO)

    @property
    def preparation(self) -> DataSettings:
        """`data`, with the defaults that depend on the model filled in."""
        default = ("", NO_TRANSFORM if self.spelt_out else AUTO)
        data = replace(self.data, transforms=(default, *self.data.transforms))
        gaussian = self.spelt_out and self.covariance.lower() not in (AUTO, "lca")
        return replace(data, categorical=()) if gaussian and data.categorical is None else data


def settings_from(defaults: Settings | None = None, /, **options: Any) -> Settings:
    """From the options of `gmmstudio fit`. A given start implies its K, and a single run."""
    settings = from_options(defaults or Settings(), options)
    if settings.bootstrap == 1 or max(settings.bootstrap, settings.lrt) > MOST_RESAMPLES:
        raise InputError(f"Give from 2 to {MOST_RESAMPLES:,} resamples; {RESAMPLES} is usual.")
    if settings.numbers and len(settings.numbers) != len(
        settings.begin.weights if settings.begin else ()
    ):
        raise InputError("--numbers needs --begin, and one number for each of its components.")
    if settings.begin:
        k = settings.k or (len(settings.begin.weights),) * 2
        return replace(settings, k=k, start=settings.start or Seeding.RANDOM_ROWS)
    return settings


def split_dialect(options: Mapping[str, Any]) -> tuple[Dialect, dict[str, Any]]:
    """Part the options that say how to read a file from those that say how to fit it."""
    rest = dict(options)
    given = {each.name: rest.pop(each.name, None) for each in options_in(Dialect())}
    return from_options(Dialect(), given), rest
