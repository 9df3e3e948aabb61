"""Which components to fit to which rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import LANES, Constraints
from gmmstudio.engine.model.component import Gaussian, Uniform, n_categorical_parameters, with_dof
from gmmstudio.engine.model.covariances import Factored, rescaled
from gmmstudio.engine.model.factor_analysis import MANY_COLUMNS
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture

_WORK_PER_ENTRY = 100  # roughly what the M-step costs for each entry of a covariance
_ROWS_PER_ENTRY = 10  # of a covariance matrix: the usual rule of thumb for each parameter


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

    @property
    def regularised(self) -> bool:
        """Whether the covariances have floors that keep them from fitting accidents."""
        return bool(self.component.floors)

    @property
    def has_many_columns(self) -> bool:
        """Whether a regularised fit has so many that it tries factors, and fewer models."""
        return self.regularised and self.rows.n_measured >= MANY_COLUMNS

    @property
    def wide(self) -> bool:
        """Whether a regularised fit has so few rows that only K-means' starts can be trusted.

        Other starts then reach optima that are likelier, by chance, but are no groups.
        """
        rows = (self.whole or self).rows
        return self.regularised and rows.n < _ROWS_PER_ENTRY * rows.n_measured**2

    def rests_on_floors(self, mixture: Mixture) -> bool:
        """Whether a regularising floor holds up any of a mixture's covariances."""
        if not self.regularised:
            return False
        relative = rescaled(mixture.measured.spreads, self.constraints.floors**-0.5)
        multiples = (
            relative.unique if isinstance(relative, Factored) else np.linalg.eigvalsh(relative)
        )
        return bool(np.any(multiples < 1.001))

    def in_canonical_order(self) -> Problem:
        """The problem with its rows in canonical order, if it is regularised.

        Any other keeps the file's order, so that a seed gives the fit that it always has.
        """
        rows = self.rows
        return replace(self, rows=rows.take(rows.canonical_order)) if self.regularised else self

    @cached_property
    def sample(self) -> Rows:
        """The fixed sample of `in_canonical_order`'s rows, from which clusters are judged."""
        rows, index = self.rows, self.rows.sample_indices
        return rows.take(rows.canonical_order[index] if self.regularised else index)

    def with_dof(self, dof: float) -> Problem:
        """The same problem with t components or, if `dof` is infinite, with Gaussians."""
        return replace(self, component=with_dof(self.component, dof))

    def with_family(self, family: Family) -> Problem:
        """The same problem in another covariance family."""
        return replace(self, component=replace(self.component, family=family))

    @cached_property
    def constraints(self) -> Constraints:
        """For the M-step. A subsample has the variance floors of all the rows."""
        return self.component.constraints((self.whole or self).rows)

    @cached_property
    def inverse_units(self) -> Floats:
        """(h + 1, D + 1): one over the unit of each packed parameter, and 0 above a diagonal."""
        rows, family, d = self.rows, self.family, self.rows.n_measured
        inverses = 1 / rows.scales[:d]
        units = np.zeros((family.factors + 2 if family.factored else d + 1, rows.d + 1))
        units[:, :d], units[-1, d:] = inverses, 1
        if family.factored:
            units[0, :d] *= inverses
        else:
            units[:d, :d] *= inverses[:, None] * np.tri(d)
        return units

    @cached_property
    def flat_below(self) -> Floats:
        """(d,): a component whose rows vary less than this has, in effect, one value."""
        if self.component.ridge is not None or self.regularised:
            return np.full(self.rows.d, -np.inf)
        rows = (self.whole or self).rows
        return np.where(rows.mode_shares < 1, rows.floors, -np.inf)

    @property
    def box(self) -> Floats | None:
        """(2, d): the corners of the noise component, if there is one."""
        if not self.noise:
            return None
        # Widened as the components are, or a uniform would fit ratings better than they can.
        margins = np.sqrt(self.component.floors or (0.0,))
        return np.asarray((self.whole or self).rows.box + np.outer([-1, 1], margins))

    def n_parameters(self, k: int) -> int:
        """Of a mixture of K components, with their weights and any noise."""
        own = self.component.n_parameters(k, self.rows.n_measured)
        own += n_categorical_parameters(k, self.rows.categories)
        return (k - 1) + own + Uniform.N_PARAMETERS * self.noise

    def short_of_rows(self, k: int) -> bool:
        """Whether the rows are too few to estimate K components."""
        rows = (self.whole or self).rows
        return max(rows.n, rows.total_weight) < self.family.rows_needed(k, rows.n_measured)

    def unidentified(self, k: int) -> bool:
        """Whether K latent classes have more parameters than there are patterns of answers."""
        rows = self.rows
        return not rows.n_measured and self.n_parameters(k) >= math.prod(rows.categories)

    def iteration_work(self, k: int) -> int:
        """Roughly the multiply-adds in one E-step and one M-step."""
        return (
            self.work(k)
            + _WORK_PER_ENTRY * k * (len(self.inverse_units) - 1) * self.rows.n_measured
        )

    def work(self, k: int) -> int:
        """Roughly the multiply-adds in one E-step."""
        family = self.family
        return pass_work(self.rows, k, family.factors if family.factored else None, family.tied)


def pass_work(rows: Rows, k: int, factors: int | None, tied: bool) -> int:
    """Roughly the multiply-adds in an E-step, with None for matrices. `exp` costs about 20."""
    d = rows.n_measured
    if factors is None:
        per_column = k * (2 + d)
    else:
        per_column = 3 * k + 2 * factors * (1 if tied and not rows.has_missing else k)
    return rows.n_tiles * LANES * (k * (20 + 3 * (rows.d - d)) + d * per_column)
