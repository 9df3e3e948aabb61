"""Settings as flat, named options: the form in which the command line and scripts give them."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, replace
from enum import StrEnum
from typing import Any

import numpy as np

from gmmstudio.analysis.settings import (
    AUTO,
    DataSettings,
    Noise,
    Placed,
    Settings,
    WeightType,
    written_codes,
)
from gmmstudio.data.table import Dialect
from gmmstudio.engine.criteria import Criterion
from gmmstudio.engine.families import family_named
from gmmstudio.engine.mixture import Mixture
from gmmstudio.engine.starts import Seeding
from gmmstudio.engine.stopping import RULES, Stopping
from gmmstudio.errors import InputError
from gmmstudio.words import quoted

SEARCH = "search"
_DIALECT_OPTIONS = {"separator": "sep"}


def settings_from(
    *,
    k: int | str = AUTO,
    covariance: str = AUTO,
    columns: Sequence[str] | None = None,
    label: str | None = None,
    id: str | None = None,
    weights: str = "",
    weight_type: str = AUTO,
    missing: str | float | Iterable[str | float] | Mapping[str, Any] = (),
    noise: str = "auto",
    standardize: bool = True,
    keep_codes: bool = False,
    exclude_rows: str = "",
    criterion: str = "bic",
    start: str = SEARCH,
    begin: str | Sequence[Any] | None = None,
    variance: float = 0.0,
    stop: str = Stopping.rule,
    tol: float = Stopping.tolerance,
    max_iter: int = Stopping.max_iterations,
    seed: int = 0,
    solution: int = 1,
) -> Settings:
    for name, value in (
        ("tolerance", tol),
        ("iteration limit", max_iter),
        ("seed", seed),
        ("variance", variance),
    ):
        if not 0 <= value < 2**63:
            raise InputError(f"The {name} cannot be {value}; give a number from 0 up.")
    if covariance != AUTO:
        family_named(covariance)
    placed = None if begin is None else _placed(begin)
    if placed:
        k = len(placed.weights) if k == AUTO else k
        start = Seeding.RANDOM_ROWS if start == SEARCH else start
    data = DataSettings(
        None if columns is None else tuple(columns),
        label,
        id,
        weights,
        standardize,
        not keep_codes,
        exclude_rows,
        _one_of(tuple(WeightType), weight_type, "type of weight"),
        parse_codes(missing),
    )
    return Settings(
        data,
        _range_of(str(k)),
        covariance,
        _one_of(tuple(Criterion), criterion, "criterion"),
        _one_of(tuple(Noise), noise, "noise setting"),
        None if start == SEARCH else _one_of(tuple(Seeding), start, "start"),
        placed,
        float(variance),
        Stopping(_one_of(RULES, stop, "stopping rule"), tol, max_iter),
        seed,
        solution,
    )


def split_dialect(options: dict[str, Any]) -> tuple[Dialect, dict[str, Any]]:
    """Part the options that say how to read a file from those that say how to fit it."""
    rest = dict(options)
    given = {name: rest.pop(_DIALECT_OPTIONS.get(name, name), None) for name in asdict(Dialect())}
    return Dialect(**given), rest


def options_of(settings: Settings, dialect: Dialect) -> dict[str, Any]:
    """The options that differ from their defaults."""
    data, stopping = settings.data, settings.stopping
    flat = {
        "k": settings.fixed_k or ("-".join(map(str, settings.k)) if settings.k else AUTO),
        "covariance": settings.covariance,
        "columns": data.columns and list(data.columns),
        "label": data.label,
        "id": data.identifier,
        "weights": data.weights,
        "weight_type": data.weight_type.value,
        "missing": written_codes(data.missing),
        "noise": settings.noise.value,
        "standardize": data.standardize,
        "keep_codes": not data.missing_codes,
        "exclude_rows": data.excluded,
        "criterion": settings.criterion.value,
        "start": settings.start.value if settings.start else SEARCH,
        "begin": settings.begin and json.dumps(list(zip(*astuple(settings.begin), strict=True))),
        "variance": settings.variance,
        "stop": stopping.rule.value,
        "tol": stopping.tolerance,
        "max_iter": stopping.max_iterations,
        "seed": settings.seed,
        "solution": settings.solution,
        **{_DIALECT_OPTIONS.get(name, name): value for name, value in asdict(dialect).items()},
    }
    defaults = settings_from.__kwdefaults__ or {}
    return {name: value for name, value in flat.items() if value != defaults.get(name)}


def parse_codes(
    given: str | float | Iterable[str | float] | Mapping[str, Any],
) -> tuple[tuple[str, float], ...]:
    """Each code with its column, from "9,-8", "age=999", a number, several, or a dict by column."""
    if isinstance(given, Mapping):
        return tuple((name, code) for name in given for _, code in parse_codes(given[name]))
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(pair for each in given for pair in parse_codes(each))
    name, _, listed = str(given).rpartition("=")
    try:
        codes = [float(code.replace("−", "-")) for code in listed.split(",")]
    except ValueError:
        codes = [math.nan]
    if not all(map(math.isfinite, codes)):
        raise InputError(
            f"{quoted(listed)} is not a list of missing codes; give numbers, as in 9,-8 or age=999."
        )
    return tuple((name, code) for code in codes)


def _range_of(text: str) -> tuple[int, int] | None:
    if text == AUTO:
        return None
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise InputError(
            f"K cannot be “{text}”; give a number from 1 up, a range like 2-6, or auto."
        )
    return int(match[1]), int(match[2] or match[1])


def _placed(given: str | Sequence[Any]) -> Placed:
    """From each component's weight, mean and covariance. One number is a round variance."""
    try:
        weights, means, spreads = zip(
            *json.loads(given) if isinstance(given, str) else given, strict=True
        )
        centres = np.array(means, float)
        covariances = [
            each if np.ndim(each) else each * np.eye(centres.shape[1]) for each in spreads
        ]
        mixture = Mixture.of(np.array(weights, float), centres, np.array(covariances, float))
        mixture.check()
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(
            "That start is not a mixture; give [[weight, [mean], [[covariance]]], …] with weights "
            "that add up to 1."
        ) from error
    return replace(Placed.of(mixture), weights=tuple(mixture.weights.tolist()))


def _one_of[Choice: StrEnum](choices: Sequence[Choice], given: str, what: str) -> Choice:
    if given not in choices:
        raise InputError(f"“{given}” is not a {what}; choose from {', '.join(choices)}.")
    return choices[choices.index(given)]
