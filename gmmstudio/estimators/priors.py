"""Builds a prior from the `*_prior` parameters."""

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.moments import Moments
from gmmstudio.engine.em.variational import as_spherical
from gmmstudio.engine.model.families import Family
from gmmstudio.errors import InputError
from gmmstudio.estimators.inputs import as_array, require_positive_definite


def mean_and_scatter(
    rows: Rows, family: Family, mean: ArrayLike | None, covariance: ArrayLike | None
) -> tuple[Floats, Floats]:
    """m₀ (d,) and W₀⁻¹, as `Prior` has it. For None, they are the rows' mean and covariance."""
    moments = Moments.of_partition(
        rows, np.zeros(rows.n, np.int16), rows.means[None], family.diagonal
    )
    centre = moments.origins + moments.first / rows.total_weight
    if covariance is not None:
        scatter = _given_scatter(covariance, family, rows.d)
    elif rows.total_weight > 1 + 1e-9:  # allows for rounding in weights that add up to 1
        scatter = as_spherical(moments.scatters(centre)[0] / (rows.total_weight - 1), family)
    else:
        raise InputError("sample_weight must add up to more than 1; scale it to average 1.")
    return centre[0] if mean is None else as_array(mean, "mean_prior", (rows.d,)).copy(), scatter


def _given_scatter(given: ArrayLike, family: Family, d: int) -> Floats:
    shape = () if family.spherical else (d,) if family.diagonal else (d, d)
    array = as_array(given, "covariance_prior", shape)
    require_positive_definite(
        array.reshape(-1, 1, 1) if family.diagonal else array, "covariance_prior"
    )
    return array * np.ones(d) if family.diagonal else (array + array.T) / 2
