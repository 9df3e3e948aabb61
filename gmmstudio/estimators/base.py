"""What the estimators share."""

import sys
from dataclasses import dataclass, fields
from typing import Any, Self

from gmmstudio.errors import InputError


class NotFittedError(InputError, AttributeError):
    pass


@dataclass(eq=False)
class Estimator:
    """Parameters are the dataclass fields, stored as given and checked by `fit`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no parameter {min(unknown)}.")
        vars(self).update(parameters)
        return self

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]  # loaded, since only scikit-learn calls this
        inputs = utils.InputTags(allow_nan=True)
        return utils.Tags(None, utils.TargetTags(required=False), input_tags=inputs)

    def _require_fit(self) -> None:
        if "n_iter_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
