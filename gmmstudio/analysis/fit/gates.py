"""Drilling down: sets of rows that are fitted on their own, each inside another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.analysis.prepare.row_ranges import as_ranges, rows_named
from gmmstudio.arrays import Flags, Integers
from gmmstudio.engine.model.grouping import NOISE_NAME
from gmmstudio.options.fit_options import Settings

ALL_ROWS = "All rows"  # the name of the first fit
SEPARATOR = " / "  # between the steps of a path


@dataclass(frozen=True)
class Gate:
    """The rows of one fit, written as for `--rows`. The first fit has no parent."""

    rows: str
    parent: str | None = None  # the rows of the fit from which these were taken
    name: str = ""  # of the cluster or the selection that they were there
    number: int = 0  # of that cluster; 0 for a selection
    clusters: tuple[tuple[str, str], ...] = ()  # the name and rows of each, in this gate's last fit


def ranges_of(dataset: Dataset, chosen: Flags) -> str:
    """Some of a dataset's rows (N,), written as rows of its table."""
    flags = np.zeros(dataset.table.n_rows, bool)
    flags[dataset.usable.table_rows(np.flatnonzero(chosen))] = True
    return as_ranges(flags)


def with_clusters(
    gates: Sequence[Gate], dataset: Dataset, labels: Integers, names: Sequence[str]
) -> tuple[Gate, ...]:
    """The gates, with that of a dataset holding its fit's clusters. `labels` is (N,)."""
    rows = dataset.settings.rows
    named = [*enumerate(names), (-1, NOISE_NAME)]
    clusters = tuple((name, ranges_of(dataset, labels == c)) for c, name in named)
    known = gates if any(gate.rows == rows for gate in gates) else [*gates, Gate(rows)]
    return tuple(replace(g, clusters=clusters) if g.rows == rows else g for g in known)


def inside(settings: Settings, rows: str) -> Settings:
    """For a fit of some rows: the same columns and preparation, with the model left open again."""
    data = replace(settings.data, rows=rows, known="", known_rows=())
    return Settings(data=data, seed=settings.seed, bootstrap=settings.bootstrap, lrt=settings.lrt)


def lineage(gates: Sequence[Gate], rows: str | None) -> list[Gate]:
    """The gate with these rows, after each that it lies in."""
    gate = next((gate for gate in gates if gate.rows == rows), None)
    if gate is None:
        return []
    return [*lineage([other for other in gates if other is not gate], gate.parent), gate]


def path_of(gates: Sequence[Gate], rows: str) -> list[str]:
    """The names that lead to the gate with these rows. Empty for the first fit."""
    steps = lineage(gates, rows)
    return [_name_in(parent, gate) for parent, gate in pairwise(steps)]


def _name_in(parent: Gate, gate: Gate) -> str:
    """A cluster's present name. If it has changed its rows, the name says that it is not there."""
    if not gate.number:
        return gate.name
    present = (name for name, rows in parent.clusters if rows == gate.rows)
    return next(present, f"{gate.name} (earlier fit)")


def paths(gates: Sequence[Gate], n_rows: int) -> pl.Series:
    """(n_rows,): the gates that each row lies in, and then its cluster in the last of them."""
    texts, index = list[str | None]([None]), np.zeros(n_rows, np.intp)
    for gate in sorted(gates, key=lambda gate: len(lineage(gates, gate.rows))):
        steps = path_of(gates, gate.rows)
        parts = [(steps, gate.rows)] * bool(steps)
        for names, rows in parts + [([*steps, name], rows) for name, rows in gate.clusters]:
            index[rows_named(rows, n_rows)] = len(texts)
            texts.append(SEPARATOR.join(names))
    return pl.Series(texts, dtype=pl.String).gather(index)
