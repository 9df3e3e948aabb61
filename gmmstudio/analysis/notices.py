"""Something that the user should know about their data or their fit."""

from dataclasses import dataclass, replace
from enum import Enum

from gmmstudio.analysis.settings import AUTO, Noise, Settings


class Cure(Enum):
    """A change of settings: its button in the window, and its option on the command line."""

    KEEP_CODES = "Keep as numbers", "--keep-codes"
    NO_NOISE = "Turn noise off", "--noise off"
    ANY_FAMILY = "Choose the family for me", "--covariance auto"
    EQUAL_SIZES = "Try equal sizes", "--covariance EEE --noise on"
    MORE_ITERATIONS = "Allow more iterations", "a higher --max-iter"

    def __init__(self, button: str, option: str) -> None:
        self.button, self.option = button, option

    def applied(self, settings: Settings) -> Settings:
        match self:
            case Cure.KEEP_CODES:
                return replace(settings, data=replace(settings.data, missing_codes=False))
            case Cure.NO_NOISE:
                return replace(settings, noise=Noise.OFF)
            case Cure.ANY_FAMILY:
                return replace(settings, covariance=AUTO, start=None)
            case Cure.EQUAL_SIZES:
                return replace(settings, covariance="EEE", noise=Noise.ON)
            case Cure.MORE_ITERATIONS:
                more = 10 * max(settings.stopping.max_iterations, 10)
                return replace(settings, stopping=replace(settings.stopping, max_iterations=more))


@dataclass(frozen=True)
class Notice:
    text: str
    cure: Cure | None = None
