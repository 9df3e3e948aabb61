"""Column names that differ from each other."""

import re
import unicodedata
from collections.abc import Iterable


def names_for(headings: Iterable[str | None]) -> list[str]:
    """Tidy names for header cells, which may be blank or repeated."""
    names = (
        unicodedata.normalize("NFC", " ".join((heading or "").split())) or f"column_{position}"
        for position, heading in enumerate(headings, 1)
    )
    # polars would take * and ^…$ for patterns that select other columns.
    return made_unique(re.sub(r"^(\*|\^.*\$)$", r"\1_", name) for name in names)


def made_unique(names: Iterable[str]) -> list[str]:
    """Later namesakes become name_2, name_3, … while every other name stays."""
    names = list(names)
    taken = set(names)
    copies: dict[str, int] = {}
    unique = []
    for name in names:
        if name not in copies:
            copies[name] = 1
            unique.append(name)
            continue
        while (candidate := f"{name}_{copies[name] + 1}") in taken:
            copies[name] += 1
        taken.add(candidate)
        unique.append(candidate)
    return unique
