"""Drags that change the view and not the fit: the anomaly threshold, and the 3-D view's turn."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gmmstudio.arrays import Floats
from gmmstudio.gui.plot.pane import Gesture, Pane
from gmmstudio.gui.state.scene_builder import SceneBuilder
from gmmstudio.gui.state.session import Session

_AROUND = 6 * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])  # pixels within which a curve is hit
_DEGREES_A_PIXEL = 0.5

type Changes = Callable[[Floats], dict[str, Any]]  # of the view, for the pointer's pixel (2,)


def threshold_drag(pane: Pane, pressed: Floats) -> Changes | None:
    """For a press on the threshold's curve, which then follows the pointer."""
    density, viewport = pane.picture.density_map if pane.picture else None, pane.frame_viewport
    if not (density and density.threshold):
        return None
    below = density.at(viewport.to_plot(pressed + _AROUND)) < density.level
    if below.all() or not below.any():
        return None
    return lambda pixel: {"threshold": density.threshold_through(viewport.to_plot(pixel))}


def turning_drag(pane: Pane, pressed: Floats) -> Changes | None:
    """For a press in the 3-D view, whose near side then follows the pointer."""
    if not (pane.picture and pane.picture.scene.cloud.projection.space):
        return None
    start = pane.picture.scene.view.turn

    def changes(pixel: Floats) -> dict[str, Any]:
        around, tilt = (start + _DEGREES_A_PIXEL * (pixel - pressed)).tolist()
        return {"turn": (around % 360, min(max(tilt, -90.0), 90.0))}

    return changes


class ViewDrag(Gesture):
    """Shows each change as the pointer moves, and makes the last one a single step to undo."""

    def __init__(self, session: Session, scene_builder: SceneBuilder, changes: Changes) -> None:
        self._session, self._scene_builder, self._changes = session, scene_builder, changes
        self._latest: dict[str, Any] = {}

    def move(self, pixel: Floats) -> None:
        self._latest = self._changes(pixel)
        if document := self._session.document:
            self._scene_builder.show_view(replace(document.view, **self._latest))

    def finish(self) -> None:
        if document := self._session.document:
            self._session.change(document.with_view(**self._latest))
        self._scene_builder.show_view(None)
