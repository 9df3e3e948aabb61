"""One iteration of EM, as a value."""

from dataclasses import dataclass, replace

from gmmstudio.arrays import Flags, Integers
from gmmstudio.engine.mixture import Mixture
from gmmstudio.options.fit_options import Ending


@dataclass(frozen=True, eq=False)
class Step:
    """A mixture with its own log-likelihood. Responsibilities are recomputed when wanted."""

    iteration: int  # 0 for the start
    mixture: Mixture
    log_likelihood: float
    floored: Flags  # (K,) the components that rest on the variance floor
    flat: Flags  # (K, d) where nearly all of a component's rows have one value of a column
    ending: Ending | None = None  # set on the last step of a run
    reseeded: int = 0  # how many components were restarted to get here, in place of an EM step
    skips_ahead: bool = False  # whether it stands for many accelerated iterations

    @property
    def converged(self) -> bool:
        return self.ending not in (None, Ending.CAP)

    def reordered(self, order: Integers) -> Step:
        mixture = self.mixture.reordered(order)
        return replace(self, mixture=mixture, floored=self.floored[order], flat=self.flat[order])
