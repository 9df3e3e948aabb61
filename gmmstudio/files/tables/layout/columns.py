"""Which columns are numeric, judged on all their rows, and which cells were not understood."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
lazy import polars as pl

from gmmstudio.data.cells import MISSING_NUMBER, UNIT_SIGN, is_missing
from gmmstudio.data.notations import units_in
from gmmstudio.data.roles import sample_of_text, with_default_roles
from gmmstudio.data.table import Column, Notation, Table
from gmmstudio.files.tables.layout.decimals import Reading
from gmmstudio.files.tables.layout.grid import no_rows
from gmmstudio.options.table_options import Role
from gmmstudio.words import counted, listed, named, on_lines, quoted

_MAX_NOTICES = 8  # more would bury the table's other notices
_SCALE_LENGTHS = range(4, 12)  # up to a scale of 0 to 10; fewer answers are categories
_LEAST_ITEMS = 3  # columns with the same answers; two may share them by chance
_PLAIN = Notation()
_SELECTOR = re.compile(r"\*|\^.*\$")  # names that polars would take for patterns


@dataclass(frozen=True)
class Declaration:
    """What a file itself says about a column."""

    heading: str | None
    role: Role | None = None
    codes: tuple[float, ...] = ()  # that mean "no value"
    description: str = ""
    reason: str = "as the file declares"  # for the role


def tabulate(
    cells: pl.DataFrame, reading: Reading, declared: Sequence[Declaration], lines: pl.Series
) -> Table:
    """A table with no name yet, whose columns are numeric if most of what they hold is."""
    columns, notices = [], list(reading.notices)
    for text, parsed, given in zip(cells, reading.values, declared, strict=True):
        name, numbers = text.name, parsed.to_numpy()
        numbers.flags.writeable = False
        n_numbers = len(numbers) - int(np.count_nonzero(np.isnan(numbers)))
        unread = (
            _unread_rows(text, parsed) if n_numbers and name in reading.not_plain else no_rows()
        )
        is_numeric = n_numbers > len(unread)
        # A column with a fifth of numbers or less is plainly text, and needs no notice.
        if 0 < len(unread) < 4 * n_numbers:
            notices.append(
                f"Column {quoted(name)} has {counted(len(unread), 'cell')} not understood as "
                f"a number, such as {quoted(text[unread[0]])} ({on_lines(lines.gather(unread))}), "
                + ("taken as missing." if is_numeric else "so it is taken as text.")
            )
        if name in reading.not_plain:
            notices += _mixed_signs(text, parsed) if is_numeric else _mixed_units(text)
        role, reason = (given.role, given.reason) if given.role else (Role.IGNORED, "")
        column = Column(
            name,
            role,
            numbers if is_numeric else None,
            reason,
            given.heading,
            given.description,
            reading.notations.get(name, _PLAIN) if is_numeric else _PLAIN,
            given.codes,
        )
        columns.append(column)

    if len(notices) > _MAX_NOTICES:
        notices[_MAX_NOTICES:] = [f"Other columns have {len(notices) - _MAX_NOTICES} such notices."]
    table = with_default_roles(Table("", tuple(columns), cells))
    return replace(table, notices=(*notices, *_scales_in_words(table), *_unknown_scales(table)))


def _unread_rows(text: pl.Series, parsed: pl.Series) -> pl.Series:
    """The indices of the cells that are neither numbers nor missing."""
    if parsed.null_count() == text.null_count():
        return no_rows()
    rows = parsed.is_null().arg_true()
    return rows.filter(~is_missing(text.gather(rows), MISSING_NUMBER))


def _mixed_signs(text: pl.Series, parsed: pl.Series) -> list[str]:
    """A notice if a column mixes percent or currency signs, or 12% with a bare 0.12."""
    if not text.str.contains(UNIT_SIGN).any():  # far quicker than extracting them
        return []
    found = text.filter(parsed.fill_nan(0) != 0).str.extract(UNIT_SIGN, 0).unique()
    bare = ["bare numbers"] if found.has_nulls() and "%" in found else []
    signs = [*found.drop_nulls().sort(), *bare]
    notice = (
        f"Column {quoted(text.name)} mixes {listed(signs)}; "
        "each number is taken as written, without converting it."
    )
    return [notice] if len(signs) > 1 else []


def _mixed_units(text: pl.Series) -> list[str]:
    units = units_in(text)
    notice = (
        f"Column {quoted(text.name)} mixes units ({named(units)}), so it is taken as text; "
        "convert it to one unit to fit it."
    )
    return [notice] if 1 < len(units) <= 3 else []  # more are the letters of codes such as 12B


def _scales_in_words(table: Table) -> list[str]:
    """A notice for each scale in words, since we and not the file chose its numbers."""
    by_scale: dict[Notation, list[Column]] = {}
    for column in table.columns:
        if column.notation.words:
            by_scale.setdefault(column.notation, []).append(column)
    notices = []
    for notation, columns in by_scale.items():
        firsts = {number: word for word, number in reversed(notation.words)}
        low, high = min(firsts), max(firsts)
        notices.append(
            f"Read the answers in {named([column.name for column in columns])} as numbers, "
            f"from {low} ({firsts[low]}) to {high} ({firsts[high]})."
        )
    return notices


def _unknown_scales(table: Table) -> list[str]:
    """A notice for text columns with the same few answers: ratings of an unknown order."""
    texts = (c.name for c in table.columns if c.numbers is None and c.role is Role.CATEGORY)
    answers = {name: frozenset(sample_of_text(table.cells[name]).unique()) for name in texts}
    return [
        f"{named([name for name in answers if answers[name] <= words])} hold answers in words "
        "whose order is not known; write them as numbers to fit them."
        for words, n_columns in Counter(answers.values()).items()
        if n_columns >= _LEAST_ITEMS and len(words) in _SCALE_LENGTHS
    ]


def names_for(headings: Iterable[str | None]) -> list[str]:
    """Tidy names for header cells, which may be blank or repeated."""
    names = (
        unicodedata.normalize("NFC", " ".join((heading or "").split())) or f"column_{position}"
        for position, heading in enumerate(headings, 1)
    )
    return made_unique([f"{name}_" if _SELECTOR.fullmatch(name) else name for name in names])


def made_unique(names: Sequence[str]) -> list[str]:
    """Repeats of a name become name_2, name_3, …, skipping any that is already a name."""
    taken = set(names)

    def variants(name: str) -> Iterator[str]:
        yield name
        yield from (f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)

    unused = {name: variants(name) for name in taken}
    return [next(unused[name]) for name in names]
