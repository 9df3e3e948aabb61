"""Frozen dataclasses to JSON and back, checked against their annotations."""

import json
import math
from dataclasses import asdict, fields, is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.errors import InputError

_Record = TypeVar("_Record")
_SCALARS = (str, int, float, NoneType)

# What reading a damaged document can raise, whichever part of it is damaged.
DAMAGE = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    AttributeError,
    RecursionError,
    OverflowError,
)


def dumps(document: dict[str, Any]) -> bytes:
    """Indented, with each innermost list on one line so that a matrix looks like one."""
    return (_dumps(document, "") + "\n").encode()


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
        raise InputError(f"{name} is not a GMM Studio {kind}; choose a file saved as one.")
    if read(int, document["version"]) > newest:
        raise InputError(f"{name} was saved by a newer GMM Studio; upgrade to open it.")


def read(kind: type[_Record], value: Any) -> _Record:
    """Build a `kind` from parsed JSON. A field that is absent takes its default."""
    return _read(kind, value)  # type: ignore[no-any-return]


def _read(kind: Any, value: Any) -> Any:
    parts = get_args(kind)
    if get_origin(kind) is UnionType:
        return None if value is None and NoneType in parts else _read(parts[0], value)
    if get_origin(kind) is tuple and isinstance(value, list):
        kinds = [parts[0]] * len(value) if parts[-1] is ... else parts
        return tuple(_read(*pair) for pair in zip(kinds, value, strict=True))
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        given = [field.name for field in fields(kind) if field.name in value.keys()]  # noqa: SIM118
        return kind(**{name: _read(hints[name], value[name]) for name in given})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind(value)
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if type(value) is kind and kind is not float:
        return value
    raise TypeError(f"{value!r} is not {kind}")


def read_array(value: Any, *shape: int) -> Floats:
    array = np.array(value, dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers of shape {shape}")
    return array
