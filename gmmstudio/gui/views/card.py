"""One algorithm's column: its title, its pane, and the curve that it climbs or descends."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from gmmstudio.analysis.run import Moment
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.views.pane import Pane
from gmmstudio.gui.views.trace import Trace
from gmmstudio.gui.widgets import Line, column, label, row

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Card(QFrame):
    def __init__(self, title: str, of: Callable[[Moment], tuple[int, float]]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.pane, self.trace = Pane(), Trace(of)
        self.caption, self.quantity, self.value = Line("muted"), label("", "heading"), Line("muted")
        heading, footing = row(label(title, "title"), self.caption), row(self.quantity, self.value)
        for line, text in ((heading, self.caption), (footing, self.value)):
            text.setAlignment(_RIGHT)
            line.setStretch(1, 1)
            line.setContentsMargins(8, 2, 4, 0)
        self.pane.setAccessibleName(f"{title} scatter plot")
        self.trace.setToolTip("Click to go to an iteration")
        self.trace.setMinimumHeight(76)
        self.pane.setMinimumSize(200, 180)
        layout = column(heading, self.pane, footing, self.trace, spacing=4)
        layout.setContentsMargins(5, 7, 8, 5)
        layout.setStretch(1, 4)
        layout.setStretch(3, 1)
        self.setLayout(layout)

    def set_theme(self, theme: Theme) -> None:
        self.pane.set_theme(theme)
        self.trace.set_theme(theme)

    def show_value(self, iteration: int) -> None:
        values = self.trace.values
        value = values[min(iteration, len(values) - 1)] if len(values) else None
        text = (
            "" if value is None else f"{value:,.3f}" if 1 <= abs(value) < 1e12 else f"{value:.6g}"
        )
        self.value.setText(text.replace("-", "−"))
