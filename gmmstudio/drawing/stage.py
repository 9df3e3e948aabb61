"""All that a picture depends on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.document import Document
from gmmstudio.analysis.result import Result
from gmmstudio.analysis.run import Moment
from gmmstudio.analysis.view import View
from gmmstudio.arrays import Flags, Floats
from gmmstudio.drawing.cloud import Cloud
from gmmstudio.drawing.looks import Look, looks_of
from gmmstudio.drawing.theme import Theme
from gmmstudio.engine.mixture import Mixture

_TRAIL_POINTS = 32


@dataclass(frozen=True, eq=False)
class Stage:
    cloud: Cloud
    view: View
    theme: Theme
    moments: Sequence[Moment] = ()  # may grow, as a run goes on
    looks: tuple[Look, ...] = ()
    result: Result | None = None  # once the run has ended
    leader: Mixture | None = None  # the best so far, while a search has yet to give a run
    selected: Flags | None = None
    position: float = 0.0  # the iteration; between two, the parameters glide

    @classmethod
    def at_end(cls, result: Result, document: Document, theme: Theme) -> "Stage":
        view, mixture = document.view, result.end.em.mixture
        cloud = Cloud(result.dataset, view.plane, view.axes, mixture)
        looks = looks_of(result.dataset, mixture, document.tags)
        return cls(cloud, view, theme, [result.end], looks, result)

    @property
    def moment(self) -> Moment:
        return self.moments[round(self.position)]

    @property
    def mixture(self) -> Mixture:
        if self.leader:
            return self.leader
        packed = self._glide(lambda moment: moment.em.mixture.packed)
        return Mixture(packed, self.moment.em.mixture.box)

    @property
    def centres(self) -> Floats:
        return self._glide(lambda moment: moment.kmeans.centres)

    @property
    def mean_trails(self) -> Floats:
        return (
            self.leader.means[None] if self.leader else self.trails(lambda at: at.em.mixture.means)
        )

    def trails(self, of: Callable[[Moment], Floats]) -> Floats:
        """(T, K, d): some positions on the way here. Early steps are the long ones."""
        passed = np.geomspace(1, int(self.position) + 1, _TRAIL_POINTS * self.view.trails)
        steps = np.unique(passed.round()) - 1
        return np.array([*(of(self.moments[int(step)]) for step in steps), self._glide(of)])

    def _glide(self, of: Callable[[Moment], Floats]) -> Floats:
        before, share = math.floor(self.position), self.position % 1
        if not share:
            return of(self.moments[before])
        return (1 - share) * of(self.moments[before]) + share * of(self.moments[before + 1])
