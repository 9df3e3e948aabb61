"""Finds the mean or ellipse under the pointer, and applies a drag to it."""

import math
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.summaries.projection import Projection
from gmmstudio.analysis.teaching.placing import moved, reshaped
from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Viewport, distances_to_segments
from gmmstudio.drawing.scene.pictures import Marker, Stroke
from gmmstudio.engine.model.mixture import Mixture

_MEAN_REACH, _OUTLINE_REACH = 11.0, 5.0  # pixels within which the pointer picks each up
_LEAST_RADIUS = 8.0  # pixels, so that an ellipse cannot be dragged down to nothing


@dataclass(frozen=True, eq=False)
class DragHandle:
    """The part of a component that is being dragged: its mean, or else its ellipse."""

    component: int
    by_outline: bool
    pixel: Floats  # (2,): where the drag began

    def dragged(
        self, mixture: Mixture, projection: Projection, viewport: Viewport, pixel: Floats
    ) -> Mixture:
        """The mixture after a drag to `pixel`: a mean moves; an ellipse rotates and stretches."""
        if not self.by_outline:
            return moved(mixture, self.component, projection, (pixel - self.pixel) / viewport.scale)
        centre = viewport.to_pixels(projection.of_points(mixture.means[self.component]))
        before, after = self.pixel - centre, pixel - centre
        length = max(math.hypot(*before), 1.0)
        stretch, along = max(math.hypot(*after), _LEAST_RADIUS) / length, before / length
        angle = math.atan2(after[1], after[0]) - math.atan2(before[1], before[0])
        rotation = np.array(
            [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
        )
        on_screen = rotation @ (np.eye(2) + (stretch - 1) * np.outer(along, along))
        in_plot = on_screen * viewport.scale / viewport.scale[:, None]
        return reshaped(mixture, self.component, projection, in_plot)


def handle_at(
    markers: tuple[Marker, ...], strokes: tuple[Stroke, ...], viewport: Viewport, pixel: Floats
) -> DragHandle | None:
    """The mean near a pixel (2,), or else the ellipse near it, or else None."""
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
