"""The fitted rows beside their results, filtered and sorted."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.fit.new_rows import ATYPICAL_BELOW
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.comparison import pair_up
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.cells import is_missing

UNCERTAIN_BELOW = 0.8  # the probability of a row's likeliest cluster: odds of under 4 to 1


class Subset(StrEnum):
    """The filters that the list of rows offers, beside one for each cluster."""

    ALL = "All rows"
    SELECTED = "Selected rows"
    UNCERTAIN = "Uncertain rows"
    ATYPICAL = "Atypical rows"
    DISPUTED = "Disputed rows"


class Field(StrEnum):
    """The columns that a result adds to the list of rows."""

    ROW = "Row"
    CLUSTER = "Cluster"
    PROBABILITY = "Probability"
    TYPICALITY = "Typicality"
    KMEANS = "K-means"


@dataclass(frozen=True, eq=False)
class Listing:
    """The list of rows. Each of its columns is a `Field`, or the name of one in the table."""

    result: Result
    columns: tuple[str, ...]
    fields: dict[Field, Floats | Integers]

    @classmethod
    def of(cls, result: Result) -> Listing:
        """List a result's rows: number and identifier, then results, then the other columns."""
        dataset, scores = result.dataset, result.scores
        fields: dict[Field, Floats | Integers] = {
            Field.ROW: dataset.usable.table_rows(np.arange(dataset.rows.n)) + 1,
            Field.CLUSTER: scores.labels + 1,
            Field.PROBABILITY: scores.confidence,
            Field.TYPICALITY: scores.typicality(dataset.rows),
            Field.KMEANS: result.kmeans_labels + 1,
        }
        identifier = [name for name in [dataset.settings.identifier] if name]
        rest = (name for name in dataset.table.cells.columns if name not in identifier)
        row, *results = fields
        return cls(result, (row, *identifier, *results, *rest), fields)

    def rows_of(self, subset: Subset | int) -> Flags | None:
        """(N,): the rows in a subset or a cluster (0 for noise). None means all of them."""
        match subset:
            case Subset.UNCERTAIN:
                return self.fields[Field.PROBABILITY] < UNCERTAIN_BELOW
            case Subset.ATYPICAL:
                return self.fields[Field.TYPICALITY] < ATYPICAL_BELOW
            case Subset.DISPUTED:
                return pair_up(self.result)[2]
            case int():
                return np.asarray(self.fields[Field.CLUSTER] == subset)
        return None

    def ordered(self, rows: Flags | None, column: int, descending: bool) -> Integers:
        """The indices of some rows, sorted by a column. Ties keep their order; gaps go last."""
        dataset, name = self.result.dataset, self.columns[column]
        index = np.arange(dataset.rows.n) if rows is None else np.flatnonzero(rows)
        if isinstance(name, Field):
            keys = pl.Series(self.fields[name][index])
        elif (numbers := dataset.table.column(name).numbers) is not None:
            keys = pl.Series(numbers[dataset.usable.table_rows(index)], nan_to_null=True)
        else:
            keys = dataset.table.cells[name].gather(dataset.usable.table_rows(index))
            keys = keys.set(is_missing(keys), None) if keys.dtype == pl.String else keys
        return index.take(keys.arg_sort(descending=descending, nulls_last=True).to_numpy())

    def value(self, row: int, column: int) -> object:
        """The content of one cell, for a row that counts among the fitted rows."""
        name = self.columns[column]
        if isinstance(name, Field):
            return self.fields[name][row].item()
        return self.result.dataset.table.cells[name][int(self.fields[Field.ROW][row]) - 1]
