"""Turns centres or a partition into a mixture for EM to start from."""

from dataclasses import replace

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.forms import common_factors
from gmmstudio.engine.em.loop import fit_to_labels
from gmmstudio.engine.kmeans.lloyd import (
    kmeans_end,
    kmeans_plus_plus,
    nearest_centres,
    random_row_centres,
)
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.covariances import Factored
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.options.fit_options import Seeding

_FIRST_NOISE_WEIGHT = 0.02  # enough to take the outliers, too little to take a cluster
_KMEANS_TOLERANCE = 1e-6  # looser than that of a K-means fit, since EM moves the centres anyway


def seed_centres(
    rows: Rows, k: int, seeding: Seeding, rng: np.random.Generator, monitor: Monitor = SILENT
) -> Floats:
    """(K, d): random rows, k-means++ seeds, or the centres that K-means finds from those."""
    if seeding is Seeding.RANDOM_ROWS:
        return random_row_centres(rows, k, rng)
    centres = kmeans_plus_plus(rows, k, rng)
    if seeding is Seeding.KMEANS:
        return kmeans_end(rows, centres, _KMEANS_TOLERANCE, monitor=monitor).centres
    return centres


def start_from_labels(
    problem: Problem, labels: Integers, k: int, centres: Floats | None = None
) -> Mixture:
    """The M-step of a partition (N,). `centres` (K, d), if known, are roughly its means."""
    rows = problem.rows
    near = np.tile(rows.means, (k, 1)) if centres is None else centres
    spreads = Factored.upright(np.tile(rows.scales[: rows.n_measured] ** 2, (k, 1)))
    guess = Mixture(np.full(k, 1 / k), near, spreads, box=problem.box, categories=rows.categories)
    guess = guess.smoothed()
    labels = np.where(labels == NOISE, k, labels) if problem.noise else labels
    # Sums about distant means lose a tight cluster's digits, and common axes need a first guess.
    if centres is None or problem.family.shares_only_axes:
        pooled = family_named("EEI" if problem.family.factored else "EEE", rows.n_measured)
        component = Gaussian(pooled, None, problem.component.variance)
        guess = fit_to_labels(replace(problem, component=component), labels, guess)
    if problem.family.factors:
        guess = replace(guess, spreads=common_factors(problem, labels, guess.means))
    return with_first_noise(problem, fit_to_labels(problem, labels, guess).smoothed())


def start_from_centres(problem: Problem, centres: Floats) -> Mixture:
    """The centres are the means; the rows nearest to each give its weight and covariance."""
    labels = nearest_centres(problem.rows, centres)
    fit = start_from_labels(problem, labels, len(centres), centres)
    return replace(fit, means=centres).smoothed()


def with_first_noise(problem: Problem, mixture: Mixture) -> Mixture:
    """Give any noise component a small weight to start with: EM cannot grow one from zero."""
    if problem.box is None or mixture.noise_weight > 0:
        return mixture
    return mixture.with_noise(_FIRST_NOISE_WEIGHT, problem.box)
