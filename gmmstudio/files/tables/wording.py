"""Phrases that the notices and refusals share."""

from collections.abc import Sequence

import polars as pl

EMPTY = "The table is empty; choose one with rows of data."
NO_ROWS = "The table has a header but no rows of data; choose one with data under its header."
_SHOWN = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object] | pl.Series) -> str:
    return ", ".join(map(str, items[:_SHOWN])) + (", …" if len(items) > _SHOWN else "")


def on_lines(lines: Sequence[int] | pl.Series) -> str:
    return f"line{'' if len(lines) == 1 else 's'} {listed(lines)}"


def quoted(cell: str) -> str:
    cell = " ".join(cell.split())
    return f"“{cell if len(cell) <= 40 else cell[:39] + '…'}”"
