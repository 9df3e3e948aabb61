"""The rows from which joins are judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.data.rows import SAMPLE_ROWS, Rows
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.engine.model.regularisation import tie_variances
from gmmstudio.engine.model.scoring import score_rows

_BLOCK_CELLS = 2**22  # of the matrices that are solved at once, which bounds the memory


@dataclass(frozen=True, eq=False)
class Sample:
    """A few thousand rows at most. With more, every ripple in the density would be significant."""

    mixture: Mixture
    points: Floats  # (n, d), with no missing cell and no noise
    labels: Integers  # (n,) the likeliest component
    shares: Floats  # (n, K) each row's responsibilities
    counts: Floats  # (n,) how many rows each stands for
    ties: Floats  # (d,) the variance that smooths each column's tied values
    continuous: Flags  # (d,) the columns with many different values

    @classmethod
    def of(cls, mixture: Mixture, rows: Rows) -> Sample:
        """A problem's `sample` under a fitted mixture."""
        scores = score_rows(mixture, rows, probabilities=True)
        kept = (scores.labels != NOISE) & (rows.weights_of() > 0)
        labels, counts = scores.labels[kept], rows.weights_of()[kept]
        counts = counts * min(SAMPLE_ROWS / max(counts.sum(), 1), 1)
        points = _imputed(rows.values[kept], mixture, labels)
        shares = scores.probabilities[kept, : mixture.k]
        return cls(mixture, points, labels, shares, counts, tie_variances(rows), rows.continuous)

    def pair(self, first: Sequence[int], second: Sequence[int]) -> Mixture:
        """Two sets of components, each pooled into one."""
        sides = Grouping((0,) * len(first) + (1,) * len(second))
        return sides.pooled(self.mixture.reordered(np.array([*first, *second])))


def _imputed(points: Floats, mixture: Mixture, labels: Integers) -> Floats:
    """Draw each missing cell from its row's component, given the other cells.

    Filling in means would pile rows up at the centres, and make valleys between them.
    """
    incomplete, rng = np.flatnonzero(np.isnan(points).any(axis=1)), np.random.default_rng(0)
    if not len(incomplete):
        return points
    factors, d = np.linalg.cholesky(mixture.covariances), mixture.d
    for index in np.array_split(incomplete, 1 + len(incomplete) * d**2 // _BLOCK_CELLS):
        own, seen = labels[index], ~np.isnan(points[index])
        drawn = mixture.means[own] + np.matvec(factors[own], rng.standard_normal(seen.shape))
        covariances = mixture.covariances[own]
        observed = np.where(seen[:, :, None] & seen[:, None], covariances, np.eye(d))
        errors = np.where(seen, points[index] - drawn, 0)
        points[index] = drawn + np.matvec(
            covariances, np.linalg.solve(observed, errors[..., None])[..., 0]
        )
    return points
