"""Builds a start from the `*_init` parameters."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.em.starts import seed_centres, start_from_centres, start_from_labels
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.errors import InputError
from gmmstudio.estimators.inputs import as_array
from gmmstudio.estimators.shapes import as_matrices
from gmmstudio.options.fit_options import Seeding


def given_start(
    k: int,
    seed: int,
    weights: ArrayLike | None,
    means: ArrayLike | None,
    precisions: ArrayLike | None,
    labels: ArrayLike | None,
    named: Callable[[Problem], Mixture] | None,
    problem: Problem,
) -> Mixture:
    """The mixture with the given weights, means and precisions.

    Whatever is None comes from the first there is of the labels, the named start and the means, or
    else from K-means.
    """
    d = problem.rows.d
    given: dict[str, Any] = {"box": problem.box}
    if weights is not None:
        given.update(weights=_weights(weights, k), noise_weight=0.0)
    if means is not None:
        shapes = [(k, d), (k,)] if d == 1 else [(k, d)]
        given["means"] = as_array(means, "means_init", *shapes).reshape(k, d)
    if precisions is not None:
        matrices = as_matrices(precisions, "precisions_init", k, d, problem.family)
        given["spreads"] = np.linalg.inv(matrices)
    if given.keys() >= {"weights", "means", "spreads"}:
        return Mixture(**given)
    if labels is not None:
        return replace(start_from_labels(problem, _labels(labels, problem, k), k), **given)
    if named:
        return replace(named(problem), **given)
    centres = given.get("means")
    if centres is None:
        centres = seed_centres(problem.rows, k, Seeding.KMEANS, np.random.default_rng(seed))
    return replace(start_from_centres(problem, centres), **given)


def _weights(given: ArrayLike, k: int) -> Floats:
    weights = as_array(given, "weights_init", (k,))
    if weights.min() < 0 or abs(weights.sum() - 1) > 1e-6:  # allows for rounding
        raise InputError("weights_init must not be negative, and must add up to 1.")
    return weights


def _labels(given: ArrayLike, problem: Problem, k: int) -> Integers:
    labels = as_array(given, "labels_init", (problem.rows.n,))
    if not np.isin(labels, range(NOISE, k + 1) if problem.noise else range(k)).all():
        noise = ", or -1 for noise" if problem.noise else ""
        raise InputError(f"labels_init must hold whole numbers from 0 to {k - 1}{noise}.")
    return labels.astype(int)
