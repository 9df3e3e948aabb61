"""The classes that some rows are known to have: from a column, and from rows named by hand."""

import numpy as np

from gmmstudio.analysis.prepare.categories import MOST_LEVELS, Categorical
from gmmstudio.analysis.prepare.measurements import UsableRows
from gmmstudio.analysis.prepare.row_ranges import rows_named
from gmmstudio.arrays import Integers
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError
from gmmstudio.options.table_options import DataSettings
from gmmstudio.words import quoted


def known_classes(
    table: Table, settings: DataSettings, usable: UsableRows
) -> tuple[Integers | None, tuple[str, ...]]:
    """Each usable row's index (N,) into the classes' names, or -1. None if no class is known."""
    if not (settings.known or settings.known_rows):
        return None, ()
    classes, names = np.full(table.n_rows, -1), list[str]()
    if name := settings.known:
        codes = table.column(name).codes_under(settings)
        found = Categorical.of(table, name, codes, np.ones(table.n_rows, bool))
        classes, names = np.nan_to_num(found.column.values, nan=-1).astype(int), [*found.levels]
    for name, rows in settings.known_rows:
        names += [name] * (name not in names)
        classes[rows_named(rows, table.n_rows, "label")] = names.index(name)
    present, known = np.unique(np.append(usable.take(classes), -1), return_inverse=True)
    if len(present) > MOST_LEVELS + 1:
        raise InputError(f"More than {MOST_LEVELS} classes are known, which is the limit.")
    if len(present) == 1 and settings.known:
        raise InputError(f"No fitted row has a class in {quoted(settings.known)}; label a few.")
    return known[:-1] - 1 if len(present) > 1 else None, tuple(names[c] for c in present[1:])
