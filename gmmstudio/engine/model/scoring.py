"""Applies a mixture to rows."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import LANES, Density
from gmmstudio.engine.model.component import density_of, tail_shares
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.problem import pass_work
from gmmstudio.engine.threads import map_chunks, parallel_map
lazy from gmmstudio.engine.kernels import compiled

NO_LABELS = np.zeros(0, np.int16)  # for an E-step that uses the responsibilities


@dataclass(frozen=True, eq=False)
class Scores:
    """What a mixture says about each row."""

    labels: Integers  # (N,) the likeliest cluster, or NOISE
    confidence: Floats  # (N,) its probability
    log_density: Floats  # (N,)
    probabilities: Floats  # (N, C), (N, C + 1) with noise last, or (N, 0) unless asked for
    _falls: Floats  # (N,) how far the likeliest component's log density lies below its peak
    _dof: float

    def typicality(self, rows: Rows) -> Floats:
        """(N,): the share of its own component that lies farther out than each row; 0 for noise."""

        def of_block(block: slice) -> Floats:
            d = rows.n_measured
            seen = d - np.isnan(rows.values[block, :d]).sum(axis=1) if rows.has_missing else d
            shares = tail_shares(np.maximum(self._falls[block], 0), seen, self._dof)
            shares = np.where(seen, shares, 1.0)  # with no measurement, nothing lies far out
            return np.where(self.labels[block] == NOISE, 0.0, shares)

        return np.concatenate(parallel_map(of_block, rows.blocks()))


def _work(rows: Rows, density: Density) -> int:
    entries, lines, _ = density.whiteners.shape
    return pass_work(rows, entries - 1, lines - 2 if density.factored else None, density.tied)


def gather_sums(rows: Rows, density: Density, labels: Integers = NO_LABELS) -> Floats:
    """The E-step's sums over all the rows, packed. Any labels stand in for the responsibilities."""
    size = density.whiteners.size
    work = _work(rows, density)
    parts = map_chunks(compiled.e_step, rows.tiles, work, density, labels, sums_size=size)
    return reduce(np.add, parts)


def score_rows(
    mixture: Mixture, rows: Rows, probabilities: bool = False, grouping: Grouping | None = None
) -> Scores:
    """Label and score each row. Without a grouping, each component is a cluster.

    The (N, C) probabilities of the clusters are kept only if asked for.
    """
    density, grouping = density_of(mixture, rows), grouping or Grouping.separate(mixture.k)
    count = grouping.n_clusters
    wanted = (count + (mixture.box is not None)) * probabilities
    planes, shares = (np.empty((size, rows.n_tiles, LANES)) for size in (4, wanted))
    work, clusters = _work(rows, density), [*grouping.clusters, count]
    map_chunks(compiled.score, rows.tiles, work, density, np.array(clusters), planes, shares)
    likeliest, confidence, falls, log_density = planes.reshape(4, -1)[:, : rows.n]
    labels = likeliest.astype(np.int32)
    labels[labels == count] = NOISE
    by_row = shares.reshape(wanted, rows.n_tiles * LANES)[:, : rows.n].T
    return Scores(labels, confidence, log_density, by_row, falls, mixture.dof)


def standard_log_density(z: Floats, dof: float) -> Floats:
    """That of a standard Gaussian or t, at each of some values of any shape."""
    standard = Mixture(np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1)), dof=dof)
    return score_rows(standard, Rows(z.reshape(-1, 1))).log_density.reshape(z.shape)


def blend_colours(mixture: Mixture, rows: Rows, palette: Floats) -> Integers:
    """Each row's mix, as 0xRRGGBB, of a palette (K + 1, 3) whose last colour is for noise."""
    density = density_of(mixture, rows)
    colours = np.empty(rows.n_tiles * LANES, np.int32)
    work = _work(rows, density)
    map_chunks(compiled.blend, rows.tiles, work, density, palette, colours)
    return colours[: rows.n]


def classification_entropy(scores: Scores, rows: Rows) -> float:
    """Minus the weighted sum of each row's log-probability of its likeliest component, for ICL."""
    return -float((np.log(scores.confidence) * rows.weights_of()).sum())


def relative_entropy(mixture: Mixture, rows: Rows, grouping: Grouping | None = None) -> float:
    """1 if every row is sure of its cluster, and 0 if none has any preference."""
    count = (grouping.n_clusters if grouping else mixture.k) + (mixture.box is not None)

    def of_block(block: slice) -> float:
        shares = score_rows(mixture, rows.take(block), True, grouping).probabilities
        logs = np.log(np.maximum(shares, np.finfo(float).tiny))
        return float(np.einsum("nc,nc,n", shares, logs, rows.weights_of(block)))

    if count == 1:
        return 1.0
    return 1 + sum(map(of_block, rows.blocks())) / (rows.total_weight * math.log(count))
