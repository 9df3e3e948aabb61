"""A pane with its title and, for an algorithm, the curve that it climbs or descends."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QImage
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QToolButton, QToolTip

from gmmstudio.analysis.fit.run import IterationState
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.drawing.scene.pictures import Picture
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.plot.pane import Pane
from gmmstudio.gui.plot.trace import Trace
from gmmstudio.gui.widgets.builders import Line, boxed, column, label, link, row


def _line(left: QLabel, right: QLabel) -> QBoxLayout:
    right.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    line = row(left, right)
    line.setStretch(1, 1)
    line.setContentsMargins(8, 2, 4, 0)
    return line


class Card(QFrame):
    def __init__(
        self, title: str, of: Callable[[IterationState], tuple[int, float]] = lambda _: (0, 0.0)
    ) -> None:
        """`of` gives an algorithm's own iteration at a moment, and the value of its curve."""
        super().__init__()
        self.setObjectName("card")
        self.pane, self.trace = Pane(), Trace(of)
        self.caption, self.quantity, self.value = Line("muted"), label("", "heading"), Line("muted")
        self.why: QToolButton = link(
            "Why positive?",
            "",
            lambda: QToolTip.showText(QCursor.pos(), self.why.toolTip(), self.why),
        )
        readout = _line(self.quantity, self.value)
        readout.insertWidget(1, self.why)
        self.footing = boxed(column(readout, self.trace, spacing=4))
        self.why.hide()
        self.pane.setAccessibleName(f"{title} scatter plot")
        self.trace.setToolTip("Click to go to an iteration")
        self.trace.setMinimumHeight(76)
        layout = column(
            _line(label(title, "title"), self.caption), self.pane, self.footing, spacing=4
        )
        layout.setContentsMargins(5, 7, 8, 5)
        layout.setStretch(1, 15)
        layout.setStretch(2, 4)
        self.setLayout(layout)

    def set_theme(self, theme: Theme, magnification: float) -> None:
        for plot in (self.pane, self.trace):
            plot.set_theme(theme, magnification)

    def show_picture(self, picture: Picture, image: QImage, drawn: Bounds) -> None:
        self.pane.show_picture(picture, image, drawn)
        self.pane.fit_left_axis(*picture.scene.cloud.extent[2:])
        self.caption.setText(picture.caption, brief=picture.caption.split(" · ")[-1])

    def follow(self, quantity: str, scene: Scene, offset: float = 0.0) -> None:
        self.quantity.setText(quantity)
        self.trace.follow(scene.timeline, scene.position, offset)
        values, picture = self.trace.values, self.pane.picture
        value = values[min(round(scene.shapes_at), len(values) - 1)] if len(values) else None
        if scene.draft and picture:
            value = picture.value
        text = (
            "" if value is None else f"{value:,.3f}" if 1 <= abs(value) < 1e12 else f"{value:.6g}"
        )
        self.value.setText(text.replace("-", "−"))

    def explain(self, note: str) -> None:
        """Offer a note on the curve's quantity, or with an empty one withdraw it."""
        self.why.setToolTip(f"<p>{note}</p>")
        self.why.setVisible(bool(note))

    def clear(self, bounds: Bounds) -> None:
        self.pane.picture = None
        self.pane.set_titles("x", "y")
        self.pane.look_at(bounds)
        self.pane.fit_left_axis(*bounds[2:])
        self.trace.follow((), 0)
        for text in (self.caption, self.value):
            text.setText("")
