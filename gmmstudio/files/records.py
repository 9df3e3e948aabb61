"""Frozen dataclasses to JSON and back, checked against their annotations."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.errors import InputError, TooLarge

_SCALARS = (str, int, float, NoneType)


class _Foreign(InputError):
    """A file of another kind, or from a later version."""


# What reading a damaged document can raise, whichever part of it is damaged.
_DAMAGE = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    AttributeError,
    RecursionError,
    ArithmeticError,
)


@contextmanager
def refusing_damage(refusal: str, *more_damage: type[BaseException]) -> Iterator[None]:
    """Whatever goes wrong inside is put down to the file, unless it is the file's size or age."""
    damage: tuple[type[BaseException], ...] = (*_DAMAGE, *more_damage)
    try:
        with np.errstate(all="ignore"):  # what overflows is refused, and needs no warning too
            yield
    except TooLarge, _Foreign:
        raise
    except damage as error:
        raise InputError(refusal) from error


def dumps(document: dict[str, Any]) -> bytes:
    """Indented, with each innermost list on one line so that a matrix looks like one."""
    # A path may hold bytes that are not text, and JSON escapes them as Python does.
    return (_dumps(document, "") + "\n").encode(errors="backslashreplace")


def _dumps(value: Any, indent: str) -> str:
    inner = indent + "  "
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    elif isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, dict) and value:
        lines = [f"{inner}{_dumps(key, '')}: {_dumps(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and not all(isinstance(x, _SCALARS) for x in value):
        return "[\n" + ",\n".join(inner + _dumps(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def check_version(document: Any, kind: str, newest: int, name: str) -> None:
    if not isinstance(document, dict) or document.get("format") != f"gmmstudio-{kind}":
        raise _Foreign(f"{name} is not a GMM Studio {kind}; choose a file saved as one.")
    if read(int, document["version"]) > newest:
        raise _Foreign(f"{name} was saved by a newer GMM Studio; upgrade to open it.")


def read[Record](kind: type[Record], value: Any) -> Record:
    """Build a `kind` from parsed JSON. A field that is absent takes its default."""
    return _read(kind, value)  # type: ignore[no-any-return]


def read_optional[Record](kind: type[Record], value: Any) -> Record | None:
    return None if value is None else read(kind, value)


def _read(kind: Any, value: Any) -> Any:
    parts = get_args(kind)
    if get_origin(kind) is UnionType:
        return None if value is None and NoneType in parts else _read(parts[0], value)
    if get_origin(kind) is tuple and isinstance(value, list):
        kinds = [parts[0]] * len(value) if parts[-1] is ... else parts
        return tuple(_read(*pair) for pair in zip(kinds, value, strict=True))
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        given = value.keys() & {field.name for field in fields(kind)}
        return kind(**{name: _read(hints[name], value[name]) for name in given})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind(value)
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind is int and type(value) is int and 0 <= value < 2**63:  # all are counts or indices
        return value
    if kind is str and type(value) is str:
        return value.encode().decode()  # fails on half of a surrogate pair
    if kind is bool and type(value) is bool:
        return value
    raise TypeError(f"{value!r} is not {kind}")


def read_array(value: Any, *shape: int) -> Floats:
    array = np.array(value, dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers of shape {shape}")
    return array
