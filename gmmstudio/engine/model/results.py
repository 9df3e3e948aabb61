"""What fitting yields, as values: an iteration, a local optimum, and a model that was compared."""

from dataclasses import dataclass, replace

from gmmstudio.arrays import Flags, Integers
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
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
    lower_bound: float | None = None  # under variational Bayes; NaN at its start
    skipped: tuple[float, ...] = ()  # the log-likelihoods of the steps left out just before it

    @property
    def converged(self) -> bool:
        """Whether the run ended here by its tolerance, and not at the limit on iterations."""
        return self.ending not in (None, Ending.CAP)

    @property
    def objective(self) -> float:
        """What each iteration raises: the log-likelihood, or variational Bayes' lower bound."""
        return self.log_likelihood if self.lower_bound is None else self.lower_bound

    def reordered(self, order: Integers) -> Step:
        """The same step, with its components in this order (K,)."""
        mixture = self.mixture.reordered(order)
        return replace(self, mixture=mixture, floored=self.floored[order], flat=self.flat[order])


@dataclass(frozen=True, eq=False)
class Solution:
    """A local optimum, with the start from which EM reached it."""

    start: Mixture
    end: Step
    collapsed: bool
    reached: int = 1  # by how many starts
    recovered: bool = False  # whether it came from restarting a collapsed component

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """A sort key, lower being better. Fits on the floor come last: it sets their likelihood."""
        return (
            self.collapsed,
            self.collapsed and bool(self.end.floored.any()),
            -self.end.log_likelihood,
        )

    def largest_first(self) -> Solution:
        """The same solution, with its components in order of falling weight."""
        order = self.end.mixture.by_size
        return replace(self, start=self.start.reordered(order), end=self.end.reordered(order))


@dataclass(frozen=True, eq=False)
class Candidate:
    """One K and family in model selection, with its fit if it has one."""

    k: int
    family: Family
    criteria: Criteria | None = None
    solution: Solution | None = None
    reason: str = ""  # why it cannot be chosen
    converged: bool = False  # after a full search; otherwise its criteria may be far too high

    @property
    def fitted(self) -> Solution:
        """The solution, for a candidate that is known to have one."""
        assert self.solution
        return self.solution

    @property
    def mixture(self) -> Mixture:
        """The parameters at the end of its fit."""
        return self.fitted.end.mixture
