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
from gmmstudio.options.fit_options import Criterion, Spec

_FIGURES = ("log_likelihood", "n_parameters", "bic", "aic", "icl")


@dataclass(frozen=True)
class ModelSelection:
    """`table` has a dict for each model: k, covariance, its figures or None, and a reason.

    The reason says why that model could not be chosen, and is empty if it could.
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
    if criterion not in tuple(Criterion):
        raise InputError(f'criterion must be "bic", "icl" or "aic", not {criterion!r}.')
    names = [covariance_types] if isinstance(covariance_types, str) else list(covariance_types)
    spec = Spec(
        ks=tuple(_component_counts(n_components) or ()),
        families=() if names == ["auto"] else tuple(names),
        criterion=Criterion(criterion),
        noise=noise_from(noise),
        seed=seed_from(random_state),
    )
    found = fit(rows_to_fit(X, sample_weight), spec)
    best = GaussianMixture(
        found.start.k, found.problem.family.name, noise=noise, random_state=spec.seed
    )
    deque(best._following(found, X, skip_steps=True), maxlen=0)
    return ModelSelection(best, [_entry(cell) for cell in found.candidates])


def _component_counts(given: int | Iterable[int] | Literal["auto"]) -> list[int] | None:
    if isinstance(given, str) and given == "auto":
        return None
    counts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return sorted({whole_number(k, "n_components", 1) for k in counts or [0]})


def _entry(cell: Candidate) -> dict[str, Any]:
    figures = {name: cell.criteria and getattr(cell.criteria, name) for name in _FIGURES}
    model = {"k": cell.k, "covariance": cell.family.code}
    return {**model, **figures, "converged": cell.converged, "reason": cell.reason}
