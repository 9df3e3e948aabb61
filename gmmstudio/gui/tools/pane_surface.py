"""Passes the crosshair's moves to a pane, as if the pointer had made them."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF

from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Bounds, Viewport
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.plot.pane import Gesture, Pane
from gmmstudio.gui.plot.plot_area import PlotArea


class PaneSurface:
    """The crosshair's `Surface` for a scatter pane."""

    def __init__(
        self, plot_area: PlotArea, pane: Pane, begin: Callable[[Floats], Gesture | None]
    ) -> None:
        self._plot_area, self._pane, self._begin = plot_area, pane, begin

    @property
    def theme(self) -> Theme:
        return self._pane.theme

    @property
    def viewport(self) -> Viewport:
        return self._pane.frame_viewport

    @property
    def frame(self) -> QRectF:
        return QRectF(self._pane.box.mapRectToScene(self._pane.box.rect()))

    def means(self) -> list[Floats]:
        markers = self._pane.picture.markers if self._pane.picture else ()
        return sorted((self.viewport.to_pixels(each.trail[-1]) for each in markers), key=tuple)

    def hover(self, pixel: Floats | None) -> None:
        self._pane.hovered.emit(pixel)

    def pan(self, offset: Floats) -> None:
        shift = np.repeat(offset / self.viewport.scale, 2)
        self._plot_area.look_at(Bounds(*(self.viewport.bounds + shift)))

    def start_drag(self, pixel: Floats) -> bool:
        self.hover(None)
        self._pane.box.gesture = gesture = self._begin(pixel)
        if gesture:
            self.drag_to(pixel)
        else:
            self._pane.clicked.emit(pixel)
        return gesture is not None

    def drag_to(self, pixel: Floats) -> None:
        if gesture := self._pane.box.gesture:
            gesture.move(pixel)
            self._pane.redraw()

    def end_drag(self, keep: bool) -> None:
        gesture, self._pane.box.gesture = self._pane.box.gesture, None
        if gesture and keep:
            gesture.finish()
        else:
            self._plot_area.scene_builder.release_draft()
        self._pane.redraw()
