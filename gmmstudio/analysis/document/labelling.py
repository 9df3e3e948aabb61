"""Classes that the user gives to rows by hand."""

import numpy as np

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.prepare.row_ranges import as_ranges, rows_named
from gmmstudio.arrays import Integers


def with_class(document: Document, dataset: Dataset, rows: Integers, name: str) -> Document:
    """Give some rows of the table a known class or, for no name, take back any given by hand."""
    n, settings = document.table.n_rows, document.settings
    classes = {each: rows_named(ranges, n) for each, ranges in settings.data.known_rows}
    for flags in classes.values():
        flags[rows] = False
    if name:
        classes.setdefault(name, np.zeros(n, bool))[rows] = True
    known = tuple((each, as_ranges(flags)) for each, flags in classes.items() if flags.any())
    needed = len({*dataset.known_names, name} - {""})
    if settings.k and settings.k[1] < needed:  # each class has a component
        document = document.with_settings(k=(needed, needed))
    return document.with_data(known_rows=known)
