"""Measures of a clustering. Those that need distances take a sample, so nothing is N × N."""

from collections.abc import Iterator, Sequence

import numpy as np

from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.monitor import SILENT, Monitor

_BLOCK = 256  # rows of a distance matrix that are held at once, which bounds the memory
_NEIGHBOUR = 4  # density is judged by the distance to this neighbour; the nearest is too noisy
_PROBES = 1000  # points drawn, which give a share to about one percentage point
_LEAST_PROBED = 60  # rows; with fewer, their 95th percentile rests on under three of them


def normalised_mutual_information(counts: Floats) -> float:
    """The mutual information of a contingency table, over the mean of its two entropies."""

    def entropy(sizes: Floats) -> float:
        shares = sizes[sizes > 0] / sizes.sum()
        return float(-(shares * np.log(shares)).sum())

    marginals = entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1))
    return max(2 * (1 - entropy(counts) / marginals), 0.0) if marginals else 1.0


def sampled(rows: Rows) -> tuple[Integers, Floats]:
    """A sample's indices (n,) and values (n, d), with any gaps filled by the column's mean.

    Incomplete rows are left out, unless they are the majority.
    """
    index = rows.sample_indices
    complete = ~np.isnan(rows.values[index]).any(axis=1)
    index = index[complete] if complete.mean() >= 0.5 else index
    return index, np.where(np.isnan(rows.values[index]), rows.means, rows.values[index])


def silhouettes(
    points: Floats, labellings: Sequence[Integers], monitor: Monitor = SILENT
) -> list[float]:
    """The mean silhouette of each labelling, without its noise. NaN for fewer than two clusters."""
    members = [np.equal.outer(each, np.unique(each[each >= 0])) for each in labellings]
    stacked = np.hstack(members).astype(float)
    totals = np.vstack([block @ stacked for block in _distances(points, points, monitor)])
    ends = np.cumsum([each.shape[1] for each in members])
    parts = np.split(totals, ends[:-1], axis=1)
    return [_silhouette(*pair) for pair in zip(parts, members, strict=True)]


def _silhouette(totals: Floats, members: np.ndarray) -> float:
    if members.shape[1] < 2:
        return np.nan
    clustered, sizes = members.any(axis=1), members.sum(axis=0)
    totals, members = totals[clustered], members[clustered]
    others = sizes[members.argmax(axis=1)] - 1
    within = totals[members] / np.maximum(others, 1)
    nearest = np.where(members, np.inf, totals / sizes).min(axis=1)
    widths = (nearest - within) / np.maximum(np.maximum(nearest, within), np.finfo(float).tiny)
    return float(np.where(others > 0, widths, 0).mean())


def empty_share(mixture: Mixture, points: Floats, monitor: Monitor = SILENT) -> float:
    """How much of a mixture lies where the data is thinner than at 95% of its own rows.

    About 0.05 where the mixture is right, and far more where a Gaussian spans a bend or a hole.
    """
    points = np.unique(points, axis=0)  # repeats would make every gap look large
    if len(points) < _LEAST_PROBED:
        return 0.0
    rng, scales = np.random.default_rng(0), points.std(axis=0)
    scales[scales == 0] = 1

    def neighbour_distances(probes: Floats, rank: int) -> Floats:
        blocks = _distances(probes / scales, points / scales, monitor)
        return np.concatenate([np.partition(block, rank)[:, rank] for block in blocks])

    usual = np.quantile(neighbour_distances(rng.permutation(points)[:_PROBES], _NEIGHBOUR), 0.95)
    return float(
        (neighbour_distances(sample_from(mixture, _PROBES, rng)[0], _NEIGHBOUR - 1) > usual).mean()
    )


def _distances(sources: Floats, targets: Floats, monitor: Monitor) -> Iterator[Floats]:
    middle = np.median(targets, axis=0)  # so that a large offset costs no digits
    sources, targets = sources - middle, targets - middle
    lengths = np.square(targets).sum(axis=1)
    for first in range(0, len(sources), _BLOCK):
        monitor.check()
        block = sources[first : first + _BLOCK]
        squares = -2 * block @ targets.T
        squares += lengths
        squares += np.square(block).sum(axis=1)[:, None]
        yield np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
