"""Notices about the data or the fit, and the changes of settings that they offer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from gmmstudio.options.fit_options import Noise, Settings
from gmmstudio.options.parsing import AUTO, NO_TRANSFORM, MissingCodes, show_codes
from gmmstudio.options.table_options import WeightType
from gmmstudio.shell import command_line


@dataclass(frozen=True)
class Remedy:
    """A change of settings: its button in the window, and its option on the command line."""

    button: str
    option: str
    changes: Callable[[Settings], dict[str, Any]]


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, perhaps with a remedy."""

    text: str
    remedy: Remedy | None = None

    @property
    def with_option(self) -> str:
        """The text and its remedy's option, for where there is no button."""
        return self.text + (f" ({self.remedy.button}: {self.remedy.option})" if self.remedy else "")


def _in_data(settings: Settings, **changes: Any) -> dict[str, Any]:
    return {"data": replace(settings.data, **changes)}


def _more_iterations(settings: Settings) -> dict[str, Any]:
    more = 10 * max(settings.stopping.max_iterations, 10)
    return {"stopping": replace(settings.stopping, max_iterations=more)}


KEEP_CODES = Remedy("Keep as numbers", "--keep-codes", lambda old: _in_data(old, keep_codes=True))
UNTRANSFORMED = Remedy(
    "Fit as is", "--transform none", lambda old: _in_data(old, transforms=(("", NO_TRANSFORM),))
)
TRANSFORMED = Remedy(
    "Transform", "--transform auto", lambda old: _in_data(old, transforms=(("", AUTO),))
)
NO_NOISE = Remedy("Turn noise off", "--noise off", lambda _: {"noise": Noise.OFF})
ANY_FAMILY = Remedy(
    "Choose the family for me", "--covariance auto", lambda _: {"covariance": AUTO, "start": None}
)
EQUAL_SIZES = Remedy(
    "Try equal sizes",
    "--covariance EEE --noise on",
    lambda _: {"covariance": "EEE", "noise": Noise.ON},
)
MORE_ITERATIONS = Remedy("Allow more iterations", "a higher --max-iter", _more_iterations)


def read_as_missing(missing: MissingCodes) -> Remedy:
    """Add codes, each for a column or ("") for all."""
    option = command_line([word for each in show_codes(missing) for word in ("--missing", each)])
    return Remedy(
        "Read as missing", option, lambda old: _in_data(old, missing=(*old.data.missing, *missing))
    )


def weigh_by(name: str) -> Remedy:
    """Make a column the counts of the rows."""

    def changes(old: Settings) -> dict[str, Any]:
        columns = old.data.columns and tuple(each for each in old.data.columns if each != name)
        return _in_data(old, columns=columns, weights=name, weight_type=WeightType.COUNTS)

    return Remedy("Use as counts", command_line(["--weights", name]), changes)


def use_as_identifier(name: str) -> Remedy:
    """Take a column out of the default measurements."""
    option = command_line(["--id", name])
    return Remedy("It is one", option, lambda old: _in_data(old, identifier=name))


def read_weights_as(kind: WeightType) -> Remedy:
    """Say what the weights stand for."""
    button = "They are counts" if kind is WeightType.COUNTS else "They are survey weights"
    return Remedy(button, f"--weight-type {kind}", lambda old: _in_data(old, weight_type=kind))


def show_clusters(button: str, count: int) -> Remedy:
    """Cut the tree of joins at this many clusters, which needs no new fit."""
    return Remedy(button, f"--clusters {count}", lambda _: {"clusters": count})


def try_solution(number: int) -> Remedy:
    """Show another of the search's solutions, counting from 1."""
    return Remedy(f"Show solution {number}", f"--solution {number}", lambda _: {"solution": number})
