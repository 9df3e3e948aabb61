"""Checks what callers pass in. scikit-learn's checks fix part of the wording about X."""

import numbers
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmmstudio.arrays import Floats
from gmmstudio.engine.data.rows import LARGEST_VALUE, MOST_COLUMNS, Rows
from gmmstudio.errors import InputError, NotNumeric
from gmmstudio.estimators.messages import warn
from gmmstudio.options.fit_options import Noise

type RandomState = int | np.random.Generator | np.random.RandomState | None


def as_array(given: ArrayLike, name: str, *shapes: tuple[int, ...]) -> Floats:
    """The parameter `name` as a float array, checked to be finite and of one of the shapes."""
    array = _as_floats(given, name)
    if array.shape not in shapes:
        raise InputError(f"{name} has shape {array.shape}, but it must have {shapes[0]}.")
    if not np.isfinite(array).all():
        raise InputError(f"{name} must hold only finite numbers.")
    return array


def _as_floats(given: ArrayLike, name: str) -> Floats:
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(given):
        raise InputError(f"{name} is sparse, which is not supported; give {name}.toarray().")
    try:
        array = _without_pandas_na(given)
        if array.dtype.kind != "c":
            return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        refusal = NotNumeric if isinstance(error, TypeError) else InputError
        raise refusal(f"{name} must be a rectangular array of numbers ({error}).") from error
    raise InputError(f"Complex data not supported: {name} must hold real numbers.")


def _without_pandas_na(given: Any) -> NDArray[Any]:
    """An array of any type, with NaN for each `pd.NA`."""
    pandas = sys.modules.get("pandas")  # loaded, if the caller has any of its values
    is_frame = pandas and isinstance(given, pandas.DataFrame)
    if is_frame and all(dtype.kind in "biuf" for dtype in given.dtypes):
        given = given.to_numpy(float, na_value=np.nan)  # much faster than by way of objects
    array = np.asarray(given)
    if pandas and array.dtype == object:
        return np.where(pandas.isna(array), np.nan, array)
    return array


def as_rows(X: ArrayLike, sample_weight: ArrayLike | None = None) -> Rows:
    """Check X, (N, d) or (N,), and its weights (N,). NaN and infinities are missing cells."""
    values = _as_floats(X, "X")
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or not len(values):
        raise InputError(f"X has shape {values.shape}, but it must have rows and columns.")
    if not values.size:
        raise InputError(
            f"X has 0 feature(s) (shape={values.shape}) while a minimum of 1 is required."
        )
    if values.shape[1] > MOST_COLUMNS:
        raise InputError(f"X has {values.shape[1]:,} columns; the limit is {MOST_COLUMNS:,}.")
    if max(np.fmax.reduce(values, None), -np.fmin.reduce(values, None)) > LARGEST_VALUE:
        infinite = np.isinf(values)
        values = np.where(infinite, np.nan, values)
        if (np.abs(values) > LARGEST_VALUE).any():
            raise InputError(f"X has values beyond {LARGEST_VALUE:g}; rescale it.")
        warn(f"{infinite.sum()} infinite cells count as missing.")
    weights = None
    if sample_weight is not None:
        weights = as_array(sample_weight, "sample_weight", values.shape[:1])
        if weights.min() < 0 or weights.max() == 0:
            raise InputError("sample_weight must not be negative, nor all zero.")
    return Rows(values, weights)


def rows_to_fit(X: ArrayLike, sample_weight: ArrayLike | None) -> Rows:
    """As `as_rows`, but also refuse a single row, or a column with no values."""
    rows = as_rows(X, sample_weight)
    if rows.n == 1:
        raise InputError("X has only one sample, and a fit needs at least two rows.")
    if rows.has_missing and (empty := np.flatnonzero(np.isnan(rows.box[0]))).size:
        raise InputError(f"Column {empty[0]} of X has no values; leave it out.")
    return rows


def whole_number(given: Any, name: str, least: int) -> int:
    """The parameter `name` as an int, checked to be at least `least`."""
    if not isinstance(given, numbers.Integral) or int(given) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {given!r}.")
    return int(given)


def not_negative(given: Any, name: str) -> float:
    """The parameter `name` as a float, checked to be finite and at least 0."""
    if not isinstance(given, numbers.Real) or not 0 <= float(given) < np.inf:
        raise InputError(f"{name} must be a number from 0 up, not {given!r}.")
    return float(given)


def above(given: Any, name: str, limit: int) -> float:
    """The parameter `name` as a float, checked to be finite and above `limit`."""
    if not isinstance(given, numbers.Real) or not limit < float(given) < np.inf:
        raise InputError(f"{name} must be a number above {limit}, not {given!r}.")
    return float(given)


def one_of[T](given: T, name: str, choices: tuple[T, ...]) -> T:
    """The parameter `name`, checked to be one of the choices."""
    if not np.isscalar(given) or given not in choices:
        *others, last = map(repr, choices)
        raise InputError(f"{name} must be {', '.join(others)} or {last}, not {given!r}.")
    return choices[choices.index(given)]


def require_positive_definite(matrices: Floats, name: str) -> None:
    """Refuse the parameter `name` unless its matrices (..., d, d) could be covariances."""
    if not np.allclose(matrices, matrices.mT) or np.linalg.eigvalsh(matrices).min() <= 0:
        raise InputError(f"{name} must be symmetric and positive definite.")


def noise_from(given: Any) -> Noise:
    """The Noise option for an estimator's `noise` parameter: True, False or "auto"."""
    if given not in (True, False, "auto"):
        raise InputError(f'noise must be True, False or "auto", not {given!r}.')
    return Noise.AUTO if given == "auto" else Noise.ON if given else Noise.OFF


def seed_from(random_state: RandomState) -> int:
    """An integer seed: the one given, or one drawn from a generator."""
    if random_state is None:  # as in scikit-learn, `np.random.seed` then makes a program repeatable
        return int(np.random.randint(2**31 - 1))  # noqa: NPY002
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return whole_number(random_state, "random_state", 0)


def legacy_generator(random_state: RandomState) -> np.random.RandomState:
    """The generator that scikit-learn would draw from, given an integer or a RandomState."""
    if isinstance(random_state, np.random.RandomState):
        return random_state
    return np.random.RandomState(seed_from(random_state) % 2**32)
