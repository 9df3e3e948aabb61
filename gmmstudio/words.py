"""Phrases shared by notices and error messages."""

from collections.abc import Collection
from itertools import islice
from typing import Any

_SHOWN = 5  # items in a list, so that a message stays one short sentence


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Collection[Any]) -> str:
    """The first few items joined by commas, with an ellipsis if there are more."""
    return ", ".join(map(str, islice(items, _SHOWN))) + (", …" if len(items) > _SHOWN else "")


def on_lines(lines: Collection[Any]) -> str:
    """Line numbers as a phrase, such as "lines 3, 8"."""
    return f"line{'' if len(lines) == 1 else 's'} {listed(lines)}"


def shortened(text: str, length: int = 40) -> str:
    """The text on one line, cut to `length` characters with an ellipsis."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(cell: str) -> str:
    """A cell's text, shortened and in quotation marks."""
    return f"“{shortened(cell)}”"


def in_rows(indices: Collection[Any]) -> str:
    """Row indices from 0 as a phrase that counts from 1: [0, 4] gives "rows 1, 5"."""
    numbers = [index + 1 for index in islice(indices, _SHOWN + 1)]
    return f"row{'' if len(numbers) == 1 else 's'} {listed(numbers)}"


def named(names: Collection[str]) -> str:
    """The first few names, quoted and joined by commas."""
    return listed([quoted(name) for name in names])
