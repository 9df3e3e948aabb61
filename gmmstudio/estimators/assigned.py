"""Builds a mixture from fitted attributes that a program may have assigned or edited."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.errors import InputError
from gmmstudio.estimators.inputs import as_array
from gmmstudio.estimators.shapes import as_matrices


def assigned_mixture(
    weights: ArrayLike,
    means: ArrayLike,
    covariances: ArrayLike | None,
    family: Family,
    fitted: Mixture | None,
) -> Mixture:
    """The mixture with these parameters. Its noise, and covariances of None, are those fitted."""
    if fitted and (covariances is None or np.array_equal(covariances, fitted.covariances)):
        if np.array_equal(weights, fitted.weights) and np.array_equal(means, fitted.means):
            return fitted
        covariances = fitted.covariances
    assert covariances is not None
    if np.ndim(means) != 2:
        raise InputError("means_ must have one row for each component.")
    k, d = np.shape(means)
    mixture = Mixture(
        as_array(weights, "weights_", (k,)),
        as_array(means, "means_", (k, d)),
        as_matrices(covariances, "covariances_", k, d, family),
    )
    if mixture.weights.min() < 0:
        raise InputError("weights_ must not be negative.")
    return replace(mixture, noise_weight=fitted.noise_weight, box=fitted.box) if fitted else mixture
