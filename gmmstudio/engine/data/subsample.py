"""A small weighted sample that stands in for very many rows."""

import numpy as np

from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.threads import parallel_map

_LEAST_SIZE = 6000  # more would show smaller clusters, and slow every start of a search
_ROWS_PER_MEAN_PARAMETER = 20  # so that the sample grows with the model: K × d of them
_KNOWN_SHARE = 0.25  # of the draws at least, so that a few rows of known class are all kept
_DISTANCE_CAP = 100.0  # 10 standard deviations, squared; or one outlier could take most draws


def subsample(rows: Rows, k: int, rng: np.random.Generator, times: int = 1) -> Rows:
    """The rows themselves if they are few, or else a coreset with the same total weight.

    Half of each row's chance is uniform and half grows with its distance from the middle, so a
    small distant cluster is not missed (Bachem, Lucic and Krause, 2018).
    """
    size = times * max(_LEAST_SIZE, _ROWS_PER_MEAN_PARAMETER * k * rows.d)
    if rows.n <= 1.5 * size:  # too little to gain
        return rows
    chances, inverse_variances = np.empty(rows.n), 1 / (rows.d * rows.scales**2)

    def fill(block: slice) -> None:
        squares = np.square(rows.values[block].T - rows.means[:, None], order="C")
        distances = np.einsum("j,jn->n", inverse_variances, np.fmax(squares, 0, out=squares))
        chances[block] = rows.weights_of(block) * (1 + np.minimum(distances, _DISTANCE_CAP))

    parallel_map(fill, rows.blocks())
    if rows.known is not None and (labelled := chances[rows.known >= 0].sum()):
        chances[rows.known >= 0] *= max(_KNOWN_SHARE * chances.sum() / labelled, 1)
    cumulative = np.cumsum(chances, out=chances)
    # One draw from each of `size` equal strata of the total chance.
    draws = (np.arange(size) + rng.random(size)) * (cumulative[-1] / size)
    chosen, counts = np.unique(np.searchsorted(cumulative, draws), return_counts=True)
    chance = cumulative[chosen] - np.where(chosen > 0, cumulative[chosen - 1], 0)
    weights = counts * rows.weights_of(chosen) / chance
    return rows.take(chosen).with_weights(weights * (rows.total_weight / weights.sum()))
