"""Spraying, erasing and moving the points themselves."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.prepare.dataset import with_defaults
from gmmstudio.analysis.prepare.row_ranges import as_ranges, rows_named
from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.editing import with_rows, with_values, without_rows
from gmmstudio.drawing.scene.point_cloud import PointCloud
from gmmstudio.errors import InputError
from gmmstudio.gui.plot.pane import Gesture, Pane
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.tools.gestures import BRUSH_RADIUS, Eraser, PointDrag, Spray
from gmmstudio.gui.tools.steering import starting_from

_MOST_PREVIEWED = 500  # points drawn while they are dragged, to keep the drag quick


class Painting:
    """One stroke of a brush, in one pane."""

    def __init__(self, session: Session, plot_area: PlotArea, pane: Pane) -> None:
        assert session.document
        if session.document.levels or session.document.settings.data.rows:
            raise InputError("Points cannot be painted in a drill-down; discard it first.")
        self._session, self._plot_area, self._table = session, plot_area, session.document.table
        self._viewport, self._scene = pane.frame_viewport, pane.picture and pane.picture.scene

    @property
    def _cloud(self) -> PointCloud:
        if not self._scene:
            raise InputError("There are no points yet; spray some first.")
        return self._scene.cloud

    @property
    def _axes(self) -> tuple[str, ...]:
        if not self._scene:
            return tuple(self._table.cells.columns)
        if max(self._cloud.projection.columns, default=np.inf) >= len(self._cloud.dataset.columns):
            raise InputError("Points can be painted only on measurements; choose two under View.")
        return self._cloud.projection.titles

    def spray(self) -> Gesture:
        """Return a gesture that adds rows to the table."""
        axes = self._axes

        def add(pixels: Floats) -> None:
            values = dict(zip(axes, self._in_file(self._viewport.to_plot(pixels)).T, strict=False))
            self._commit(lambda old: replace(old, table=with_rows(old.table, values)))

        return Spray(add, rng=np.random.default_rng(self._table.n_rows))

    def erase(self) -> Gesture:
        """Return a gesture that removes the rows under its path."""
        usable = self._cloud.dataset.usable

        def remove(pixels: Floats) -> None:
            self._commit(lambda old: _erased(old, usable.table_rows(self._under(pixels))))

        return Eraser(remove)

    def move(self, pixel: Floats) -> Gesture:
        """Return a gesture that moves the rows under the brush at a pixel (2,)."""
        axes, rows = self._axes, self._under(pixel[None])
        points, lines = self._cloud.points[:, rows].T, self._cloud.dataset.usable.table_rows(rows)

        def shift(pixels: Floats) -> None:
            shifted = points + (pixels[-1] - pixels[0]) / self._viewport.scale
            values = dict(zip(axes, self._in_file(shifted).T, strict=False))
            if len(rows):
                self._commit(lambda old: replace(old, table=with_values(old.table, lines, values)))

        return PointDrag(shift, held=self._viewport.to_pixels(points[:_MOST_PREVIEWED]))

    def _in_file(self, points: Floats) -> Floats:
        return self._cloud.projection.to_file(points) if self._scene else points

    def _under(self, path: Floats) -> Integers:
        return self._cloud.rows_near(self._viewport, path, BRUSH_RADIUS)

    def _commit(self, edit: Callable[[Document], Document]) -> None:
        session, scene = self._session, self._scene
        if not session.document or session.document.table is not self._table:
            return
        document = session.document
        if scene and scene.timeline and session.fit and session.fit.dataset is scene.cloud.dataset:
            document = starting_from(session, scene.mixture)
        # Painting must not change which columns are fitted.
        data = with_defaults(self._table, document.settings.preparation)
        data = replace(data, transforms=document.settings.data.transforms)
        document = document.with_settings(data=data, begin=document.settings.begin)
        self._plot_area.open_at(self._viewport.bounds)
        session.derive("Painting", replace(document, recipe=None), edit)


def _erased(document: Document, rows: Integers) -> Document:
    """Rows that were excluded, or given a class, stay so under their new numbers."""
    data = document.settings.data

    def renumbered(ranges: str) -> str:
        return as_ranges(np.delete(rows_named(ranges, document.table.n_rows), rows))

    known = tuple((name, left) for name, old in data.known_rows if (left := renumbered(old)))
    shorter = replace(document, table=without_rows(document.table, rows))
    return shorter.with_data(exclude_rows=renumbered(data.exclude_rows), known_rows=known)
