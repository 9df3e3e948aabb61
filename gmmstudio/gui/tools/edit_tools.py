"""Passes each click and drag in a pane to the current tool."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QActionGroup

from gmmstudio.arrays import Flags, Floats
from gmmstudio.errors import InputError
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.plot.pane import Gesture, Pane
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.tools.crosshair import Crosshair
from gmmstudio.gui.tools.gestures import Lasso
from gmmstudio.gui.tools.painting import Painting
from gmmstudio.gui.tools.pane_surface import PaneSurface
from gmmstudio.gui.tools.steering import ComponentDrag, add_or_remove, handle_in
from gmmstudio.gui.tools.view_drags import ViewDrag, threshold_drag, turning_drag
from gmmstudio.gui.widgets.builders import hint
from gmmstudio.gui.workers.jobs import Job


class EditTools(QObject):
    """Keeps one tool selected, and turns the panes' clicks and drags into its edits."""

    def __init__(
        self, session: Session, player: Player, plot_area: PlotArea, actions: Actions
    ) -> None:
        super().__init__(plot_area)
        self._session, self._player = session, player
        self._plot_area, self._tools = plot_area, actions
        self._group = QActionGroup(self)
        self._group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for action in actions.tools:
            self._group.addAction(action)
        self._group.triggered.connect(self._keep_one_checked)
        actions.steer.setChecked(True)
        session.opened.connect(self._choose_for_new_data)
        for pane in plot_area.panes:
            pane.box.begin = partial(self._begin, pane)
            pane.clicked.connect(partial(self._click, pane))
            pane.hovered.connect(partial(self._update_cursor, pane))
        for pane in plot_area.panes[:2]:
            Crosshair(pane, PaneSurface(plot_area, pane, partial(self._begin_by_key, pane)))

    def _keep_one_checked(self) -> None:
        if self._group.checkedAction() is None:
            self._tools.steer.setChecked(True)
        hint(self._plot_area, self._group.checkedAction().whatsThis())

    def _choose_for_new_data(self) -> None:
        empty = self._session.document and not self._session.document.table.n_rows
        (self._tools.spray if empty else self._tools.steer).setChecked(True)
        hint(self._plot_area, self._tools.spray.whatsThis() if empty else "")

    def _is_current(self, pane: Pane) -> bool:
        """Whether the pane shows the data that an edit would apply to."""
        fit, shown = self._session.fit, pane.picture and pane.picture.scene.cloud.dataset
        return bool(self._session.document) and shown is (fit and fit.dataset)

    def _begin(self, pane: Pane, pixel: Floats, shift: bool) -> Gesture | None:
        """Return the drag's gesture, or None to pan. Shift turns the lasso on or off."""
        tool, tools = self._group.checkedAction(), self._tools
        if shift != (tool is tools.lasso):
            return Lasso(partial(self._select, pane))
        if tool in (tools.spray, tools.erase, tools.carry):
            return self._brush(pane, pixel)
        handle = handle_in(pane, pixel) if self._is_current(pane) and not shift else None
        on_mean = handle and not handle.by_outline
        if not on_mean and (drag := threshold_drag(pane, pixel) or turning_drag(pane, pixel)):
            return ViewDrag(self._session, self._plot_area.scene_builder, drag)
        if handle:
            return ComponentDrag(self._session, self._player, self._plot_area, pane, handle)
        return None

    def _begin_by_key(self, pane: Pane, pixel: Floats) -> Gesture | None:
        """Enter stands for both a click and a drag, so the tool decides which."""
        return None if self._tools.components.isChecked() else self._begin(pane, pixel, False)

    def _brush(self, pane: Pane, pixel: Floats) -> Gesture | None:
        if not self._is_current(pane):
            return None
        try:
            painting = Painting(self._session, self._plot_area, pane)
            if self._tools.carry.isChecked():
                return painting.move(pixel)
            return painting.spray() if self._tools.spray.isChecked() else painting.erase()
        except InputError as error:
            self._session.jobs.failed.emit(error)
            return None

    def _click(self, pane: Pane, pixel: Floats) -> None:
        tool, tools = self._group.checkedAction(), self._tools
        if tool is tools.components and self._is_current(pane):
            add_or_remove(self._session, self._player, pane, pixel)
        elif tool not in (tools.spray, tools.erase):
            self._session.select(None)
        elif stroke := self._brush(pane, pixel):
            stroke.move(pixel)
            stroke.finish()

    def _update_cursor(self, pane: Pane, pixel: Floats | None) -> None:
        if pixel is None:
            return
        shapes = Qt.CursorShape
        if not self._tools.steer.isChecked():
            shape = shapes.CrossCursor
        else:
            held = any(at(pane, pixel) for at in (handle_in, threshold_drag, turning_drag))
            shape = shapes.OpenHandCursor if held else shapes.ArrowCursor
        pane.viewport().setCursor(shape)

    def _select(self, pane: Pane, outline: Floats) -> None:
        if pane.picture is None:
            return
        session, cloud = self._session, pane.picture.scene.cloud
        corners = pane.frame_viewport.to_plot(outline)

        def select(rows: Flags) -> None:
            if session.fit and session.fit.dataset is cloud.dataset:
                session.select(rows)

        session.jobs.start(Job("", lambda _: cloud.rows_in(corners)), select)
