"""A fitted model without its rows: all that is needed to score a table or to sample from it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.prepare.categories import Categorical, Levels, sizes_of, with_indicators
from gmmstudio.analysis.prepare.measurements import (
    Measurement,
    UsableRows,
    codes_in_doubt,
    codes_read,
    measure,
    usable_rows,
)
from gmmstudio.arrays import Floats
from gmmstudio.data.generators import check_row_count
from gmmstudio.data.missing_codes import codes_out_of_range
from gmmstudio.data.name_hints import names_money
from gmmstudio.data.notations import read_column
from gmmstudio.data.table import Notation, Table
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.grouping import NOISE_NAME, Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.model.transform import Transform
from gmmstudio.errors import InputError
from gmmstudio.memory import require_memory
from gmmstudio.options.fit_options import Distribution, Settings
from gmmstudio.options.parsing import MissingCodes
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import counted, named, quoted

# Signs that a table is in other units than the model's. All are loose, to avoid false alarms.
_ATYPICAL = 1e-3  # a typicality that one row in 1,000 falls below, if the model is right
_ATYPICAL_SHARE = 0.25  # of the rows, on top of the noise's share
_FAR = 3.0  # standard deviations, within which lies 99.7% of a Gaussian
_NARROW = 10.0  # times narrower than every cluster, as after a change from mm to cm


class Sizes(NamedTuple):
    """How many of the fitted rows are likeliest to be in each."""

    clusters: tuple[int, ...] = ()
    components: tuple[int, ...] = ()
    kmeans: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted mixture, with its clusters and its components each in order of size."""

    columns: tuple[str, ...]  # the measurements
    codes: dict[str, tuple[float, ...]]  # the values of each column that mean "missing"
    transform: Transform
    family: Family
    mixture: Mixture  # describes the clusters, in the file's own units
    components: Mixture  # gives the density, in transformed units
    grouping: Grouping
    names: tuple[str, ...]  # of the clusters
    kmeans_centres: Floats  # (C, d), in the file's own units
    settings: Settings
    notations: dict[str, Notation] = field(default_factory=dict)  # of the columns that have one
    dialect: Dialect = field(default_factory=Dialect)  # the fitted file's separator and decimal
    sizes: Sizes = field(default_factory=Sizes)  # unknown for a model from a file
    levels: Levels = frozendict()  # of each categorical column, whose indicators follow `columns`

    @property
    def fitted(self) -> tuple[str, ...]:
        """The columns that a table needs: the measurements, then the categorical ones."""
        return *self.columns, *self.levels

    @property
    def probabilities(self) -> list[dict[str, dict[str, float]]]:
        """For each cluster and categorical column, the probability of each level."""
        return [self.by_level(means[len(self.columns) :]) for means in self.mixture.means]

    def by_level(self, values: Floats) -> dict[str, dict[str, Any]]:
        """A value for each indicator (L, …), by its column and its level."""
        each = iter(values.tolist())
        return {name: {level: next(each) for level in own} for name, own in self.levels.items()}

    @cached_property
    def scaled_mixture(self) -> Mixture:
        """The components in the units in which they were fitted."""
        return self.transform.scaled(self.components)

    @property
    def transforms(self) -> dict[str, str]:
        """Each transformed column, with the name of its function."""
        return self.transform.names(self.columns)

    @property
    def distribution(self) -> Distribution:
        """That of each component."""
        return Distribution.GAUSSIAN if math.isinf(self.components.dof) else Distribution.T

    def assign(self, rows: Rows, usable: UsableRows) -> dict[str, pl.Series]:
        """The result columns for scaled rows, with one cell for each row of their table."""
        scores = score_rows(self.scaled_mixture, rows, True, self.grouping)
        clusters = pl.Series(scores.labels + 1)
        probabilities = scores.probabilities[:, : self.mixture.k]
        columns = {
            "cluster": clusters,
            "cluster_name": pl.Series([NOISE_NAME, *self.names]).gather(clusters),
            **{f"p_{number}": each for number, each in enumerate(probabilities.T, 1)},
            "uncertainty": np.maximum(1 - scores.confidence, 0),
            "log_density": scores.log_density - self.transform.log_jacobians(rows),
            "typicality": scores.typicality(rows),
            "kmeans_cluster": nearest_centres(rows, self.transform.to_fit(self.kmeans_centres)) + 1,
        }
        return {name: usable.spread(pl.Series(column)) for name, column in columns.items()}

    def rows_of(
        self, table: Table, missing: MissingCodes = ()
    ) -> tuple[Rows, UsableRows, list[Notice]]:
        """Another table's rows in the units of the fit. Its columns are matched by name.

        Only the model says how a cell is read, so a row scores the same in any table.
        `missing` has further codes, each for a column or ("") for all.
        """
        present = set(table.cells.columns)
        if absent := [name for name in self.fitted if name not in present]:
            raise InputError(
                f"{table.name} lacks {named(absent)}, which the model needs; add or rename."
            )
        measured = [self._measure(table, j, missing) for j in range(len(self.columns))]
        columns = measured + [
            Categorical.like(table, name, self._codes_of(name, missing), levels).column
            for name, levels in self.levels.items()
        ]
        usable, values, row_notices = usable_rows(columns)
        notices = [
            *map(Notice, table.notices),
            *(notice for column in columns for notice in column.notices),
            *codes_read(columns),
            *codes_in_doubt(table, measured),
            *row_notices,
        ]
        scaled = self.transform.to_fit(with_indicators(values, self.levels))
        # With no usable row, any will do to give the columns, whose cells are all empty.
        scaled = scaled if len(scaled) else self.scaled_mixture.means
        return Rows(scaled, None, sizes_of(self.levels)), usable, notices

    def _codes_of(self, name: str, missing: MissingCodes) -> list[float]:
        return [*self.codes.get(name, ()), *(code for at, code in missing if at in ("", name))]

    def _measure(self, table: Table, j: int, missing: MissingCodes) -> Measurement:
        name, data = self.columns[j], self.settings.data
        values, unread = read_column(table, name, self.notations.get(name, Notation()))
        codes = self._codes_of(name, missing)
        if not data.keep_codes:
            codes += table.column(name).declared_codes
            low, high = self._plausible_range[:, j]
            codes += codes_out_of_range(values, low, high, names_money(name))
        column = measure(name, values, tuple(dict.fromkeys(codes)))
        reasons = {"not understood": unread}
        if function := self.transform.functions.get(j):
            outside = function.outside(column.values)
            column = replace(column, values=np.where(outside, np.nan, column.values))
            reasons[f"outside the model's {function} scale, which needs {function.needs}"] = int(
                outside.sum()
            )
        notices = (
            Notice(f"{quoted(name)}: {counted(count, 'cell')} {reason}, and taken as missing.")
            for reason, count in reasons.items()
            if count
        )
        return replace(column, notices=(*column.notices, *notices))

    @cached_property
    def _plausible_range(self) -> Floats:
        """(2, d): the range of each column that holds the clusters, and all that was fitted."""
        mixture = self.components.as_gaussians
        reach = _FAR * np.sqrt(mixture.variances)
        low, high = (mixture.means - reach).min(axis=0), (mixture.means + reach).max(axis=0)
        # A saved model has the widths of its noise box, but not its place.
        widths = 0 if mixture.box is None else np.ptp(mixture.box, axis=0)
        spare = np.maximum(widths - (high - low), 0)
        return self.transform.undone(np.array([low - spare, high + spare]))

    def require_memory_to_score(self, table: Table) -> None:
        """Refuse a table whose results would not fit. The bytes a row are measured peaks."""
        row_bytes = 70 + 16 * self.mixture.k + 8 * self.mixture.d
        require_memory(table.n_rows * row_bytes, f"score {table.n_rows:,} rows")

    def misfit(self, rows: Rows, typicality: pl.Series) -> list[Notice]:
        """A notice if scaled rows look unlike those that were fitted."""
        means, spreads = self.scaled_mixture.means, np.sqrt(self.scaled_mixture.variances)
        far = np.abs((rows.means - means) / spreads).min(axis=0) > _FAR
        far &= (rows.means < means.min(axis=0)) | (rows.means > means.max(axis=0))
        # A few rows can be close together by chance.
        narrow = (rows.scales < spreads.min(axis=0) / _NARROW) & (rows.n >= 20)
        suspect = np.flatnonzero((far | narrow) & ~np.isnan(rows.box[0]))
        suspect = suspect[suspect < rows.n_measured]
        share = (typicality < _ATYPICAL).sum() / rows.n
        if not len(suspect) and share < _ATYPICAL_SHARE + self.mixture.noise_weight:
            return []
        which = named([self.columns[j] for j in suspect]) or "its columns"
        text = f"This data lies far from the model ({share:.0%} of its rows fit no cluster)"
        return [Notice(f"{text}; check the units of {which}.")]

    def sample(self, n: int, seed: int) -> Table:
        """Draw a table of n rows from the mixture, with a column for each row's cluster."""
        check_row_count(n)
        points, labels = sample_from(self.components, n, np.random.default_rng(seed))
        points, labels = self.transform.undone(points), self.grouping.labels_of(labels)
        label = "label"
        while label in self.fitted:
            label = f"true_{label}"
        columns = dict(zip(self.columns, np.ascontiguousarray(points.T), strict=False))
        edges = accumulate(sizes_of(self.levels), initial=len(self.columns))
        words = {
            name: pl.Series(levels).gather(points[:, first:last].argmax(axis=1))
            for (name, levels), (first, last) in zip(
                self.levels.items(), pairwise(edges), strict=True
            )
        }
        return Table.of_numbers("Sample", columns, {**words, label: labels + 1})
