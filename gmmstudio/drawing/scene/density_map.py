"""The mixture as a density: its value over the plot, an anomaly threshold, and a sample."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Floats
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows

_DRAWS = 20_000  # for quantiles of the density: the 2% threshold is then right to 0.1%
_MOST_SAMPLED = 1000  # points; more would hide the data

# The rows' log densities, which stay the same while the threshold is dragged.
_last_scored = WeakKeyDictionary[Rows, tuple[Mixture, Floats]]()


def can_threshold(dataset: Dataset) -> bool:
    """Whether the plot has both fitted columns, so that the threshold is a curve in it."""
    return dataset.rows.d == dataset.rows.n_measured == 2


@dataclass(frozen=True, eq=False)
class DensityMap:
    """The density, at points of the plot, of the mixture on show."""

    scene: Scene
    threshold: float  # the mixture's probability below the threshold, or 0 for none

    @classmethod
    def of(cls, scene: Scene) -> DensityMap | None:
        """None unless the view asks for a heat map or a threshold, and the data allows it."""
        threshold = scene.view.threshold * can_threshold(scene.cloud.dataset)
        wanted = threshold or (scene.view.heat_map and not scene.cloud.has_one_column)
        return cls(scene, threshold) if wanted else None

    @cached_property
    def _mixture(self) -> Mixture:
        """With two columns, the whole mixture, noise included; with more, its marginal."""
        cloud, mixture = self.scene.cloud, self.scene.mixture
        return mixture if can_threshold(cloud.dataset) else cloud.projection.of_mixture(mixture)

    def at(self, points: Floats) -> Floats:
        """The log density (M,) at points (M, 2) of the plot, up to a constant."""
        cloud = self.scene.cloud
        if can_threshold(cloud.dataset):
            points = cloud.projection.to_scaled(points)
        return score_rows(self._mixture, Rows(points)).log_density

    @cached_property
    def _drawn(self) -> Floats:
        """The log densities of points drawn from the mixture, in rising order."""
        return _densities_of_draws(self._mixture)

    @property
    def peak(self) -> float:
        """The log density that all but a thousandth of the mixture lies below."""
        return float(self._drawn[-_DRAWS // 1000])

    @property
    def level(self) -> float:
        """The log density at the threshold."""
        return float(self._drawn[int(self.threshold * _DRAWS)])

    def threshold_through(self, point: Floats) -> float:
        """The threshold whose curve passes through a point (2,) of the plot."""
        rank = int(np.searchsorted(self._drawn, self.at(point[None])[0]))
        return min(max(rank, 1), _DRAWS - 1) / _DRAWS

    def anomalies(self) -> Floats | None:
        """(2, n): the positions of the rows below the threshold, if there is one."""
        if not self.threshold:
            return None
        cloud = self.scene.cloud
        rows, mixture = cloud.dataset.rows, self._mixture
        scored = _last_scored.get(rows)
        if scored is None or scored[0] is not mixture:
            scored = _last_scored[rows] = mixture, score_rows(mixture, rows).log_density.copy()
        below = cloud.points.take(np.flatnonzero(scored[1] < self.level), axis=1)
        # A row with a missing cell has a density in another space, and no place in the plot.
        return below[:, ~np.isnan(below).any(axis=0)]


@lru_cache(maxsize=1)
def _densities_of_draws(mixture: Mixture) -> Floats:
    points, _ = sample_from(mixture, _DRAWS, np.random.default_rng(0))
    return np.sort(score_rows(mixture, Rows(points)).log_density)


def sampled_points(scene: Scene) -> Floats | None:
    """(n, 2): points drawn from the mixture, if the view asks for them.

    The seed is fixed, so that they move with the components and do not flicker.
    """
    cloud = scene.cloud
    if not scene.view.sample:
        return None
    n = min(cloud.dataset.rows.n, _MOST_SAMPLED)
    points, _ = sample_from(scene.mixture, n, np.random.default_rng(0))
    return cloud.place(Rows(points, None, cloud.dataset.rows.categories)).T
