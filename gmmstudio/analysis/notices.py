"""Something that the user should know about their data or their fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from gmmstudio.analysis.settings import AUTO, Noise, Settings


@dataclass(frozen=True)
class Cure:
    """A change of settings: its button in the window, and its option on the command line."""

    button: str
    option: str
    changes: Callable[[Settings], dict[str, Any]]


@dataclass(frozen=True)
class Notice:
    text: str
    cure: Cure | None = None


def _more_iterations(settings: Settings) -> dict[str, Any]:
    more = 10 * max(settings.stopping.max_iterations, 10)
    return {"stopping": replace(settings.stopping, max_iterations=more)}


KEEP_CODES = Cure(
    "Keep as numbers", "--keep-codes", lambda old: {"data": replace(old.data, missing_codes=False)}
)
NO_NOISE = Cure("Turn noise off", "--noise off", lambda _: {"noise": Noise.OFF})
ANY_FAMILY = Cure(
    "Choose the family for me", "--covariance auto", lambda _: {"covariance": AUTO, "start": None}
)
EQUAL_SIZES = Cure(
    "Try equal sizes",
    "--covariance EEE --noise on",
    lambda _: {"covariance": "EEE", "noise": Noise.ON},
)
MORE_ITERATIONS = Cure("Allow more iterations", "a higher --max-iter", _more_iterations)


def try_k(k: int) -> Cure:
    return Cure(f"Try K = {k}", f"-k {k}", lambda _: {"k": (k, k)})


def try_solution(number: int) -> Cure:
    return Cure(f"Show solution {number}", f"--solution {number}", lambda _: {"solution": number})
