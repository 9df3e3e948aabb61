"""The nonparametric bootstrap: a mixture refitted to its rows, drawn again with replacement."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.engine.agreement import best_matching
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.batches import converge_each
from gmmstudio.engine.em.forms import in_form
from gmmstudio.engine.kernels.layout import LANES
from gmmstudio.engine.model.component import pack, unpack, unpack_spreads
from gmmstudio.engine.model.covariances import diagonals_of
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.monitor import SILENT, Monitor
from gmmstudio.engine.threads import map_batches
from gmmstudio.options.fit_options import Stopping

# In log-likelihood. A refit gains about half its number of parameters, so this is next to nothing.
_LEAST_GAIN = 0.01
_MOST_ITERATIONS = 500
_BINS = (
    2048  # a longer single column is rounded to about so many values, which hardly changes a fit
)
_MOST_COUNT = 2**53  # the largest total of counts that a resample is drawn with


@dataclass(frozen=True, eq=False)
class Refits:
    """Mixtures fitted to B resamples, each with its components in the order of the original's."""

    original: Mixture
    rows: Rows
    row_weights: Floats  # (B, N) each row's weight in each resample
    packed: Floats  # (B, …)

    @property
    def weights(self) -> Floats:
        """(B, K)."""
        return self.packed[:, :-1, -1, self.original.n_measured]

    @property
    def means(self) -> Floats:
        """(B, K, D), with the probabilities of any levels."""
        return np.delete(self.packed[:, :-1, -1], self.original.n_measured, axis=2)

    @property
    def variances(self) -> Floats:
        """(B, K, d), of the measurements."""
        entries = np.concatenate(self.packed[:, :-1])
        variances = diagonals_of(unpack_spreads(entries, self.original))
        return variances.reshape(len(self.packed), self.original.k, self.original.n_measured)

    def mixture(self, b: int) -> Mixture:
        """One of them."""
        return unpack(self.packed[b], self.original)


def bootstrap(
    problem: Problem,
    mixture: Mixture,
    statistic: Callable[[Refits], Floats],
    resamples: int,
    seed: int,
    are_counts: bool = False,
    monitor: Monitor = SILENT,
) -> Floats:
    """(resamples, P): a statistic (B, P) of the refits, less any that turned singular.

    With `are_counts`, a row stands for as many observations as its weight, and those are drawn.
    """
    problem, mixture = problem.in_canonical_order(), in_form(mixture, problem)
    if problem.rows.d == 1 and problem.rows.n > 2 * _BINS and problem.rows.known is None:
        binned = _binned(problem.rows, are_counts)
        problem, are_counts = replace(problem, rows=binned, whole=problem), True
    rows, tiles = problem.rows, problem.rows.tiles.cells
    stopping = Stopping(tolerance=_LEAST_GAIN / rows.total_weight, max_iterations=_MOST_ITERATIONS)

    def of_batch(batch: range) -> Floats | None:
        weights = _drawn(rows, len(batch), np.random.default_rng([seed, batch.start]), are_counts)
        cells = np.repeat(tiles[None], len(batch), axis=0)
        cells[:, :, -1] = weights.reshape(len(batch), -1, LANES)
        (packed,), (log_likelihoods,), _ = converge_each(
            problem, cells, [mixture], stopping, monitor
        )
        sound = np.isfinite(log_likelihoods)
        refits = Refits(mixture, rows, weights[sound, : rows.n], packed[sound])
        return statistic(_relabelled(refits)) if sound.any() else None

    cells = tiles.size + pack(mixture).size * mixture.k
    found = [x for x in map_batches(of_batch, resamples, cells, monitor.advance) if x is not None]
    return np.concatenate(found) if found else np.zeros((0, 0))


def _drawn(rows: Rows, count: int, rng: np.random.Generator, are_counts: bool) -> Floats:
    """(count, N and any padding): each row's weight in so many resamples."""
    weights = np.zeros((count, rows.n_tiles * LANES))
    if are_counts:
        total = max(round(min(rows.total_weight, _MOST_COUNT)), 1)
        weights[:, : rows.n] = rng.multinomial(total, rows.weights_of() / rows.total_weight, count)
    else:
        draws = rng.integers(rows.n, size=(count, rows.n)) + rows.n * np.arange(count)[:, None]
        counts = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        weights[:, : rows.n] = counts * rows.weights_of()
    return weights


def _binned(rows: Rows, are_counts: bool) -> Rows:
    """One column as a fine histogram, whose counts add up to the effective size of the sample."""
    values, weights = rows.values[:, 0], rows.weights_of()
    by_rank = np.sort(values)[:: rows.n // _BINS]
    bins = np.searchsorted(
        np.union1d(by_rank, np.linspace(values.min(), values.max(), _BINS)), values
    )
    counts, sums = np.bincount(bins, weights), np.bincount(bins, weights * values)
    means, counts = sums[counts > 0] / counts[counts > 0], counts[counts > 0]
    effective = 1 if are_counts else rows.total_weight / np.square(weights).sum()  # Kish (1965)
    return Rows(means[:, None], counts * effective)


def _relabelled(refits: Refits) -> Refits:
    """Undo label switching: match components one to one, by Bhattacharyya's distance by column."""
    original, d = refits.original, refits.original.n_measured
    if original.classes:  # the known rows hold each class to its component
        return refits
    old, new = original.variances[:, None, :d], refits.variances[:, None]
    squares = np.square(original.means[:, None] - refits.means[:, None])  # (B, K, K, D)
    distances = squares[..., :d] / (old + new) / 4 + np.log((old + new) ** 2 / (4 * old * new)) / 4
    costs = distances.sum(axis=3) + squares[..., d:].sum(axis=3)
    for b in np.flatnonzero((costs.argmin(axis=2) != np.arange(original.k)).any(axis=1)):
        refits.packed[b, :-1] = refits.packed[b, best_matching(-costs[b])[1]]
    return refits
