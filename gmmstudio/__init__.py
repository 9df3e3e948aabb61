"""GMM Studio: Gaussian mixtures and K-means, live."""

# Lazy, since these load NumPy and Numba, which `--help` and `--version` should not wait for.
lazy from gmmstudio.data.generators import Recipe
lazy from gmmstudio.estimators import BayesianGaussianMixture, GaussianMixture, KMeans, select_model
lazy from gmmstudio.scripting import analyse, compare, export

__all__ = [
    "BayesianGaussianMixture",
    "GaussianMixture",
    "KMeans",
    "Recipe",
    "analyse",
    "compare",
    "export",
    "select_model",
]
__version__ = "0.1.0"
