"""Which columns are numeric, judged on all their rows, and which cells were not understood."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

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

_MAX_NOTICES = 8
_SCALE_LENGTHS = range(4, 12)
_LEAST_ITEMS = 3  # columns with the same answers that make a questionnaire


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
    floats = reading.values.fill_null(np.nan).rechunk()
    for text, parsed, filled, given in zip(cells, reading.values, floats, declared, strict=True):
        numbers = filled.to_numpy()
        n_numbers = len(numbers) - int(np.count_nonzero(np.isnan(numbers)))
        unread = _unread_rows(text, parsed) if n_numbers else no_rows()
        is_numeric = n_numbers > len(unread)
        # A few numbers in a column of text are no news.
        if 0 < len(unread) < 4 * n_numbers:
            notices.append(
                f"Column {quoted(text.name)} has {counted(len(unread), 'cell')} not understood as "
                f"a number, such as {quoted(text[unread[0]])} ({on_lines(lines.gather(unread))}), "
                + ("taken as missing." if is_numeric else "so it is taken as text.")
            )
        if text.name in reading.dressed:
            notices += _mixed_signs(text, parsed) if is_numeric else _mixed_units(text)
        notation = reading.notations.get(text.name, Notation()) if is_numeric else Notation()
        column = Column(text.name, Role.IGNORED, numbers if is_numeric else None)
        columns.append(_as_declared(replace(column, notation=notation), given))

    if len(notices) > _MAX_NOTICES:
        notices[_MAX_NOTICES:] = [f"Other columns have {len(notices) - _MAX_NOTICES} such notices."]
    table = with_default_roles(Table("", tuple(columns), cells))
    return replace(table, notices=(*notices, *_scales_in_words(table), *_unknown_scales(table)))


def _as_declared(column: Column, given: Declaration) -> Column:
    column = replace(
        column, heading=given.heading, description=given.description, declared_codes=given.codes
    )
    return replace(column, role=given.role, reason=given.reason) if given.role else column


def _unread_rows(text: pl.Series, parsed: pl.Series) -> pl.Series:
    if parsed.null_count() == text.null_count():
        return no_rows()
    rows = parsed.is_null().arg_true()
    return rows.filter(~is_missing(text.gather(rows), MISSING_NUMBER))


def _mixed_signs(text: pl.Series, parsed: pl.Series) -> list[str]:
    """For percent and currency signs. A bare number beside 12% might be 0.12."""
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
    """The numbers that words were given are a choice of ours, so each scale is spelt out."""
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
    """Several text columns with the same few answers are ratings whose order we do not know."""
    texts = (c.name for c in table.columns if c.numbers is None and c.role is Role.CATEGORY)
    answers = {name: frozenset(sample_of_text(table.cells[name]).unique()) for name in texts}
    return [
        f"{named([name for name in answers if answers[name] <= words])} hold answers in words "
        "whose order is not known; write them as numbers to fit them."
        for words, count in Counter(answers.values()).items()
        if count >= _LEAST_ITEMS and len(words) in _SCALE_LENGTHS
    ]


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
