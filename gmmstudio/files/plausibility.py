"""Raises ValueError for stored values of the right type that no fit could have had."""

from dataclasses import replace

import numpy as np

from gmmstudio.analysis.options import options_of, settings_from
from gmmstudio.analysis.settings import Settings
from gmmstudio.arrays import Floats
from gmmstudio.data.generators import Recipe, check_row_count, generate
from gmmstudio.data.table import Dialect
from gmmstudio.engine.mixture import Mixture


def check_settings(settings: Settings) -> None:
    """They must be ones that the command line would take."""
    settings_from(**options_of(settings, Dialect()))
    if settings.begin:
        check_mixture(settings.begin.mixture)


def check_recipe(recipe: Recipe) -> None:
    """It must be one that can generate its data again."""
    if recipe.n is not None:
        check_row_count(recipe.n)
    generate(replace(recipe, n=1))


def check_mixture(mixture: Mixture) -> None:
    mixture.check()
    check_points(mixture.means)
    check_points(mixture.means / np.sqrt(np.diagonal(mixture.covariances, axis1=1, axis2=2)))
    if mixture.box is None:
        if mixture.noise_weight:
            raise ValueError("the noise has no box")
    elif (mixture.box[1] - mixture.box[0]).min() < 0:
        raise ValueError("the corners of the noise are swapped")


def check_points(points: Floats) -> None:
    if not np.isfinite(np.square(points).sum()):
        raise ValueError("a distance would overflow")
