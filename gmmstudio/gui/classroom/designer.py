"""Design a mixture by hand, and sample from it in two steps: a component, then a point."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QSlider, QWidget

from gmmstudio.analysis.teaching.placing import reweighted
from gmmstudio.arrays import Floats, Integers
from gmmstudio.data.table import Table
from gmmstudio.drawing.theme import Theme, palette
from gmmstudio.engine.model.component import sample_from
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.gui.classroom.board import MOST_DESIGNED, Board
from gmmstudio.gui.widgets.builders import DIALOG_MARGINS, boxed, column, label, row, text_button
from gmmstudio.gui.widgets.keys import REDO, UNDO, sequences
from gmmstudio.gui.widgets.screen import resize_within_screen

_BATCH, _MOST_POINTS = 200, 5000  # the board draws every point on the window's thread
_Design = tuple[Mixture, Floats, Integers]  # with the points drawn from it
_HINT = (
    "Drag a mean or an ellipse. Double-click to add or remove a component.\n"
    "Or Tab to the board: Space finds a mean, Enter takes hold or adds, Delete removes."
)


class Designer(QDialog):
    """The dialog around a `Board`, with weight sliders, sampling, and its own undo."""

    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Design a mixture")
        self._rng = np.random.default_rng(0)
        self.board = Board(theme)
        self.board.edited.connect(self._redesign)
        self.board.edit_started.connect(self._remember)
        self.board.edit_cancelled.connect(lambda: self._restore(self._past, []))
        self._past: list[_Design] = []
        self._future: list[_Design] = []
        self.undo = QShortcut(self)
        self.undo.setKeys(sequences(UNDO))
        self.undo.activated.connect(lambda: self._restore(self._past, self._future))
        self.redo = QShortcut(self)
        self.redo.setKeys(sequences(REDO))
        self.redo.activated.connect(lambda: self._restore(self._future, self._past))
        self.weights = [QSlider(Qt.Orientation.Horizontal) for _ in range(MOST_DESIGNED)]
        self._shares = [label() for _ in self.weights]
        self._lines = [boxed(row(*pair)) for pair in zip(self._shares, self.weights, strict=True)]
        for k, hex_colour in enumerate(palette(MOST_DESIGNED)):
            slider = self.weights[k]
            slider.setRange(1, 100)
            slider.setAccessibleName(f"Weight {k + 1}")
            slider.setStyleSheet(
                f"::handle:horizontal, ::sub-page:horizontal {{ background: {hex_colour} }}"
                "::handle:horizontal:focus { background: palette(text) }"
            )
            slider.sliderPressed.connect(self._remember)
            slider.valueChanged.connect(self._reweight)
            self._shares[k].setFixedWidth(62)
        self.step = text_button("", self._take_a_step, "primary")
        self.step.setDefault(True)
        self.batch = text_button(f"Draw {_BATCH} more", self._draw_many)
        self.use, self.caption = text_button("", self.accept), label(wrap=True)
        controls = column(
            column(label("WEIGHTS", "heading"), *self._lines, 10),
            column(label("SAMPLING", "heading"), self.step, self.batch, self.caption),
            None,
            row(self.use, text_button("Close", self.reject)),
        )
        side = boxed(controls)
        side.setFixedWidth(240)
        main = column((self.board, 1), label(_HINT, "muted"))
        self.setLayout(row(main, side, spacing=14, margins=DIALOG_MARGINS))
        self._redesign(self.board.mixture)
        resize_within_screen(self, 846, 504)
        self.step.setFocus()

    @property
    def table(self) -> Table:
        """The sampled points, with the component of each as its label."""
        x, y = np.ascontiguousarray(self.board.points.T)
        labels = {"label": self.board.labels + 1}
        return Table.of_numbers("Designed sample", {"x": x, "y": y}, labels)

    @property
    def _design(self) -> _Design:
        return self.board.mixture, self.board.points, self.board.labels

    def _remember(self) -> None:
        self._past.append(self._design)
        self._future.clear()

    def _restore(self, to: list[_Design], away: list[_Design]) -> None:
        if to:
            away.append(self._design)
            mixture, points, labels = to.pop()
            self._redesign(mixture)
            self.board.points, self.board.labels = points, labels
            self._show(self.caption.text())

    def _redesign(self, mixture: Mixture, sliding: bool = False) -> None:
        """Show a new mixture, and discard the points drawn from the old one."""
        board = self.board
        board.mixture, board.points, board.labels = mixture, board.points[:0], board.labels[:0]
        for k, line in enumerate(self._lines):
            line.setVisible(k < mixture.k)
        for k, weight in enumerate(mixture.weights):
            self._shares[k].setText(f"{k + 1}:  {weight:.0%}")
            if not sliding:
                with QSignalBlocker(self.weights[k]):
                    self.weights[k].setValue(round(100 * weight))
        self._show("Each point takes two steps: pick a component by weight, then draw from it.")

    def _reweight(self) -> None:
        if not any(slider.isSliderDown() for slider in self.weights):
            self._remember()
        mixture = self.board.mixture
        weights = np.array([slider.value() for slider in self.weights[: mixture.k]], float)
        self._redesign(reweighted(mixture, weights), sliding=True)

    def _take_a_step(self) -> None:
        board = self.board
        if board.picked is None:
            self._drawn = sample_from(board.mixture, 1, self._rng)
            k = int(self._drawn[1][0])
            chance = board.mixture.weights[k]
            self._show(f"Picked component {k + 1}, which had a chance of {chance:.0%}.", k)
        else:
            self._add(*self._drawn)
            x, y = self._drawn[0][0]
            text = f"Drew ({x:.2f}, {y:.2f}). EM will see the point, but not the pick."
            self._show(text.replace("-", "−"), newest=self._drawn[0][0])

    def _draw_many(self) -> None:
        self._add(*sample_from(self.board.mixture, _BATCH, self._rng))
        self._show(f"Took the same two steps {_BATCH} times.")

    def _add(self, points: Floats, labels: Integers) -> None:
        self._remember()
        self.board.points = np.vstack([self.board.points, points])
        self.board.labels = np.append(self.board.labels, labels)

    def _show(self, caption: str, picked: int | None = None, newest: Floats | None = None) -> None:
        board, count = self.board, len(self.board.points)
        board.picked, board.newest = picked, newest
        board.update()
        self.caption.setText(caption)
        self.step.setText("1. Pick a component" if picked is None else "2. Draw a point from it")
        self.batch.setEnabled(count < _MOST_POINTS)
        self.use.setText(f"Fit these {count:,} points" if count > 1 else "Fit these points")
        self.use.setEnabled(count > 3 * board.mixture.k)  # a full covariance in 2-D needs 3 points
