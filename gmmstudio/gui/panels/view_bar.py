"""The strip above the panes: what is on the axes, and what the colours mean."""

from functools import partial
from itertools import pairwise

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.summaries.projection import axis_columns
from gmmstudio.drawing.scene.density_map import can_threshold
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import label, row, tool_button
from gmmstudio.gui.widgets.fields import Chooser
from gmmstudio.options.view import THRESHOLD, Colouring, Plane, SecondPane

_ROOM_FOR_CAPTIONS = 560  # pixels; a narrower bar hides them
_PLANES = {
    Plane.SEPARATING: "Best separation",
    Plane.PRINCIPAL: "Principal components",
    Plane.SPACE: "3-D",
}
_LAYERS = "trails", "contours", "heat_map", "sample", "threshold", "regions"
_COLOURINGS = {
    Colouring.RESPONSIBILITY: "Responsibility",
    Colouring.CLUSTER: "Cluster",
    Colouring.UNCERTAINTY: "Uncertainty",
    Colouring.TYPICALITY: "Typicality",
}


class ViewBar(Panel):
    """Chooses the axes, the colouring and the layers."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self._layers = {name: getattr(actions, name) for name in _LAYERS}
        self._second_panes = {
            SecondPane.KMEANS: actions.kmeans,
            SecondPane.PROFILE: actions.profile,
        }
        self._columns: tuple[str, ...] = ()
        tip = "The plane to show, or the column to plot across"
        self.across = Chooser(tip, self._set_across, "Across")
        self.up = Chooser("The column to plot upward", partial(self._set_axis, 1), "Upward")
        self.colour = Chooser(
            "What the points' colours mean",
            lambda choice: self.set_view(colouring=choice[0], colour_column=choice[1]),
            "Colour",
        )
        self._and = label("and", "muted")
        self._captions = label("View", "muted"), label("Colour", "muted")
        for name, action in self._layers.items():
            action.setEnabled(False)
            action.triggered.connect(lambda on, name=name: self._switch_layer(name, on))
        for pane, action in self._second_panes.items():
            action.setEnabled(False)
            action.triggered.connect(lambda on, pane=pane: self._switch_pane(pane, on))
        menu = QMenu(self)
        menu.addActions([*self._layers.values(), actions.truth, actions.four_panes])
        menu.addSeparator()
        menu.addActions([*self._second_panes.values()])
        actions.layers.setMenu(menu)
        layers = tool_button(actions.layers)
        layers.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.tools = row(tool_button(actions.lasso), layers, tool_button(actions.home), spacing=2)
        for chooser in (self.across, self.up, self.colour):
            chooser.setMinimumWidth(52)
            chooser.setMaximumWidth(160)
        axes = self._captions[0], (self.across, 20), self._and, (self.up, 20)
        colours = self._captions[1], (self.colour, 20)
        self.leading = row()  # for buttons at the left end
        parts = self.leading, *axes, 8, *colours, None, self.tools
        self.setLayout(row(*parts, margins=(4, 0, 0, 0)))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        for caption in self._captions:
            caption.setVisible(self.width() >= _ROOM_FOR_CAPTIONS)

    def showEvent(self, _event: QShowEvent) -> None:
        """Tab follows the tools from left to right, in whatever order they were added."""
        items = map(self.tools.itemAt, range(self.tools.count()))
        tools = [tool for item in items if item and (tool := item.widget())]
        for first, second in pairwise([self.colour, *tools]):
            self.setTabOrder(first, second)

    def display(self, document: Document) -> None:
        fit, view = self.session.fit, document.view
        self.setEnabled(fit is not None)
        if not fit:  # a blank canvas
            names = document.table.cells.columns
            for chooser, name in zip((self.across, self.up), names, strict=False):
                chooser.offer({name: name}, name)
            return
        columns = self._columns = fit.dataset.features
        axes = axis_columns(columns, view)
        planes = _PLANES if len(columns) > 2 else {}
        by_columns = view.plane not in planes
        # A column is keyed by a tuple, so that one named "principal" is not taken for the plane.
        options = dict([*planes.items(), *(((name,), name) for name in columns)])
        self.across.offer(options, (axes[0],) if by_columns else view.plane)
        self.up.offer({name: name for name in columns}, axes[-1])
        for widget in (self._and, self.up):
            widget.setVisible(by_columns and len(columns) > 1)

        colourings = {(colouring, ""): name for colouring, name in _COLOURINGS.items()}
        if document.table.photo:
            colourings[Colouring.PIXEL, ""] = "Pixel's own"
        if fit.dataset.classes is not None:
            colourings[Colouring.CLASS, ""] = "True class"
        colourings |= {(Colouring.COLUMN, name): name for name in document.table.cells.columns}
        self.colour.offer(colourings, (view.colouring, view.colour_column))
        for name, action in self._layers.items():
            action.setChecked(bool(getattr(view, name)))
        for pane, action in self._second_panes.items():
            action.setEnabled(True)
            action.setChecked(view.second_pane is pane)
        allowed = {
            "regions": len(columns) <= 2,
            "contours": len(columns) > 1,
            "heat_map": len(columns) > 1,
            "threshold": can_threshold(fit.dataset),
        }
        for name, action in self._layers.items():
            action.setEnabled(allowed.get(name, True))

    def _switch_layer(self, name: str, wanted: bool) -> None:
        self.set_view(**{name: THRESHOLD * wanted if name == "threshold" else wanted})

    def _switch_pane(self, pane: SecondPane, wanted: bool) -> None:
        """Closing the profile plot brings K-means back, and closing that leaves the mixture."""
        otherwise = SecondPane.NONE if pane is SecondPane.KMEANS else SecondPane.KMEANS
        self.set_view(second_pane=pane if wanted else otherwise, four_panes=False)

    def _set_across(self, choice: Plane | tuple[str]) -> None:
        if isinstance(choice, Plane):
            self.set_view(plane=choice)
        else:
            self._set_axis(0, choice[0])

    def _set_axis(self, axis: int, name: str) -> None:
        """Choosing the column that the other axis has swaps the two."""
        axes = list(axis_columns(self._columns, self.document.view))
        if name in axes:
            axes[axes.index(name)] = axes[axis]
        axes[axis] = name
        self.set_view(plane=Plane.COLUMNS, axes=(axes[0], axes[-1]))
