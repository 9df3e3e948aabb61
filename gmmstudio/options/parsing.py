"""The options whose values have a syntax of their own."""

import csv
import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import Any

lazy import numpy as np

from gmmstudio.errors import InputError
from gmmstudio.words import quoted

AUTO = "auto"
NOT_A_MIXTURE = (
    "That start is not a mixture; give [[weight, [mean], [[covariance]]], …] with weights that add "
    "up to 1."
)

type MissingCodes = tuple[tuple[str, float], ...]  # each code with its column, or "" for all


@dataclass(frozen=True)
class MixtureValues:
    """A mixture in the file's units, as tuples so that settings can be compared and saved."""

    weights: tuple[float, ...]  # (K,)
    means: tuple[tuple[float, ...], ...]  # (K, d)
    covariances: tuple[tuple[tuple[float, ...], ...], ...]  # (K, d, d)

    @classmethod
    def of(cls, weights: Any, means: Any, covariances: Any) -> MixtureValues:
        """From arrays."""
        matrices = (tuple(map(tuple, each)) for each in covariances.tolist())
        return cls(tuple(weights.tolist()), tuple(map(tuple, means.tolist())), tuple(matrices))


def parse_k(given: int | str) -> tuple[int, int] | None:
    """The least and the greatest K, from "3" or "2-6". None for "auto"."""
    if given == AUTO:
        return None
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", str(given))
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise InputError(
            f"K cannot be “{given}”; give a number from 1 up, a range like 2-6, or auto."
        )
    return int(match[1]), int(match[2] or match[1])


def show_k(k: tuple[int, int] | None) -> int | str:
    """The inverse of `parse_k`."""
    return AUTO if k is None else k[0] if k[0] == k[1] else f"{k[0]}-{k[1]}"


def parse_names(given: str | Iterable[str]) -> tuple[str, ...]:
    """From several names, or from one line of CSV."""
    if isinstance(given, str):
        given = next(csv.reader([given], skipinitialspace=True), [])
    return tuple(map(str, given))


def parse_codes(given: Any) -> MissingCodes:
    """From "9,-8", "age=999", a number, several of those, or a dict of them by column."""
    if isinstance(given, Mapping):
        return tuple((name, code) for name in given for _, code in parse_codes(given[name]))
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(pair for each in given for pair in parse_codes(each))
    name, _, listed = str(given).rpartition("=")
    with suppress(ValueError):
        codes = [float(code.replace("−", "-")) for code in listed.split(",")]
        if all(map(math.isfinite, codes)):
            return tuple((name, code) for code in codes)
    raise InputError(
        f"{quoted(listed)} is not a list of missing codes; give numbers, as in 9,-8 or age=999."
    )


def show_codes(missing: MissingCodes) -> list[str]:
    """The inverse of `parse_codes`, with one text for each column."""
    by_column: dict[str, list[str]] = {}
    for name, code in missing:
        by_column.setdefault(name, []).append(repr(code).removesuffix(".0"))
    return [f"{name}=" * bool(name) + ",".join(codes) for name, codes in by_column.items()]


def parse_start(given: Any) -> MixtureValues:
    """From each component's weight, mean and covariance. One number is a spherical covariance."""
    try:
        components = json.loads(given) if isinstance(given, str) else given
        weights, means, spreads = zip(*components, strict=True)
        identity = np.eye(np.shape(means)[1])
        matrices = [each if np.ndim(each) else each * identity for each in spreads]
        return MixtureValues.of(*(np.array(each, float) for each in (weights, means, matrices)))
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(NOT_A_MIXTURE) from error


def show_start(start: MixtureValues | None) -> str | None:
    """The inverse of `parse_start`."""
    return None if start is None else json.dumps(list(zip(*astuple(start), strict=True)))
