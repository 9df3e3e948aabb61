"""A model applied to another table, and how its rows compare with those that were fitted."""

from dataclasses import dataclass

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.prepare.measurements import UsableRows
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.table import Table
from gmmstudio.engine.data.rows import Rows
from gmmstudio.options.parsing import MissingCodes
from gmmstudio.words import counted

ATYPICAL_BELOW = 0.01  # in typicality: 1% of the rows, if the model is right

type _Columns = dict[str, pl.Series]  # an alias, so that the dataclass does not import polars


@dataclass(frozen=True, eq=False)
class NewRows:
    """The n rows of another table that could be scored. Noise comes last among the clusters."""

    model: Model
    table: Table
    usable: UsableRows
    rows: Rows  # in the units of the fit
    assignments: _Columns  # the columns that an export adds
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, model: Model, table: Table, missing: MissingCodes = ()) -> NewRows:
        """Score a table. `missing` has further codes, each for a column or ("") for all."""
        model.require_memory_to_score(table)
        rows, usable, notices = model.rows_of(table, missing)
        assigned = model.assign(rows, usable)
        notices += model.misfit(rows, assigned["typicality"])
        return cls(model, table, usable, rows, assigned, tuple(notices))

    def _column(self, name: str) -> np.ndarray:
        return self.assignments[name].drop_nulls().to_numpy()

    @property
    def labels(self) -> Integers:
        """(n,): each row's likeliest cluster, from 0, or -1 for noise."""
        return np.asarray(self._column("cluster") - 1)

    @property
    def atypical(self) -> Flags:
        """(n,): the rows that lie farther out than 99% of their cluster, or are noise."""
        return self._column("typicality") < ATYPICAL_BELOW

    @property
    def shares(self) -> Floats:
        """(C + 1,): each cluster's mean probability, which is what a fitted weight is."""
        columns = (self.assignments[f"p_{c + 1}"] for c in range(self.model.mixture.k))
        shares = np.array([each.mean() or 0.0 for each in columns], float)
        return np.append(shares, max(1 - shares.sum(), 0) * shares.any())

    def counts(self, chosen: Flags | slice = slice(None)) -> Integers:
        """(C + 1,): how many of the rows, or of some (n,), each cluster has."""
        return np.roll(np.bincount(self.labels[chosen] + 1, minlength=self.model.mixture.k + 1), -1)

    @property
    def sentence(self) -> str:
        """How many rows were scored, and how many of them are atypical."""
        n, odd = len(self.labels), int(np.count_nonzero(self.atypical))
        scored = f"{self.table.name}: {counted(n, 'row')} scored."
        if not (n and self.model.columns):
            return scored
        expected = ATYPICAL_BELOW + self.model.mixture.noise_weight
        return (
            f"{scored} {odd:,} ({odd / n:.1%}) {'is' if odd == 1 else 'are'} atypical, where the "
            f"model expects {expected:.0%}."
        )
