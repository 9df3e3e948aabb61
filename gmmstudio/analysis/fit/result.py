"""The outcome of a fit, from which every figure that users see is derived."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.fit.diagnosis import diagnose
from gmmstudio.analysis.fit.model import Model
from gmmstudio.analysis.fit.run import IterationState, Run
from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.table import Notation
from gmmstudio.engine.agreement import Agreement, agreement
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import Scores, classification_entropy, score_rows
from gmmstudio.engine.threads import parallel_map
from gmmstudio.options.table_options import Dialect


@dataclass(frozen=True, eq=False)
class Result:
    """A run and its last state. Clusters are in order of size, unlike the run's components."""

    run: Run
    end: IterationState
    restarts: int = 0  # of components that collapsed or emptied on the way

    @property
    def dataset(self) -> Dataset:
        """The prepared rows that were fitted."""
        return self.run.dataset

    @cached_property
    def model(self) -> Model:
        """What is needed to score other tables, in the file's own units."""
        dataset, mixture, kmeans = self.dataset, self.end.em.mixture, self.end.kmeans
        transform, dialect = dataset.transform, dataset.table.dialect
        columns = map(dataset.table.column, dataset.columns)
        return Model(
            dataset.columns,
            dataset.codes,
            transform,
            self.run.fit.problem.family,
            self._mixture,
            transform.to_file(kmeans.centres[kmeans.by_size]),
            Grouping.by_size(self._mixture),
            replace(self.run.settings, data=dataset.settings),
            {c.name: c.notation for c in columns if c.notation != Notation()},
            Dialect(separator=dialect.separator, decimal=dialect.decimal),
            (_sizes(self.scores.labels, mixture.k), _sizes(self.kmeans_labels, mixture.k)),
        )

    @cached_property
    def _mixture(self) -> Mixture:
        mixture, transform = self.end.em.mixture, self.dataset.transform
        return transform.mixture_to_file(mixture.reordered(mixture.by_size))

    @cached_property
    def scores(self) -> Scores:
        """The cluster, its probability and the density of each fitted row."""
        return score_rows(self.dataset.transform.mixture_to_fit(self._mixture), self.dataset.rows)

    @cached_property
    def kmeans_labels(self) -> Integers:
        """(N,): each row's K-means cluster, where 0 is the largest."""
        kmeans = self.end.kmeans
        return nearest_centres(self.dataset.rows, kmeans.centres[kmeans.by_size])

    @cached_property
    def criteria(self) -> Criteria:
        """The log-likelihood and information criteria, in the file's own units."""
        rows = self.dataset.rows
        return Criteria(
            self.end.em.log_likelihood - self.dataset.log_jacobian,
            self.run.fit.problem.n_parameters(self.model.mixture.k),
            rows.total_weight,
            classification_entropy(self.scores, rows),
        )

    @cached_property
    def inertia(self) -> float:
        """K-means' sum of squared distances to its centres, in the file's own units."""
        rows, kmeans = self.dataset.rows, self.end.kmeans
        if not self.dataset.settings.standardize:
            return kmeans.inertia
        centres, labels = kmeans.centres[kmeans.by_size].T.copy(), self.kmeans_labels

        def by_column(block: slice) -> Floats:
            squares = np.square(rows.values[block].T - centres.take(labels[block], axis=1))
            return np.asarray(np.einsum("jn,n->j", np.fmax(squares, 0), rows.weights_of(block)))

        scales = self.dataset.transform.scales
        return float(np.sum(parallel_map(by_column, rows.blocks()), axis=0) @ scales**2)

    @cached_property
    def agreements(self) -> tuple[Agreement, Agreement] | None:
        """How well the mixture, and K-means, match the known classes, if there are any."""
        classes = self.dataset.classes
        if classes is None:
            return None
        return agreement(classes, self.scores.labels), agreement(classes, self.kmeans_labels)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """The notices about the fit, then those about the data."""
        found = diagnose(self.run, self.end.em, self.scores.labels, self.restarts)
        return (*found, *self.dataset.notices)

    def precomputed(self) -> Result:
        """Compute now, on this thread, what would otherwise be computed when first read."""
        _ = self.criteria, self.inertia, self.agreements, self.notices
        return self

    def assignments(self, model: Model | None = None) -> dict[str, pl.Series]:
        """The columns that an export adds. `model` may be this one under other names."""
        return (model or self.model).assign(self.dataset.rows, self.dataset.usable)


def _sizes(labels: Integers, k: int) -> tuple[int, ...]:
    return tuple(np.bincount(labels + 1, minlength=k + 1)[1:].tolist())


def finish(run: Run) -> Result:
    """Run EM and K-means to their ends, keeping only the last state."""
    restarts = 0
    for state in run.timeline():
        restarts += state.restarts
    return Result(run, state, restarts)
