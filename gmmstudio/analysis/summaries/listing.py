"""The fitted rows beside their results, filtered and sorted."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.comparison import pair_up
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.cells import is_missing

UNCERTAIN_BELOW = 0.8  # the probability of a row's likeliest cluster
ATYPICAL_BELOW = 0.01


class Subset(StrEnum):
    ALL = "All rows"
    SELECTED = "Selected rows"
    UNCERTAIN = "Uncertain rows"
    ATYPICAL = "Atypical rows"
    DISPUTED = "Disputed rows"


class Field(StrEnum):
    ROW = "Row"
    CLUSTER = "Cluster"
    PROBABILITY = "Probability"
    TYPICALITY = "Typicality"
    KMEANS = "K-means"


@dataclass(frozen=True, eq=False)
class Listing:
    """A column is a `Field`, or else the name of one of the table's own."""

    result: Result
    columns: tuple[str, ...]
    fields: dict[Field, Floats | Integers]

    @classmethod
    def of(cls, result: Result) -> Listing:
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
        """A number is that of a cluster, or 0 for noise. None is for all the rows."""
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
        """Ties keep the file's order, and empty cells come last."""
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
        name = self.columns[column]
        if isinstance(name, Field):
            return self.fields[name][row].item()
        return self.result.dataset.table.cells[name][int(self.fields[Field.ROW][row]) - 1]
