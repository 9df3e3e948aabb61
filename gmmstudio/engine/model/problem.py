"""Which components to fit to which rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import LANES, Constraints
from gmmstudio.engine.model.component import Gaussian, Uniform
from gmmstudio.engine.model.families import Family


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything about a run of EM but K and its start."""

    rows: Rows
    component: Gaussian
    noise: bool = False
    whole: Problem | None = None  # the problem of which this is a subsample

    @property
    def family(self) -> Family:
        """The constraint on the components' covariances."""
        return self.component.family

    def with_family(self, family: Family) -> Problem:
        """The same problem in another covariance family."""
        return replace(self, component=replace(self.component, family=family))

    @cached_property
    def constraints(self) -> Constraints:
        """For the M-step. A subsample has the variance floors of all the rows."""
        return self.component.constraints((self.whole or self).rows)

    @cached_property
    def flat_below(self) -> Floats:
        """(d,): a component whose rows vary less than this has, in effect, one value."""
        if self.component.ridge is not None:
            return np.full(self.rows.d, -np.inf)
        rows = (self.whole or self).rows
        return np.where(rows.mode_shares < 1, rows.floors, -np.inf)

    @property
    def box(self) -> Floats | None:
        """(2, d): the corners of the noise component, if there is one."""
        return (self.whole or self).rows.box if self.noise else None

    def n_parameters(self, k: int) -> int:
        """Of a mixture of K components, with their weights and any noise."""
        own = self.component.n_parameters(k, self.rows.d)
        return (k - 1) + own + Uniform.N_PARAMETERS * self.noise

    def short_of_rows(self, k: int) -> bool:
        """Whether the rows are too few to estimate K components."""
        rows = (self.whole or self).rows
        return max(rows.n, rows.total_weight) < self.family.rows_needed(k, rows.d)

    def work(self, k: int) -> int:
        """Roughly the multiply-adds in one E-step."""
        return pass_work(self.rows, k, self.family.diagonal)


def pass_work(rows: Rows, k: int, diagonal: bool) -> int:
    """Roughly the multiply-adds in one E-step. `exp` costs about 20."""
    return rows.n_tiles * LANES * k * (20 + rows.d * (3 if diagonal else 2 + rows.d))
