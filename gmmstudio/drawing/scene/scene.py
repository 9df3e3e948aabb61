"""All that a picture depends on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.run import IterationState
from gmmstudio.analysis.teaching.truth import Truth
from gmmstudio.arrays import Flags, Floats
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle, cluster_styles
from gmmstudio.drawing.scene.point_cloud import PointCloud
from gmmstudio.drawing.scene.visible_points import VisiblePoints
from gmmstudio.drawing.theme import Theme
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.options.view import View

_TRAIL_POINTS = 32


@dataclass(frozen=True, eq=False)
class Scene:
    cloud: PointCloud
    view: View
    theme: Theme
    timeline: Sequence[IterationState] = ()  # may grow, as a run goes on
    styles: tuple[ClusterStyle, ...] = ()
    result: Result | None = None  # once the run has ended
    leader: Mixture | None = None  # the best so far, while a search has yet to give a run
    selected: Flags | None = None
    position: float = 0.0  # the iteration; between two, the parameters glide
    draft: Mixture | None = None  # in the user's hand, and so in place of the run's
    truth: Truth | None = None
    thinned: VisiblePoints | None = None  # for one viewport, and never with a selection

    @classmethod
    def at_end(cls, result: Result, document: Document, theme: Theme) -> Scene:
        view, mixture = document.view, result.end.em.mixture
        cloud = PointCloud(result.dataset, view.plane, view.axes, mixture)
        styles = cluster_styles(result.dataset, mixture, document.tagged)
        return cls(cloud, view, theme, [result.end], styles, result)

    @property
    def dots(self) -> VisiblePoints:
        return self.thinned or VisiblePoints.all_of(self.cloud)

    @property
    def four_panes(self) -> bool:
        return self.view.four_panes and self.truth is not None

    @property
    def shapes_at(self) -> float:
        """In half steps, the shapes move through the first half of an iteration: its M-step."""
        whole, share = divmod(self.position, 1)
        return whole + min(2 * share, 1) if self.view.half_steps else self.position

    @property
    def colours_at(self) -> float:
        """And the colours through the second half: the next E-step."""
        whole, share = divmod(self.position, 1)
        return whole + max(2 * share - 1, 0) if self.view.half_steps else self.position

    @property
    def state(self) -> IterationState:
        return self.timeline[round(self.shapes_at)]

    @property
    def mixture(self) -> Mixture:
        return self.mixture_at(self.shapes_at)

    @property
    def centres(self) -> Floats:
        return self.centres_at(self.shapes_at)

    def mixture_at(self, position: float) -> Mixture:
        if apart := self.draft or self.leader:
            return apart
        before, after, share = self._around(position)
        return before.em.mixture.towards(after.em.mixture, share) if share else before.em.mixture

    def centres_at(self, position: float) -> Floats:
        if self.draft:
            return self.draft.means
        before, after, share = self._around(position)
        return (1 - share) * before.kmeans.centres + share * after.kmeans.centres

    def trails(self, of: Callable[[IterationState], Floats], now: Floats) -> Floats:
        """(T, K, d): some places on the way to where things are now. Most are early."""
        wanted = self.view.trails and not (self.draft or self.leader)
        passed = np.geomspace(1, int(self.shapes_at) + 1, _TRAIL_POINTS * wanted)
        return np.array(
            [*(of(self.timeline[int(step) - 1]) for step in np.unique(passed.round())), now]
        )

    def _around(self, position: float) -> tuple[IterationState, IterationState, float]:
        """The iterations on either side of a position, and how far it lies between them."""
        before, share = math.floor(position), position % 1
        share = 0.0 if share < 1e-9 else share
        return self.timeline[before], self.timeline[before + bool(share)], share
