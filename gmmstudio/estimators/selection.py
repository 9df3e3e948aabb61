"""Chooses K and the covariance family."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from gmmstudio.engine.fit import fit
from gmmstudio.engine.model.results import Candidate
from gmmstudio.errors import InputError
from gmmstudio.estimators.gaussian_mixture import GaussianMixture
from gmmstudio.estimators.inputs import (
    RandomState,
    noise_from,
    rows_to_fit,
    seed_from,
    whole_number,
)
from gmmstudio.options.fit_options import Criterion, Distribution, Regularise, Spec

_SCORES = ("log_likelihood", "n_parameters", "bic", "aic", "icl")


@dataclass(frozen=True)
class ModelSelection:
    """The result of `select_model`.

    Attributes
    ----------
    best : GaussianMixture
        The chosen model, fitted.
    table : list of dict
        For each model: `k`, `covariance`, `log_likelihood`, `n_parameters`, `bic`, `aic`, `icl`,
        `converged` and `reason`. The scores are None if it was not fitted, and the criteria may be
        far too high if it did not converge. `reason` says why it could not be chosen, or is empty.
    """

    best: GaussianMixture
    table: list[dict[str, Any]]


def select_model(
    X: ArrayLike,
    n_components: int | Iterable[int] | Literal["auto"] = "auto",
    covariance_types: str | Iterable[str] = "auto",
    criterion: str = "bic",
    random_state: RandomState = None,
    *,
    noise: bool | Literal["auto"] = False,
    sample_weight: ArrayLike | None = None,
) -> ModelSelection:
    """Choose the number of components and the covariance family by an information criterion.

    Parameters
    ----------
    X : array-like of shape (N, d) or (N,)
        The rows. NaN and infinities are missing cells.
    n_components : int, iterable of int or "auto", default="auto"
        The values of K to compare.
    covariance_types : str or iterable of str, default="auto"
        The families to compare, named as for `GaussianMixture`.
    criterion : "bic", "icl" or "aic", default="bic"
        The criterion to minimise.
    random_state : int, Generator, RandomState or None, default=None
        The same integer gives the same result.
    noise : bool or "auto", default=False
        Whether to add a uniform component for outliers. "auto" adds it if the data need it.
    sample_weight : array-like of shape (N,), optional
        The number of copies of each row. Scale weights that are not counts to average 1.

    Returns
    -------
    ModelSelection
        The best model, and a table of all that were compared.
    """
    if criterion not in tuple(Criterion):
        raise InputError(f'criterion must be "bic", "icl" or "aic", not {criterion!r}.')
    names = [covariance_types] if isinstance(covariance_types, str) else list(covariance_types)
    spec = Spec(
        ks=_component_counts(n_components),
        families=() if names == ["auto"] else tuple(names),
        criterion=Criterion(criterion),
        noise=noise_from(noise),
        seed=seed_from(random_state),
        distribution=Distribution.GAUSSIAN,
        regularize=Regularise.OFF,
    )
    fitted = fit(rows_to_fit(X, sample_weight), spec)
    best = GaussianMixture(
        fitted.start.k, fitted.problem.family.name, noise=noise, random_state=spec.seed
    )
    deque(best._follow(fitted, X, skip_steps=True), maxlen=0)
    return ModelSelection(best, [_table_row(candidate) for candidate in fitted.candidates])


def _component_counts(given: int | Iterable[int] | Literal["auto"]) -> tuple[int, ...]:
    if isinstance(given, str) and given == "auto":
        return ()
    counts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(sorted({whole_number(k, "n_components", 1) for k in counts or [0]}))


def _table_row(candidate: Candidate) -> dict[str, Any]:
    scores = {name: candidate.criteria and getattr(candidate.criteria, name) for name in _SCORES}
    model = {"k": candidate.k, "covariance": candidate.family.code}
    return {**model, **scores, "converged": candidate.converged, "reason": candidate.reason}
