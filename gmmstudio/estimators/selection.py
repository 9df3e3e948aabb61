"""Chooses K and the covariance family."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from gmmstudio.engine.criteria import Criterion
from gmmstudio.engine.families import families_for, family_named
from gmmstudio.engine.model_table import Cell
from gmmstudio.engine.selection import select
from gmmstudio.engine.solutions import replay
from gmmstudio.engine.stopping import Stopping
from gmmstudio.errors import InputError
from gmmstudio.estimators.gaussian_mixture import GaussianMixture
from gmmstudio.estimators.inputs import RandomState, rows_to_fit, seed_from, whole_number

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
    ks = _component_counts(n_components)
    rows = rows_to_fit(X, sample_weight, min(ks or [1]))
    rows.require_room_for(1, max(ks or [1]))
    names = [covariance_types] if isinstance(covariance_types, str) else list(covariance_types)
    if names in ([], ["auto"]):
        families = families_for(rows.d)
    else:
        families = tuple(dict.fromkeys(family_named(name, rows.d) for name in names))
    seed, stopping = seed_from(random_state), Stopping()
    best = GaussianMixture(noise=noise, random_state=seed)
    chosen = best._found(
        lambda problem, _: select(problem, ks, families, Criterion(criterion), seed, stopping),
        best._problem(rows),
    )
    (last,) = deque(replay(chosen.problem, chosen.solutions[0].largest_first(), stopping), maxlen=1)
    best.set_params(n_components=last.mixture.k, covariance_type=chosen.problem.family.name)
    best._adopt(chosen.problem, last)
    best._remember_columns(X)
    return ModelSelection(best, [_entry(cell) for cell in chosen.cells])


def _component_counts(given: int | Iterable[int] | Literal["auto"]) -> list[int] | None:
    if isinstance(given, str) and given == "auto":
        return None
    counts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return sorted({whole_number(k, "n_components", 1) for k in counts or [0]})


def _entry(cell: Cell) -> dict[str, Any]:
    figures = {name: cell.criteria and getattr(cell.criteria, name) for name in _FIGURES}
    model = {"k": cell.k, "covariance": cell.family.code}
    return {**model, **figures, "converged": cell.converged, "reason": cell.reason}
