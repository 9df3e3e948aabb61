"""Row weights, and the number of observations that they stand for."""

import numpy as np

from gmmstudio.analysis.notices import Notice, read_weights_as
from gmmstudio.analysis.prepare.measurements import measure, numbers_in
from gmmstudio.arrays import Flags, Floats
from gmmstudio.data.name_hints import names_count
from gmmstudio.data.table import Table
from gmmstudio.data.table_kinds import are_counts, counts_column
from gmmstudio.errors import InputError
from gmmstudio.options.table_options import DataSettings, WeightType
from gmmstudio.words import in_rows, quoted


def weights_in(table: Table, settings: DataSettings, outside: Flags | None) -> Floats | None:
    """(N,): counts as they are, or sampling weights that average 1 but for the rows `outside`.

    A missing weight is NaN.
    """
    if not (name := settings.weights):
        return None
    # A count of 99 or 999 is no code, so only those that are given for this column apply.
    given = [code for column, code in settings.missing if column == name]
    weights = numbers_in(table, name)
    if len(bad := np.flatnonzero(((weights < 0) | np.isinf(weights)) & ~np.isin(weights, given))):
        raise InputError(
            f"Weights in {quoted(name)} are negative or infinite ({in_rows(bad)}); correct them."
        )
    weights = measure(name, weights, given).values
    inside = weights if outside is None else weights[~outside]
    if not len(positive := inside[inside > 0]):
        raise InputError(f"No weight in {quoted(name)} is above zero; choose another column.")
    if weight_type_of(table, settings) is WeightType.COUNTS:
        return weights
    return np.asarray(weights / positive.mean())


def weight_type_of(table: Table, settings: DataSettings) -> WeightType:
    """Sampling weights, unless the table shows counts: too large an N would invent clusters."""
    if settings.weight_type is not WeightType.AUTO:
        return settings.weight_type
    column = table.column(settings.weights)
    named_so = names_count(column.name) and are_counts(numbers_in(table, column.name))
    counts = named_so or column is counts_column(table.columns)
    return WeightType.COUNTS if counts else WeightType.SAMPLING


def weights_notice(table: Table, settings: DataSettings, n: float) -> Notice:
    """Says how the weights were read, and the N that follows."""
    name = quoted(settings.weights)
    if weight_type_of(table, settings) is WeightType.COUNTS:
        text = f"Weights in {name} are taken as counts of rows, so N is {n:,.0f}, their total."
        return Notice(text, read_weights_as(WeightType.SAMPLING))
    text = f"Weights in {name} are taken as survey weights that average 1, so N is {n:,.0f}."
    may_count = are_counts(numbers_in(table, settings.weights))
    return Notice(text, read_weights_as(WeightType.COUNTS) if may_count else None)
