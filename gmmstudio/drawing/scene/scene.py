"""All that a picture depends on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.run import IterationState
from gmmstudio.analysis.fit.uncertainty import Uncertainty
from gmmstudio.analysis.teaching.truth import Truth
from gmmstudio.arrays import Flags, Floats
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle, by_component, final_styles
from gmmstudio.drawing.scene.point_cloud import NewPoints, PointCloud
from gmmstudio.drawing.scene.visible_points import VisiblePoints
from gmmstudio.drawing.theme import Theme
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.options.view import View

_TRAIL_POINTS = 32  # the most in a mean's trail, so that a long run costs no more to draw


@dataclass(frozen=True, eq=False)
class Scene:
    """An immutable snapshot of the data, the run, the view options and the playback position."""

    cloud: PointCloud
    view: View
    theme: Theme
    timeline: Sequence[IterationState] = ()  # grows while the run goes on
    styles: tuple[ClusterStyle, ...] = ()
    result: Result | None = None  # once the run has ended
    best_so_far: Mixture | None = None  # the best mixture so far, while the search is running
    selected: Flags | None = None  # (N,)
    position: float = 0.0  # the iteration; fractions interpolate the parameters
    draft: Mixture | None = None  # parameters that the user is editing, shown instead of the run
    truth: Truth | None = None
    thinned: VisiblePoints | None = None  # for one viewport, and never with a selection
    uncertainty: Uncertainty | None = None  # of the result, for the intervals of its cut-offs
    new_points: NewPoints | None = None  # of another table, drawn over the fitted rows
    variational: bool = False  # whether the run is variational Bayes, whose components fade
    before_first_e_step: bool = False  # so no point has a colour yet

    @classmethod
    def at_end(cls, result: Result, document: Document, theme: Theme) -> Scene:
        """The scene of a finished fit, with only its last iteration on the timeline."""
        view, mixture = document.view, result.end.em.mixture
        cloud = PointCloud(result.dataset, view.plane, view.axes, mixture, view.turn)
        styles = final_styles(result, document.tagged)
        return cls(
            cloud,
            view,
            theme,
            [result.end],
            styles,
            result,
            variational=bool(result.run.settings.prior),
        )

    def with_new_rows(self, new: NewRows | None) -> Scene:
        """The same scene with another table's rows, or with none."""
        return replace(self, new_points=NewPoints(self.cloud, new) if new else None)

    @property
    def visible_points(self) -> VisiblePoints:
        """The points to draw: the thinned ones if there are any, or else all."""
        return self.thinned or VisiblePoints.all_of(self.cloud)

    @property
    def four_panes(self) -> bool:
        """Whether to show four panes, which needs the true classes."""
        return self.view.four_panes and self.truth is not None

    @property
    def shapes_at(self) -> float:
        """The position for ellipses and means.

        With half steps, they move in the first half of an iteration, its M-step.
        """
        whole, share = divmod(self.position, 1)
        return whole + min(2 * share, 1) if self.view.half_steps else self.position

    @property
    def colours_at(self) -> float:
        """The position for the points' colours.

        With half steps, they change in the second half of an iteration, the next E-step.
        """
        whole, share = divmod(self.position, 1)
        return whole + max(2 * share - 1, 0) if self.view.half_steps else self.position

    @property
    def joined(self) -> float:
        """From 0 to 1: how far the components have taken on their clusters' colours."""
        if self.draft or not self.timeline:
            return float(bool(self.draft))
        before, after, share = self._neighbours(self.position)
        return (1 - share) * before.joined + share * after.joined

    @property
    def grouping(self) -> Grouping:
        """The cluster of each component, by the styles' `index`."""
        return Grouping(tuple(style.index for style in by_component(self.styles)))

    @property
    def shown_grouping(self) -> Grouping | None:
        """The grouping once the components have joined, and None until then."""
        return self.grouping if self.joined > 0.5 else None

    @property
    def state(self) -> IterationState:
        """The recorded iteration nearest to the shapes' position."""
        return self.timeline[round(self.shapes_at)]

    @property
    def mixture(self) -> Mixture:
        """The mixture whose shapes are drawn."""
        return self.mixture_at(self.shapes_at)

    @property
    def opacities(self) -> list[float]:
        """(K,): of each component's marks. One fades from a third of an equal share downward."""
        mixture = self.mixture
        shares = 3 * mixture.k * mixture.weights if self.variational else np.ones(mixture.k)
        return [min(share, 1.0) for share in shares.tolist()]

    @property
    def centres(self) -> Floats:
        """(K, d): the K-means centres that are drawn."""
        return self.centres_at(self.shapes_at)

    def mixture_at(self, position: float) -> Mixture:
        """The draft or the search's best so far, or else the run's mixture at `position`."""
        if override := self.draft or self.best_so_far:
            return override
        before, after, share = self._neighbours(position)
        return before.em.mixture.towards(after.em.mixture, share) if share else before.em.mixture

    def centres_at(self, position: float) -> Floats:
        """(K, d): the draft's means, or else the K-means centres at `position`."""
        if self.draft:
            return self.draft.means
        before, after, share = self._neighbours(position)
        return (1 - share) * before.kmeans.centres + share * after.kmeans.centres

    def trails(self, points_of: Callable[[IterationState], Floats], now: Floats) -> Floats:
        """(T, K, d): `points_of` some past iterations, mostly early ones, and then `now`."""
        wanted = self.view.trails and not (self.draft or self.best_so_far)
        spaced = np.geomspace(1, int(self.shapes_at) + 1, _TRAIL_POINTS * wanted)
        states = (self.timeline[int(step) - 1] for step in np.unique(spaced.round()))
        return np.array([*map(points_of, states), now])

    def _neighbours(self, position: float) -> tuple[IterationState, IterationState, float]:
        """The iterations on either side of a position, and how far it lies between them."""
        before, share = math.floor(position), position % 1
        share = 0.0 if share < 1e-9 else share  # rounding must not index past the end
        return self.timeline[before], self.timeline[before + bool(share)], share
