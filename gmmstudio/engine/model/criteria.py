"""Information criteria. Lower is better."""

import math
from dataclasses import dataclass

from gmmstudio.options.fit_options import Criterion


@dataclass(frozen=True)
class Criteria:
    """A fit's scores for model selection. Index it by a `Criterion` to get one."""

    log_likelihood: float
    n_parameters: int
    n: float  # the number of rows, or their total weight
    entropy: float  # minus the log-probability of giving every row its likeliest cluster

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return -2 * self.log_likelihood + self.n_parameters * math.log(self.n)

    @property
    def sabic(self) -> float:
        """BIC adjusted for the size of the sample (Sclove, 1987), as Mplus reports it."""
        return -2 * self.log_likelihood + self.n_parameters * math.log((self.n + 2) / 24)

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return -2 * self.log_likelihood + 2 * self.n_parameters

    @property
    def icl(self) -> float:
        """Biernacki, Celeux and Govaert (2000): BIC, plus a charge for clusters that overlap."""
        return self.bic + 2 * self.entropy

    def __getitem__(self, criterion: Criterion) -> float:
        return float(getattr(self, criterion))
