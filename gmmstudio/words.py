"""Phrases that the notices and refusals share."""

from collections.abc import Collection
from itertools import islice
from typing import Any

_SHOWN = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Collection[Any]) -> str:
    return ", ".join(map(str, islice(items, _SHOWN))) + (", …" if len(items) > _SHOWN else "")


def on_lines(lines: Collection[Any]) -> str:
    return f"line{'' if len(lines) == 1 else 's'} {listed(lines)}"


def shortened(text: str, length: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(cell: str) -> str:
    return f"“{shortened(cell)}”"


def in_rows(indices: Collection[Any]) -> str:
    """Rows of data as the user counts them, from 1."""
    numbers = [index + 1 for index in islice(indices, _SHOWN + 1)]
    return f"row{'' if len(numbers) == 1 else 's'} {listed(numbers)}"


def named(names: Collection[str]) -> str:
    return listed([quoted(name) for name in names])
