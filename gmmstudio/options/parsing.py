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

AUTO, COMPONENTS, NO_TRANSFORM = "auto", "components", "none"
TRANSFORMS = (NO_TRANSFORM, "log", "sqrt", "arcsinh", "logit")
NOT_A_MIXTURE = (
    "That start is not a mixture; give [[weight, [mean], [[covariance]]], …] with weights that add "
    "up to 1."
)

type MissingCodes = tuple[tuple[str, float], ...]  # each code with its column, or "" for all
type Transforms = tuple[tuple[str, str], ...]  # each column, or "" for all, with its transform
type Clusters = int | str | tuple[tuple[int, ...], ...]  # a count, a word, or their components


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


def split_transform(text: str) -> tuple[str, float]:
    """The name and the cofactor of a transform such as "log" or "arcsinh:150"."""
    name, colon, cofactor = text.partition(":")
    with suppress(ValueError):
        if name in TRANSFORMS and not colon:
            return name, 1.0
        if name == "arcsinh" and 1e-100 < float(cofactor) < 1e100:
            return name, float(cofactor)
    raise InputError(
        f"{quoted(text)} is not a transform; use auto, none, log, sqrt, logit, arcsinh or, with a "
        "cofactor above 0, arcsinh:150."
    )


def parse_transforms(given: Any) -> Transforms:
    """From "log", "price=log", several of those, or a dict of them by column."""
    if isinstance(given, Mapping):
        given = [f"{name}={given[name]}" for name in given]
    texts = given if isinstance(given, list | tuple) else [given]
    pairs = tuple(str(each).rpartition("=")[::2] for each in texts)
    for _, transform in pairs:
        if transform != AUTO:
            split_transform(transform)
    return pairs


def show_transforms(transforms: Transforms) -> list[str]:
    """The inverse of `parse_transforms`."""
    return [f"{name}=" * bool(name) + transform for name, transform in transforms]


def parse_clusters(given: int | str) -> Clusters:
    """From a number, "auto", "components", or each cluster's components, as in "1+3,2"."""
    text = str(given).replace(" ", "")
    if text in (AUTO, COMPONENTS):
        return text
    if re.fullmatch(r"[1-9]\d{0,8}", text):
        return int(text)
    if re.fullmatch(r"\d{1,3}([+,]\d{1,3})+", text):
        members = tuple(tuple(int(k) - 1 for k in each.split("+")) for each in text.split(","))
        listed = sorted(k for each in members for k in each)
        if listed == list(range(len(listed))):
            return members
    raise InputError(
        f"--clusters cannot be {quoted(str(given))}; give a number from 1 up, auto, components, or "
        "every component once, as in 1+3,2."
    )


def show_clusters(clusters: Clusters | None) -> int | str | None:
    """The inverse of `parse_clusters`."""
    if isinstance(clusters, tuple):
        return ",".join("+".join(str(k + 1) for k in each) for each in clusters)
    return clusters


def parse_numbers(given: str) -> tuple[int, ...]:
    """Each of 1 to K once, in any order, as in "2,1,3"."""
    parts = [part.strip() for part in str(given).split(",")]
    if set(parts) != {str(number) for number in range(1, len(parts) + 1)}:
        raise InputError("--numbers must list each of 1 to K once, as in 2,1,3.")
    return tuple(map(int, parts))


def show_numbers(numbers: tuple[int, ...] | None) -> str | None:
    """The inverse of `parse_numbers`."""
    return ",".join(map(str, numbers)) if numbers else None
