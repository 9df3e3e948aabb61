"""Which columns are numeric, judged on all their rows, and which cells were not understood."""

from collections.abc import Sequence

import numpy as np
lazy import polars as pl

from gmmstudio.data.cells import MISSING_NUMBER, is_missing
from gmmstudio.data.numbers import UNIT_SIGN
from gmmstudio.data.roles import with_default_roles
from gmmstudio.data.table import Column, Role, Table
from gmmstudio.files.tables.decimals import Reading
from gmmstudio.files.tables.grid import no_rows
from gmmstudio.words import counted, listed, on_lines, quoted

_MAX_NOTICES = 8


def tabulate(
    cells: pl.DataFrame, reading: Reading, headings: Sequence[str | None], lines: pl.Series
) -> Table:
    """A table with no name yet, whose columns are numeric if most of what they hold is."""
    columns, notices = [], list(reading.notices)
    floats = reading.values.fill_null(np.nan).rechunk()
    for text, parsed, filled, heading in zip(cells, reading.values, floats, headings, strict=True):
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
        if is_numeric and text.name in reading.dressed and len(units := _units(text, parsed)) > 1:
            notices.append(
                f"Column {quoted(text.name)} mixes {listed(units)}; "
                "each number is taken as written, without converting it."
            )
        columns.append(
            Column(text.name, Role.IGNORED, numbers if is_numeric else None, "", heading)
        )

    if len(notices) > _MAX_NOTICES:
        notices[_MAX_NOTICES:] = [f"Other columns have {len(notices) - _MAX_NOTICES} such notices."]
    return Table("", with_default_roles(columns, cells), cells, tuple(notices))


def _unread_rows(text: pl.Series, parsed: pl.Series) -> pl.Series:
    if parsed.null_count() == text.null_count():
        return no_rows()
    rows = parsed.is_null().arg_true()
    return rows.filter(~is_missing(text.gather(rows), MISSING_NUMBER))


def _units(text: pl.Series, parsed: pl.Series) -> list[str]:
    """The percent and currency signs in a column. A bare number beside 12% might be 0.12."""
    signs = text.filter(parsed.fill_nan(0) != 0).str.extract(UNIT_SIGN, 0).unique()
    bare = ["bare numbers"] if signs.has_nulls() and "%" in signs else []
    return [*signs.drop_nulls().sort(), *bare]
