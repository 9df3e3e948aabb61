"""Categorical columns: which are fitted by default, their levels, and their indicators."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.prepare.measurements import Measurement, measure
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.roles import has_few_codes, sample_of_text
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.options.table_options import DataSettings, Role
from gmmstudio.words import counted, named, quoted

MOST_LEVELS = 50  # each costs a parameter in every component, and a line in every profile
_FEWEST_BY_DEFAULT = 3  # columns: fewer yes-or-no answers cannot identify two latent classes
_ROWS_PER_LEVEL = 5  # on average; words that repeat less often are more likely names

type Levels = Mapping[str, tuple[str, ...]]  # of each categorical column


def default_categories(table: Table, settings: DataSettings) -> tuple[str, ...]:
    """The columns of a table that has nothing else to fit: a few codes or words in each."""
    taken = (settings.label, settings.identifier, settings.weights, settings.known)
    numeric = [c for c in table.columns if c.role is Role.MEASUREMENT and c.name not in taken]
    if not all(map(has_few_codes, numeric)):
        return ()
    names = {column.name for column in numeric}
    if settings.columns is not None:
        names = set(settings.columns) if names >= set(settings.columns) else set()
    else:
        free = set(table.names(Role.CATEGORY)) - set(taken) - dict(settings.roles).keys()
        samples = {name: sample_of_text(table.cells[name]) for name in free}
        names |= {
            c for c, words in samples.items() if len(words) >= _ROWS_PER_LEVEL * words.n_unique()
        }
    found = tuple(column.name for column in table.columns if column.name in names)
    return found if len(found) >= _FEWEST_BY_DEFAULT else ()


def _key(level: str) -> str | float:
    """Equal for the ways in which people write one level: "Yes" and "yes", or "1" and "1.0"."""
    with suppress(ValueError):
        if np.isfinite(number := float(level)):
            return number
    return level.casefold()


@dataclass(frozen=True, eq=False)
class Categorical:
    """A column as levels."""

    levels: tuple[str, ...]
    column: Measurement  # whose values are indices into the levels

    @classmethod
    def of(cls, table: Table, name: str, codes: Sequence[float], wanted: Flags) -> Categorical:
        """With the levels that the `wanted` rows (N,) have, in the order of any numbers."""
        indices, written = table.classes(name, codes)
        numbers, spellings = table.column(name).numbers, dict[str | float, list[str]]()
        counts = np.bincount(indices[wanted] + 1, minlength=len(written) + 1)[1:]
        order = np.flatnonzero(counts)
        if len(order) > 2 * MOST_LEVELS:  # before any work on each of them
            raise _too_many(name, len(order))
        if numbers is not None:
            values = np.zeros(len(written) + 1)
            values[indices] = numbers
            order = order[np.argsort(values[order], kind="stable")]
        for i in order:
            spellings.setdefault(_key(written[i]), []).append(written[i])
        if len(spellings) > MOST_LEVELS:
            raise _too_many(name, len(spellings))
        sizes = dict(zip(written, counts, strict=True))
        levels = tuple(_tidied(max(each, key=sizes.__getitem__)) for each in spellings.values())
        merged = next((each for each in spellings.values() if len(each) > 1), ())
        notices = [Notice(f"{quoted(name)}: read {named(merged)} as one level.")] * bool(merged)
        values = _as_levels(indices, written, levels)
        return cls(levels, _measurement(table, name, codes, values, notices))

    @classmethod
    def like(
        cls, table: Table, name: str, codes: Sequence[float], levels: tuple[str, ...]
    ) -> Categorical:
        """With the levels of a model. Any other value is missing."""
        indices, written = table.classes(name, codes)
        values = _as_levels(indices, written, levels)
        unseen = np.flatnonzero(np.isnan(values) & (indices >= 0))
        notices = [
            Notice(
                f"{quoted(name)}: {counted(len(unseen), 'cell')} with a level that the model has "
                f"not seen, such as {quoted(written[indices[row]])}, taken as missing."
            )
            for row in unseen[:1]
        ]
        return cls(levels, _measurement(table, name, codes, values, notices))


def _tidied(level: str) -> str:
    """A whole number without the ".0" that a typed file gives it."""
    return level.removesuffix(".0") if isinstance(_key(level), float) else level


def _too_many(name: str, count: int) -> InputError:
    return InputError(
        f"{quoted(name)} has {count:,} different values, above the limit of {MOST_LEVELS} levels; "
        "choose a column with fewer."
    )


def _as_levels(indices: Integers, written: Sequence[str], levels: Sequence[str]) -> Floats:
    """(N,): the level of each row, or NaN, given its index among the `written` values, or -1."""
    places = {_key(level): i for i, level in enumerate(levels)}
    return np.array([*(places.get(_key(each), np.nan) for each in written), np.nan])[indices]


def _measurement(
    table: Table, name: str, codes: Sequence[float], values: Floats, notices: list[Notice]
) -> Measurement:
    numbers = table.column(name).numbers
    coded = {} if numbers is None or not codes else measure(name, numbers, codes).coded
    return Measurement(name, values, tuple(codes), coded, tuple(notices))


def with_indicators(values: Floats, levels: Levels) -> Floats:
    """(N, D): `values` with each of its last columns, of indices into levels, as indicators."""
    if not levels:
        return values
    d = values.shape[1] - len(levels)
    indicators = [
        np.where(np.isnan(column), np.nan, np.arange(len(names))[:, None] == column)
        for column, names in zip(values.T[d:], levels.values(), strict=True)
    ]
    return np.vstack([values.T[:d], *indicators]).T


def sizes_of(levels: Levels) -> tuple[int, ...]:
    """How many levels each column has."""
    return tuple(map(len, levels.values()))


def indicator_names(levels: Levels) -> tuple[str, ...]:
    """Such as "smoker = yes", for each level of each column."""
    return tuple(f"{name} = {level}" for name, each in levels.items() for level in each)
