"""The estimators' base class, which follows scikit-learn's protocol without importing it."""

import sys
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from gmmstudio.errors import InputError
from gmmstudio.words import named


class NotFittedError(InputError, AttributeError):
    """Raised when an estimator is used before `fit`."""


@dataclass(eq=False)
class Estimator:
    """Base class. Parameters are the dataclass fields, stored as given and checked by `fit`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters as a dict. `deep` is ignored, since no estimator holds another."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters by name and return the estimator. An unknown name raises InputError."""
        if unknown := parameters.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no parameter {min(unknown)}.")
        vars(self).update(parameters)
        return self

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]  # loaded, since only scikit-learn calls this
        inputs = utils.InputTags(allow_nan=True)
        return utils.Tags(None, utils.TargetTags(required=False), input_tags=inputs)

    def _remember_columns(self, X: object) -> None:
        vars(self).pop("feature_names_in_", None)
        if names := _column_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _in_fitted_order(self, X: Any) -> Any:
        """A frame's columns in the order that was fitted. An array is taken as it comes."""
        self._require_fit()
        names, fitted = _column_names(X), list(vars(self).get("feature_names_in_", ()))
        if not (names and fitted) or names == fitted:
            return X
        if sorted(names) != sorted(fitted) or len(set(names)) < len(names):
            raise InputError(
                f"X has the columns {named(names)}, but the model was fitted to {named(fitted)}."
            )
        return X[fitted]

    def _require_fit(self) -> None:
        if "n_iter_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")


def _column_names(X: object) -> list[str]:
    """The column names of a pandas or polars frame, if all are strings, as in scikit-learn."""
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []
