"""Builds a start from the `*_init` parameters."""

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.em.starts import seed_centres, start_from_centres, start_from_labels
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.errors import InputError
from gmmstudio.estimators.inputs import as_array
from gmmstudio.options.fit_options import Seeding


def given_start(
    problem: Problem,
    k: int,
    seed: int,
    weights: ArrayLike | None,
    means: ArrayLike | None,
    precisions: ArrayLike | None,
    labels: ArrayLike | None,
) -> Mixture:
    """Whatever is not given comes from the labels, or else the means, or else K-means."""
    d = problem.rows.d
    parts = [
        None if weights is None else _weights(weights, k),
        None if means is None else _means(means, k, d),
        None if precisions is None else _covariances(precisions, k, d, problem.family.diagonal),
    ]
    noise_weight = 0.0
    if any(part is None for part in parts):
        if labels is not None:
            rest = start_from_labels(problem, _labels(labels, problem, k), k)
        elif parts[1] is not None:
            rest = start_from_centres(problem, parts[1])
        else:
            rng = np.random.default_rng(seed)
            rest = start_from_centres(problem, seed_centres(problem.rows, k, Seeding.KMEANS, rng))
        noise_weight = rest.noise_weight if weights is None else 0.0
        defaults = (rest.weights, rest.means, rest.covariances)
        parts = [own if part is None else part for part, own in zip(parts, defaults, strict=True)]
    first, second, third = (np.asarray(part) for part in parts)
    covariances = np.broadcast_to(third, (k, d, d))
    return Mixture(first, second, covariances, noise_weight, problem.box)


def _weights(given: ArrayLike, k: int) -> Floats:
    weights = as_array(given, "weights_init", (k,))
    if weights.min() < 0 or abs(weights.sum() - 1) > 1e-6:
        raise InputError("weights_init must not be negative, and must add up to 1.")
    return weights


def _means(given: ArrayLike, k: int, d: int) -> Floats:
    return as_array(given, "means_init", (k, d), (k,) if d == 1 else (k, d)).reshape(k, d)


def _covariances(given: ArrayLike, k: int, d: int, diagonal: bool) -> Floats:
    """From (K, d, d), or scikit-learn's shapes: (d, d) tied, (K, d) diag and (K,) spherical."""
    shorter = [(k, d), (k,)] if diagonal else [(d, d)]
    precisions = as_array(given, "precisions_init", (k, d, d), *shorter)
    if diagonal and precisions.ndim < 3:
        precisions = precisions.reshape(k, 1, -1) * np.eye(d)
    symmetric = np.allclose(precisions, np.swapaxes(precisions, -1, -2))
    if not symmetric or np.linalg.eigvalsh(precisions).min() <= 0:
        raise InputError("precisions_init must be symmetric and positive definite.")
    return np.asarray(np.linalg.inv(precisions), float)


def _labels(given: ArrayLike, problem: Problem, k: int) -> Integers:
    labels = as_array(given, "labels_init", (problem.rows.n,))
    if not np.isin(labels, range(NOISE, k + 1) if problem.noise else range(k)).all():
        noise = ", or -1 for noise" if problem.noise else ""
        raise InputError(f"labels_init must hold whole numbers from 0 to {k - 1}{noise}.")
    return labels.astype(int)
