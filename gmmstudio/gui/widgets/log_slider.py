"""A slider on a logarithmic scale, beside its name and value."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from gmmstudio.gui.widgets.builders import label, row, styled

_NOTCHES_A_DECADE = 10


class LogSlider(QWidget):
    """Emits `chosen` with each value that the user slides to."""

    chosen = Signal(object)

    def __init__(self, name: str, tip: str, least: float, most: float) -> None:
        super().__init__()
        self._name, self._reading = name, label(style="muted")
        self._reading.setMinimumWidth(96)
        self.slider = styled(QSlider(Qt.Orientation.Horizontal), tip=tip)
        self.slider.setAccessibleName(name)
        self.slider.setRange(_notch(least), _notch(most))
        self.slider.valueChanged.connect(
            lambda at: self.chosen.emit(10 ** (at / _NOTCHES_A_DECADE))
        )
        self.setLayout(row(self._reading, self.slider))

    def display(self, value: float) -> None:
        """Show a value, or hide the slider for 0."""
        self.setVisible(bool(value))
        self._reading.setText(f"{self._name} {float(f'{value:.2g}'):g}")
        with QSignalBlocker(self.slider):
            self.slider.setValue(_notch(value or 1))


def _notch(value: float) -> int:
    return round(_NOTCHES_A_DECADE * math.log10(value))
