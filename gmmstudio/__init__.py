"""GMM Studio: Gaussian mixtures and K-means, live."""

from gmmstudio.version import __version__

# Lazy, since these load NumPy and Numba, which `--help` and `--version` should not wait for.
lazy from gmmstudio.data.generators import Recipe
lazy from gmmstudio.estimators import BayesianGaussianMixture, GaussianMixture, KMeans, select_model
lazy from gmmstudio.scripting import analyse, compare, export

__all__ = [
    "BayesianGaussianMixture",
    "GaussianMixture",
    "KMeans",
    "Recipe",
    "__version__",
    "analyse",
    "compare",
    "export",
    "select_model",
]
