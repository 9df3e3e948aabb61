"""The mixture beside K-means: where they agree, and how well each does."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.crosstab import Crosstab
from gmmstudio.analysis.summaries.measures import (
    empty_share,
    normalised_mutual_information,
    sampled,
    silhouettes,
)
from gmmstudio.analysis.summaries.suitability import which_suits
from gmmstudio.arrays import Flags, Integers
from gmmstudio.engine.agreement import Agreement
from gmmstudio.engine.em.loop import em_steps
from gmmstudio.engine.kmeans.lloyd import kmeans_steps
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.options.fit_options import Stopping

_TIMED_ITERATIONS = 4  # a few, to average out jitter without a wait on large data


@dataclass(frozen=True, eq=False)
class ClassScores:
    """How well one method's clusters match the known classes."""

    agreement: Agreement
    nmi: float
    confusion: Crosstab
    order: Integers  # of the classes, so that the matches lie on the diagonal


@dataclass(frozen=True, eq=False)
class MethodScores:
    """How well one method, the mixture or K-means, did."""

    silhouette: float
    iterations: int
    marks: ClassScores | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both methods' scores, and how their clusters correspond."""

    mixture: MethodScores
    kmeans: MethodScores
    table: Crosstab  # K-means' clusters are its groups
    partners: Integers  # (K,) the K-means cluster that matches each of the mixture's
    disputed: Flags  # (N,) the rows that the two put in clusters that do not match
    n_disputed: int
    n_sampled: int  # the rows that the silhouettes are of
    verdict: str

    @property
    def agreement_sentence(self) -> str:
        """A sentence on how many rows the two methods put in matching clusters."""
        n = len(self.disputed)
        if not self.n_disputed:
            return f"They agree on all {n:,} rows."
        share = min(1 - self.n_disputed / n, 0.999)  # so that it never rounds to 100%
        return f"They agree on {n - self.n_disputed:,} of {n:,} rows ({share:.1%})."


def pair_up(result: Result) -> tuple[Crosstab, Integers, Flags]:
    """The two clusterings' table, their best matching, and the rows that it leaves in dispute."""
    k, labels = result.model.mixture.k, result.scores.labels
    table = Crosstab.of(result.kmeans_labels, tuple(map(str, range(1, k + 1))), labels, k)
    partners = table.diagonal_order()
    return table, partners, np.append(partners, -1)[labels] != result.kmeans_labels


def compare(result: Result, monitor: Monitor = SILENT) -> Comparison:
    """Score the mixture and K-means, match their clusters, and say which suits the data."""
    table, partners, disputed = pair_up(result)
    labellings = result.scores.labels, result.kmeans_labels
    index, points = sampled(result.dataset.rows)
    widths = silhouettes(points, [labels[index] for labels in labellings], monitor)
    mixture, kmeans = (
        MethodScores(widths[i], iterations, _class_scores(result, labellings[i], i))
        for i, iterations in enumerate((result.end.em.iteration, result.end.kmeans.iteration))
    )
    scaled = result.model.scaled_mixture
    in_empty_space = 0.0 if scaled.categories else empty_share(scaled, points, monitor)
    n_disputed = int(np.count_nonzero(disputed))
    words = which_suits(result, n_disputed / len(disputed), in_empty_space)
    return Comparison(mixture, kmeans, table, partners, disputed, n_disputed, len(index), words)


def _class_scores(result: Result, labels: Integers, side: int) -> ClassScores | None:
    dataset = result.dataset
    if dataset.classes is None or result.agreements is None:
        return None
    table = Crosstab.of(dataset.classes, dataset.class_names, labels, result.model.mixture.k)
    nmi = normalised_mutual_information(table.counts)
    return ClassScores(result.agreements[side], nmi, table, table.diagonal_order())


def iteration_seconds(result: Result) -> tuple[float, float]:
    """The seconds that one iteration of EM, and one of K-means, takes.

    They are timed afresh, since a run's own clock would count compiling, searching and drawing.
    """
    run = result.run

    def timed(steps: Iterator[object]) -> float:
        start = time.perf_counter()
        passes = sum(1 for _ in steps)
        return (time.perf_counter() - start) / passes

    briefly = Stopping(tolerance=0, max_iterations=_TIMED_ITERATIONS)
    return (
        timed(em_steps(run.fit.problem, result.end.em.mixture, briefly)),
        timed(kmeans_steps(result.dataset.rows, run.kmeans_start, 0, _TIMED_ITERATIONS)),
    )
