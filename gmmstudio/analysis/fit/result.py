"""The outcome of a fit, from which every figure that users see is derived."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap

import numpy as np
lazy import polars as pl

from gmmstudio.analysis.fit.diagnosis import diagnose
from gmmstudio.analysis.fit.gates import Gate, lineage, paths, ranges_of, with_clusters
from gmmstudio.analysis.fit.model import Model, Sizes
from gmmstudio.analysis.fit.moments import memberships, observed_moments
from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.run import IterationState, Run
from gmmstudio.analysis.fit.uncertainty import Uncertainty, uncertainty_of
from gmmstudio.analysis.fit.verdict import Verdict, verdict_on
from gmmstudio.analysis.notices import Notice
from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.data.table import Notation
from gmmstudio.engine.agreement import Agreement, agreement
from gmmstudio.engine.clusters.cut_offs import CutOff, cut_offs
from gmmstudio.engine.clusters.joining import join_components
from gmmstudio.engine.clusters.steadiness import steadiness
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.model.criteria import Criteria
from gmmstudio.engine.model.grouping import Grouping, Tree, default_name
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import (
    Scores,
    classification_entropy,
    relative_entropy,
    score_rows,
)
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import parallel_map
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.table_options import Dialect


@dataclass(frozen=True, eq=False)
class Result:
    """A run and its last state. Clusters are in order of size, unlike the run's components."""

    run: Run
    end: IterationState
    restarts: int = 0  # of components that collapsed or emptied on the way
    gates: tuple[Gate, ...] = ()  # of a drill-down that led here
    outer_settings: tuple[Settings, ...] = ()  # of the fit in each gate before the last
    new_rows: NewRows | None = None  # of another table that the model was applied to
    _resampled: dict[tuple[int, ...], Uncertainty] = field(default_factory=dict, init=False)

    @property
    def dataset(self) -> Dataset:
        """The prepared rows that were fitted."""
        return self.run.dataset

    @cached_property
    def model(self) -> Model:
        """What is needed to score other tables, in the file's own units."""
        dataset, kmeans, (scaled, grouping) = self.dataset, self.end.kmeans, self._largest_first
        transform, dialect = dataset.transform, dataset.table.dialect
        columns = map(dataset.table.column, dataset.columns)
        components, count = transform.unscaled(scaled), grouping.n_clusters
        labels = (
            score_rows(scaled, dataset.rows).labels if grouping.has_joins else self.scores.labels
        )
        data = replace(dataset.settings, transforms=self.run.settings.data.transforms)
        return Model(
            dataset.columns,
            dataset.codes,
            transform,
            self.run.fit.problem.family,
            self.observed if transform.functions else grouping.pooled(components.as_gaussians),
            components,
            grouping,
            tuple(starmap(default_name, enumerate(dataset.known_names_of(scaled, grouping), 1))),
            transform.to_file(kmeans.centres[kmeans.by_size]),
            replace(self.run.settings, data=data),
            {c.name: c.notation for c in columns if c.notation != Notation()},
            Dialect(separator=dialect.separator, decimal=dialect.decimal),
            Sizes(
                _sizes(self.scores.labels, count),
                _sizes(labels, scaled.k),
                _sizes(self.kmeans_labels, count),
            ),
            dataset.levels,
        )

    @cached_property
    def _largest_first(self) -> tuple[Mixture, Grouping]:
        return self.run.grouping.largest_first(self.end.em.mixture)

    @cached_property
    def observed(self) -> Mixture:
        """The clusters' means and covariances as their rows give them, in the file's own units."""
        return observed_moments(self.dataset, *self._largest_first)

    @cached_property
    def scores(self) -> Scores:
        """The cluster, its probability and the density of each fitted row."""
        (mixture, grouping), transform = self._largest_first, self.dataset.transform
        # Through the model's units, so that a saved model gives the same labels to the last digit.
        scaled = transform.scaled(transform.unscaled(mixture))
        return score_rows(scaled, self.dataset.rows, grouping=grouping)

    @cached_property
    def tree(self) -> Tree:
        """The joins of the run's components."""
        return self.run.tree or join_components(self.end.em.mixture, self.run.fit.problem.sample)

    @cached_property
    def steadiness(self) -> Floats:
        """(C,): from 0 to 1, how much of each cluster is found again in resampled rows."""
        return steadiness(self.run.fit.problem, *self._largest_first)

    @cached_property
    def cut_offs(self) -> list[CutOff]:
        """For one column: where the likeliest cluster changes, in the file's own units."""
        to_file = self.dataset.transform.to_file
        return [cut._replace(value=to_file(np.array([cut.value])).item()) for cut in self._cut_offs]

    @cached_property
    def _cut_offs(self) -> list[CutOff]:
        rows = self.dataset.rows
        return cut_offs(*self._largest_first, *rows.box[:, 0]) if rows.d == 1 else []

    def uncertainty(self, monitor: Monitor = SILENT, medians: tuple[int, ...] = ()) -> Uncertainty:
        """Bootstrap the weights, means and cut-offs, and the medians of some columns, once."""
        if self.run.settings.prior:
            raise InputError("The bootstrap refits by EM; set the prior to 0, or to None.")
        known = (found for key, found in [*self._resampled.items()] if set(key) >= set(medians))
        if (found := next(known, None)) is None:
            found = uncertainty_of(self.run, *self._largest_first, self._cut_offs, medians, monitor)
            self._resampled[medians] = found
        return found

    def memberships(self, rows: Rows) -> Floats:
        """(C, n): the weight of each of some fitted rows, shared among the clusters."""
        return memberships(*self._largest_first, rows, rows.weights_of())

    @cached_property
    def verdict(self) -> Verdict:
        """How many groups there are, how sure that is, and the next most reasonable reading."""
        return verdict_on(self.run, self.end.em, self.tree, self.scores, self.steadiness)

    @cached_property
    def kmeans_labels(self) -> Integers:
        """(N,): each row's K-means cluster, where 0 is the largest."""
        kmeans = self.end.kmeans
        return nearest_centres(self.dataset.rows, kmeans.centres[kmeans.by_size])

    @cached_property
    def criteria(self) -> Criteria:
        """The log-likelihood and information criteria, in the file's own units."""
        rows, mixture = self.dataset.rows, self.end.em.mixture
        by_component = score_rows(mixture, rows) if self.run.grouping.has_joins else self.scores
        return Criteria(
            self.end.em.log_likelihood - self.dataset.log_jacobian,
            self.run.fit.problem.n_parameters(mixture.k),
            rows.total_weight,
            classification_entropy(by_component, rows),
        )

    @cached_property
    def entropy(self) -> float:
        """The clusters' relative entropy: 1 if each row is sure of its cluster, 0 if none is."""
        mixture, grouping = self._largest_first
        return relative_entropy(mixture, self.dataset.rows, grouping)

    @cached_property
    def inertia(self) -> float:
        """K-means' sum of squared distances to its centres, in transformed units."""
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
        _ = self.criteria, self.inertia, self.agreements, self.notices, self.model, self.verdict
        return self

    def assignments(
        self, model: Model | None = None, gates: Sequence[Gate] = ()
    ) -> dict[str, pl.Series]:
        """The columns that an export adds. `model` may be this one under other names."""
        model, gates, dataset = model or self.model, gates or self.gates, self.dataset
        columns = model.assign(dataset.rows, dataset.usable)
        if gates:
            columns["path"] = paths(self.all_gates(gates, model.names), dataset.table.n_rows)
        return columns

    def all_gates(self, gates: Sequence[Gate], names: Sequence[str]) -> tuple[Gate, ...]:
        """The gates of a drill-down, with this fit's own holding its clusters under these names."""
        return with_clusters(gates, self.dataset, self.scores.labels, names)

    def with_gate(
        self, chosen: Flags, gates: Sequence[Gate], names: Sequence[str]
    ) -> tuple[tuple[Gate, ...], str]:
        """`all_gates`, with one for some of these rows (N,); and those rows, written out."""
        gates, own = self.all_gates(gates, names), self.dataset.settings.rows
        if chosen.all() or np.count_nonzero(chosen) < 2:
            raise InputError("To drill down, choose two rows or more, but not all of them.")
        rows = ranges_of(self.dataset, chosen)
        clusters = [each for _, each in lineage(gates, own)[-1].clusters]
        if rows in clusters[:-1]:
            new = Gate(rows, own, names[clusters.index(rows)], clusters.index(rows) + 1)
        else:
            count = sum(gate.parent == own and not gate.number for gate in gates)
            new = Gate(rows, own, f"Selection {count + 1}")
        return gates if any(gate.rows == rows for gate in gates) else (*gates, new), rows


def _sizes(labels: Integers, k: int) -> tuple[int, ...]:
    return tuple(np.bincount(labels + 1, minlength=k + 1)[1:].tolist())


def finish(run: Run) -> Result:
    """Run EM and K-means to their ends, keeping only the last state."""
    restarts = 0
    for state in run.timeline():
        restarts += state.restarts
    return Result(run, state, restarts)
