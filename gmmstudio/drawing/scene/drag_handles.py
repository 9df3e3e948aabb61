"""Which part of a component the pointer holds, and what dragging it does."""

import math
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.summaries.projection import Projection
from gmmstudio.analysis.teaching.placing import moved, reshaped
from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Viewport, distances_to_segments
from gmmstudio.drawing.scene.pictures import Marker, Stroke
from gmmstudio.engine.model.mixture import Mixture

_MEAN_REACH, _OUTLINE_REACH, _LEAST_ARM = 11.0, 5.0, 8.0  # pixels


@dataclass(frozen=True, eq=False)
class DragHandle:
    component: int
    by_outline: bool
    pixel: Floats  # where it was taken

    def dragged(
        self, mixture: Mixture, projection: Projection, viewport: Viewport, pixel: Floats
    ) -> Mixture:
        """A mean follows the pointer. An outline turns and stretches so that it does."""
        if not self.by_outline:
            return moved(mixture, self.component, projection, (pixel - self.pixel) / viewport.scale)
        centre = viewport.to_pixels(projection.of_points(mixture.means[self.component]))
        held, pulled = self.pixel - centre, pixel - centre
        length = max(math.hypot(*held), 1.0)
        stretch, along = max(math.hypot(*pulled), _LEAST_ARM) / length, held / length
        angle = math.atan2(pulled[1], pulled[0]) - math.atan2(held[1], held[0])
        turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        on_screen = turn @ (np.eye(2) + (stretch - 1) * np.outer(along, along))
        in_plot = on_screen * viewport.scale / viewport.scale[:, None]
        return reshaped(mixture, self.component, projection, in_plot)


def handle_at(
    markers: tuple[Marker, ...], strokes: tuple[Stroke, ...], viewport: Viewport, pixel: Floats
) -> DragHandle | None:
    distances = [math.dist(viewport.to_pixels(marker.trail[-1]), pixel) for marker in markers]
    if distances and min(distances) < _MEAN_REACH:
        return DragHandle(int(np.argmin(distances)), False, pixel)
    outlines = [stroke for stroke in strokes if stroke.component is not None]
    distances = [_distance(viewport.to_pixels(stroke.points), pixel) for stroke in outlines]
    if distances and min(distances) < _OUTLINE_REACH:
        return DragHandle(outlines[int(np.argmin(distances))].component or 0, True, pixel)
    return None


def _distance(line: Floats, point: Floats) -> float:
    return float(distances_to_segments(point, line[:-1], line[1:]).min())
