"""scikit-learn's own classes and settings, for a program that has imported it.

They are looked up in `sys.modules`, so that nothing here loads it. A program that has not loaded it
cannot be catching its exceptions or filtering its warnings.
"""

import sys
from functools import cache
from typing import Any

from gmmstudio.errors import NotFittedError


def tags(estimator_type: str, transforms: bool) -> Any:
    """What `get_tags` returns for an unsupervised estimator that takes missing cells."""
    utils = sys.modules["sklearn.utils"]  # loaded, since only scikit-learn asks for tags
    return utils.Tags(
        estimator_type,
        utils.TargetTags(required=False),
        transformer_tags=utils.TransformerTags() if transforms else None,
        input_tags=utils.InputTags(allow_nan=True),
    )


def convergence_warning() -> type[Warning]:
    """scikit-learn's ConvergenceWarning, or else its base class."""
    return getattr(sys.modules.get("sklearn.exceptions"), "ConvergenceWarning", UserWarning)


def transform_output() -> str:
    """What `set_config(transform_output=…)` asks of every transformer."""
    sklearn = sys.modules.get("sklearn")
    return str(sklearn.get_config()["transform_output"]) if sklearn else "default"


def not_fitted_error(message: str) -> NotFittedError:
    """An error that can be caught as our NotFittedError or as scikit-learn's."""
    exceptions = sys.modules.get("sklearn.exceptions")
    return (_joined_with(exceptions.NotFittedError) if exceptions else NotFittedError)(message)


@cache
def _joined_with(theirs: type) -> type[NotFittedError]:
    # Worker processes pickle their errors, and this class cannot be imported by name.
    members = {"__reduce__": lambda error: (not_fitted_error, error.args)}
    return type("NotFittedError", (NotFittedError, theirs), members)
