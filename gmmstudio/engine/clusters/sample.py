"""The rows from which joins are judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.arrays import Flags, Floats, Integers
from gmmstudio.engine.data.rows import SAMPLE_ROWS, Rows
from gmmstudio.engine.model.covariances import conditional_means, correlate
from gmmstudio.engine.model.mixture import NOISE, Mixture, padded
from gmmstudio.engine.model.regularisation import tie_variances
from gmmstudio.engine.model.scoring import score_rows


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
        return self.mixture.pooled(padded([first, second]))


def _imputed(points: Floats, mixture: Mixture, labels: Integers) -> Floats:
    """Draw each missing cell from its row's component, given the other cells.

    Filling in means would pile rows up at the centres, and make valleys between them.
    """
    incomplete, rng = np.flatnonzero(np.isnan(points).any(axis=1)), np.random.default_rng(0)
    if not len(incomplete):
        return points
    own, drawn = labels[incomplete], rng.standard_normal((len(incomplete), mixture.d))
    correlate(mixture.joint, own, drawn, rng)
    drawn += mixture.means[own]
    points[incomplete] = drawn + conditional_means(mixture.joint, own, points[incomplete] - drawn)
    return points
