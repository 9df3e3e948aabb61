"""JSON text for documents that may hold matrices of millions of numbers."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
lazy import msgspec


def on_one_line(value: Any) -> str:
    """In ASCII, which every console can show."""
    return "".join(_parts(value, "", "", ensure_ascii=True))


def indented(value: Any) -> str:
    """With each list of numbers, such as a row of a matrix, on one line. NaN is refused."""
    return "".join(_parts(value, "\n", "  ", ensure_ascii=False, allow_nan=False))


def _parts(value: Any, margin: str, step: str, **options: Any) -> Iterator[str]:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, np.ndarray) and value.ndim == 1 and np.isfinite(value).all():
        yield (
            msgspec.json.encode(value.tolist()).decode().replace(",", ", ")
        )  # ten times json's speed
        return
    value = list(value) if isinstance(value, np.ndarray) else value
    if isinstance(value, Mapping) and value:
        brackets, items = (
            "{}",
            [(f"{json.dumps(str(key), **options)}: ", value[key]) for key in value],
        )
    elif isinstance(value, list | tuple) and not all(isinstance(x, int | float) for x in value):
        brackets, items = "[]", [("", each) for each in value]
    else:
        yield json.dumps(value, default=_plain, **options)
        return
    for i, (key, item) in enumerate(items):
        yield f"{',' if i else brackets[0]}{margin + step or ' ' * bool(i)}{key}"
        yield from _parts(item, margin + step, step, **options)
    yield margin + brackets[1]


def _plain(value: Any) -> Any:
    """What msgspec reads back as this value, such as Base64 for bytes."""
    return msgspec.to_builtins(value, enc_hook=lambda scalar: scalar.item())
