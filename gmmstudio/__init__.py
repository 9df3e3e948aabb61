"""GMM Studio: Gaussian mixtures and K-means, live."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gmmstudio.estimators import GaussianMixture, KMeans, select_model
    from gmmstudio.scripting import Recipe, analyse

__all__ = ["GaussianMixture", "KMeans", "Recipe", "analyse", "select_model"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Importing these loads Numba, which `--help` and `--version` should not wait for.
    if name in __all__:
        home = "scripting" if name in ("Recipe", "analyse") else "estimators"
        return getattr(import_module(f"gmmstudio.{home}"), name)
    raise AttributeError(f"module 'gmmstudio' has no attribute {name!r}")
