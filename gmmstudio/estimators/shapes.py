"""Converts between matrices (K, d, d) and scikit-learn's shapes for its four covariance types.

Those are (K, d, d) for "full", (d, d) for "tied", (K, d) for "diag" and (K,) for "spherical".
"""

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.estimators.inputs import as_array, require_positive_definite


def as_matrices(given: ArrayLike, name: str, k: int, d: int, family: Family) -> Floats:
    """The parameter `name`, in either form, as positive definite matrices (K, d, d)."""
    shorter = [(k, d), (k,)] if family.diagonal else [(d, d)]
    matrices = as_array(given, name, (k, d, d), *shorter)
    if family.diagonal and matrices.ndim < 3:
        matrices = matrices.reshape(k, 1, -1) * np.eye(d)
    require_positive_definite(matrices, name)
    return np.broadcast_to(matrices, (k, d, d))


def compact(values: Floats, family: Family) -> Floats:
    """Matrices (K, d, d), or an upright type's diagonals (K, d), in scikit-learn's shape."""
    match family.alias:
        case "tied":
            return np.array(values[0])
        case "spherical":
            return values[:, 0].copy()
    return values.copy()


def precisions_and_factors(mixture: Mixture, family: Family) -> tuple[Floats, Floats]:
    """The inverse covariances, and the upper triangular U of each U Uᵀ, shaped as by `compact`."""
    if family.alias in ("diag", "spherical"):
        precisions = compact(1 / mixture.variances, family)
        return precisions, np.sqrt(precisions)
    factors = np.triu(np.linalg.inv(np.linalg.cholesky(mixture.covariances)).mT)
    return compact(factors @ factors.mT, family), compact(factors, family)
