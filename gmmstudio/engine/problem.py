"""What to fit to what."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.families import Family
from gmmstudio.engine.kernels.layout import (
    Constraints,
)
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import (
    pass_work,
)


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Rows
    family: Family
    ridge: float | None = None  # added to every variance; None to use the rows' floors instead
    noise: bool = False
    whole: Problem | None = None  # the problem of which this is a subsample
    variance: float = 0.0  # if not zero, what a round family's variance is held at

    @cached_property
    def constraints(self) -> Constraints:
        if self.ridge is not None:
            return Constraints(*self.family.freedoms, np.zeros(0), float(self.ridge))
        floors = (self.whole or self).rows.floors
        if self.family.spherical:
            floors = np.full_like(floors, floors.max())
        return Constraints(*self.family.freedoms, floors, 0.0, self.variance)

    @cached_property
    def flat_below(self) -> Floats:
        """(d,): a component whose rows vary less than this has, in effect, one value."""
        if self.ridge is not None:
            return np.full(self.rows.d, -np.inf)
        rows = (self.whole or self).rows
        return np.where(rows.mode_shares < 1, rows.floors, -np.inf)

    @property
    def box(self) -> Floats | None:
        return (self.whole or self).rows.box if self.noise else None

    def n_parameters(self, k: int) -> int:
        return self.family.n_parameters(k, self.rows.d, self.noise) - bool(self.variance)

    def short_of_rows(self, k: int) -> bool:
        rows = (self.whole or self).rows
        return max(rows.n, rows.total_weight) < self.family.rows_needed(k, rows.d)

    def work(self, k: int) -> int:
        return pass_work(self.rows, k, self.family.diagonal)
