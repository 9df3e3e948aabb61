"""The estimators' base class, which follows scikit-learn's protocol without importing it."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gmmstudio.engine.data.rows import Rows
from gmmstudio.errors import InputError
from gmmstudio.estimators import scikit_learn
from gmmstudio.estimators.inputs import as_rows
from gmmstudio.words import named


@dataclass(eq=False, repr=False)
class Estimator:
    """Base class. Parameters are the dataclass fields, stored as given and checked by `fit`."""

    _kind: ClassVar[str]  # scikit-learn's name for the type of estimator

    def __repr__(self) -> str:
        shown = ((field, repr(getattr(self, field.name))) for field in fields(self))
        changed = (f"{field.name}={text}" for field, text in shown if text != repr(field.default))
        return f"{type(self).__name__}({', '.join(changed)})"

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
        return scikit_learn.tags(self._kind, hasattr(self, "transform"))

    def __sklearn_is_fitted__(self) -> bool:
        return "n_iter_" in vars(self)

    def _remember_columns(self, X: object, d: int) -> None:
        self.n_features_in_ = d
        vars(self).pop("feature_names_in_", None)
        if names := _column_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _rows_like_fitted(self, X: ArrayLike, weights: ArrayLike | None, d: int) -> Rows:
        """The rows of X, checked to have the d columns that were fitted."""
        rows = as_rows(self._in_fitted_order(X), weights)
        if rows.d != d:  # scikit-learn's checks look for these phrases
            problem = (
                f"X has {rows.d} features, but {type(self).__name__} is expecting {d} features"
            )
            if np.asarray(X).ndim == 1:
                raise InputError(f"Reshape your data, since a 1-D X is one column: {problem}.")
            raise InputError(f"{problem} as input, having been fitted to {d}.")
        return rows

    def _in_fitted_order(self, X: Any) -> Any:
        """A frame's columns in the order that was fitted. An array is taken as it comes."""
        names, fitted = _column_names(X), list(vars(self).get("feature_names_in_", ()))
        if not (names and fitted) or names == fitted:
            return X
        if sorted(names) != sorted(fitted) or len(set(names)) < len(names):
            raise InputError(
                f"X has the columns {named(names)}, but the model was fitted to {named(fitted)}."
            )
        return X[fitted]

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise scikit_learn.not_fitted_error(f"This {name} is not fitted yet; call fit first.")


def _column_names(X: object) -> list[str]:
    """The column names of a pandas or polars frame, if all are strings, as in scikit-learn."""
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []
