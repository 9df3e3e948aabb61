"""Applies a mixture to rows."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kernels.layout import LANES, Density
from gmmstudio.engine.model.component import Gaussian, density_of
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.problem import pass_work
from gmmstudio.engine.threads import map_chunks, parallel_map
lazy from gmmstudio.engine.kernels import compiled

NO_LABELS = np.zeros(0, np.int16)  # for an E-step that uses the responsibilities


@dataclass(frozen=True, eq=False)
class Scores:
    """What a mixture says about each row."""

    labels: Integers  # (N,) the likeliest component, or NOISE
    confidence: Floats  # (N,) its probability
    log_density: Floats  # (N,)
    probabilities: Floats  # (N, K), (N, K + 1) with noise last, or (N, 0) unless asked for
    _log_heights: Floats  # (N,) the log of that component's weighted density at its mean

    def typicality(self, rows: Rows) -> Floats:
        """(N,): the share of its own cluster that lies farther out than each row; 0 for noise."""

        def of_block(block: slice) -> Floats:
            own = self.log_density[block] + np.log(self.confidence[block])
            distances = np.maximum(2 * (self._log_heights[block] - own), 0)
            seen = rows.d - np.isnan(rows.values[block]).sum(axis=1) if rows.has_missing else rows.d
            return np.where(self.labels[block] == NOISE, 0.0, Gaussian.tail(distances, seen))

        return np.concatenate(parallel_map(of_block, rows.blocks()))


def gather_sums(rows: Rows, density: Density, labels: Integers = NO_LABELS) -> Floats:
    """The E-step's sums over all the rows, packed. Any labels stand in for the responsibilities."""
    size = density.whiteners.size
    work = pass_work(rows, len(density.whiteners) - 1, density.diagonal)
    parts = map_chunks(compiled.e_step, rows.tiles, work, density, labels, sums_size=size)
    return reduce(np.add, parts)


def score_rows(mixture: Mixture, rows: Rows, probabilities: bool = False) -> Scores:
    """Label and score each row. The (N, K) responsibilities are kept only with `probabilities`."""
    density = density_of(mixture, rows)
    wanted = (mixture.k + (mixture.box is not None)) * probabilities
    planes, shares = (np.empty((count, rows.n_tiles, LANES)) for count in (4, wanted))
    work = pass_work(rows, mixture.k, density.diagonal)
    map_chunks(compiled.score, rows.tiles, work, density, planes, shares)
    components, confidence, log_heights, log_density = planes.reshape(4, -1)[:, : rows.n]
    labels = components.astype(np.int32)
    labels[labels == mixture.k] = NOISE
    by_row = shares.reshape(wanted, rows.n_tiles * LANES)[:, : rows.n].T
    return Scores(labels, confidence, log_density, by_row, log_heights)


def blend_colours(mixture: Mixture, rows: Rows, palette: Floats) -> Integers:
    """Each row's mix, as 0xRRGGBB, of a palette (K + 1, 3) whose last colour is for noise."""
    density = density_of(mixture, rows)
    colours = np.empty(rows.n_tiles * LANES, np.int32)
    work = pass_work(rows, mixture.k, density.diagonal)
    map_chunks(compiled.blend, rows.tiles, work, density, palette, colours)
    return colours[: rows.n]


def classification_entropy(scores: Scores, rows: Rows) -> float:
    """Minus the weighted sum of each row's log-probability of its likeliest component, for ICL."""
    return -float((np.log(scores.confidence) * rows.weights_of()).sum())
