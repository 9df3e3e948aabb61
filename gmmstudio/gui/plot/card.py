"""A pane with its title and, for an algorithm, the curve of its objective."""

import math
from collections.abc import Callable

from PySide6.QtGui import QCursor, QImage, QResizeEvent
from PySide6.QtWidgets import QFrame, QToolTip

from gmmstudio.analysis.fit.run import IterationState
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.plot.pane import Pane
from gmmstudio.gui.plot.trace import Trace
from gmmstudio.gui.widgets.builders import ALIGN_RIGHT, Line, boxed, column, label, link, row

_TEXT_MARGINS = (8, 2, 4, 0)  # pixels
_ROOM_FOR_TRACE = 320  # pixels; a shorter card shows the curve without its axes


class Card(QFrame):
    """A scatter pane between its title and its `Trace`."""

    def __init__(
        self, title: str, of: Callable[[IterationState], tuple[int, float]] = lambda _: (0, 0.0)
    ) -> None:
        """`of` returns the algorithm's own iteration count and objective in a state."""
        super().__init__()
        self.setObjectName("card")
        self.pane, self.trace = Pane(), Trace(of)
        self.caption, self.value = Line("muted", ALIGN_RIGHT), Line("muted", ALIGN_RIGHT)
        self.quantity, self.why = label("", "heading"), link("Why positive?", "", self._show_note)
        readout = row(self.quantity, self.why, (self.value, 1), margins=_TEXT_MARGINS)
        self.footing = boxed(column(readout, self.trace, spacing=4))
        self.why.hide()
        self.pane.setAccessibleName(f"{title} scatter plot")
        self.trace.setAccessibleName(f"{title} by iteration")
        self.trace.setToolTip("Click to go to an iteration")
        self.title = label(title, "title")
        self.header = row(self.title, (self.caption, 1), margins=_TEXT_MARGINS)
        parts = self.header, (self.pane, 15), (self.footing, 4)
        self.setLayout(column(*parts, spacing=4, margins=(5, 7, 8, 5)))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        roomy = self.height() >= _ROOM_FOR_TRACE
        self.trace.setMinimumHeight(76 if roomy else 32)
        self.trace.show_axes(roomy)

    def _show_note(self) -> None:
        QToolTip.showText(QCursor.pos(), self.why.toolTip(), self.why)

    def set_theme(self, theme: Theme, magnification: float) -> None:
        """Restyle the pane and the trace."""
        for plot in (self.pane, self.trace):
            plot.set_theme(theme, magnification)

    def show_picture(self, picture: Picture, image: QImage, drawn: Bounds) -> None:
        """Show a frame's picture and caption. `drawn` is the region that the image covers."""
        self.pane.show_picture(picture, image, drawn)
        self.pane.fit_left_axis(*picture.scene.cloud.extent[2:])
        self.title.setText(picture.title)
        self.caption.setText(picture.caption, brief=picture.caption.split(" · ")[-1])

    def follow(self, quantity: str, scene: Scene, offset: float = 0.0) -> None:
        """Update the trace and its readout. `offset` is added to every value."""
        self.quantity.setText(quantity)
        at = scene.position if self.trace.in_halves else scene.shapes_at
        self.trace.follow(scene.timeline, at, offset)
        values, picture = self.trace.values, self.pane.picture
        value = values[min(round(scene.shapes_at), len(values) - 1)] if len(values) else None
        if scene.draft and picture:
            value = picture.value
        style = ",.3f" if value is not None and 1 <= abs(value) < 1e12 else ".6g"
        self.value.setText(
            "" if value is None or math.isnan(value) else format(value, style).replace("-", "−")
        )

    def explain(self, note: str) -> None:
        """Offer a note on the curve's quantity. An empty note hides the link."""
        self.why.setToolTip(f"<p>{note}</p>")
        self.why.setVisible(bool(note))

    def clear(self, bounds: Bounds) -> None:
        """Show empty axes over `bounds`."""
        self.pane.picture = None
        self.pane.set_titles("x", "y")
        self.pane.show_scales(True)
        self.pane.look_at(bounds)
        self.pane.fit_left_axis(*bounds[2:])
        self.trace.follow((), 0)
        for text in (self.caption, self.value):
            text.setText("")
