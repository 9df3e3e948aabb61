"""The library: thin estimators over the engine, with scikit-learn's names and meanings."""

from gmmstudio.estimators.bayesian_gaussian_mixture import BayesianGaussianMixture
from gmmstudio.estimators.gaussian_mixture import GaussianMixture
from gmmstudio.estimators.kmeans import KMeans
from gmmstudio.estimators.selection import ModelSelection, select_model

__all__ = ["BayesianGaussianMixture", "GaussianMixture", "KMeans", "ModelSelection", "select_model"]
