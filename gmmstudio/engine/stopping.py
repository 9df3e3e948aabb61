"""When a run ends, and how it says why."""

from dataclasses import dataclass
from enum import StrEnum


class Ending(StrEnum):
    LIKELIHOOD = "likelihood"
    MEANS = "means"
    PARAMETERS = "parameters"
    LABELS = "labels"
    CAP = "cap"

    @property
    def reason(self) -> str:
        return {
            Ending.LIKELIHOOD: "the log-likelihood stopped changing",
            Ending.MEANS: "the means stopped moving",
            Ending.PARAMETERS: "all the parameters stopped changing",
            Ending.LABELS: "no row changed cluster",
            Ending.CAP: "it reached the iteration limit",
        }[self]


RULES = (Ending.LIKELIHOOD, Ending.MEANS, Ending.PARAMETERS)


@dataclass(frozen=True)
class Stopping:
    """Stop once the watched quantity changes by less than the tolerance.

    The log-likelihood is measured for each row; means and covariances in standard deviations.
    """

    rule: Ending = Ending.LIKELIHOOD
    tolerance: float = 1e-8
    max_iterations: int = 3000


EVALUATE = Stopping(max_iterations=0)  # one pass, for the log-likelihood of the start itself
