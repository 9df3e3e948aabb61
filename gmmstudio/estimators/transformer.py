"""What scikit-learn expects of any estimator with a `transform`: column names, and frames."""

import importlib
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import polars as pl

from gmmstudio.arrays import Floats
from gmmstudio.errors import InputError
from gmmstudio.estimators.base import Estimator
from gmmstudio.estimators.inputs import one_of
from gmmstudio.estimators.scikit_learn import transform_output


class Transformer(Estimator, ABC):
    """Base class of the estimators that make new columns from X."""

    @property
    @abstractmethod
    def _n_features_out(self) -> int:
        """How many columns `transform` makes."""

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the columns of `transform`, as "kmeans0", "kmeans1" and so on.

        `input_features`, if given, are only checked against the fitted columns.
        """
        self._require_fit()
        if input_features is not None:
            given = np.asarray(input_features, object)
            if not np.array_equal(given, getattr(self, "feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_.")
            if given.shape != (self.n_features_in_,):
                raise InputError(
                    f"input_features should have length equal to {self.n_features_in_}, "
                    "the number of fitted columns."
                )
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{j}" for j in range(self._n_features_out)], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have `transform` return a "pandas" or "polars" frame or, with "default", an array."""
        if transform is not None:
            kind = one_of(transform, "transform", ("default", "pandas", "polars"))
            self._sklearn_output_config = {"transform": kind}  # the name that `clone` copies
        return self

    def _as_output(self, values: Floats, X: object) -> Any:
        """The new columns, as the array or frame that was asked for."""
        kind = vars(self).get("_sklearn_output_config", {}).get("transform") or transform_output()
        if kind == "default":
            return values
        names = self.get_feature_names_out().tolist()
        if kind == "polars":
            return pl.DataFrame(values, names, orient="row")
        pandas = importlib.import_module("pandas")  # not a dependency
        index = X.index if isinstance(X, (pandas.DataFrame, pandas.Series)) else None
        return pandas.DataFrame(values, index, names)
