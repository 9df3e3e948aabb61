"""Fields that tell apart a change by the user from one by the program."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QListView,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from gmmstudio.gui.widgets.builders import ENTER

_WIDEST_LIST = 560  # pixels


class Chooser(QComboBox):
    """A combo box of named values. `on_choice` gets the value that the user picks."""

    def __init__(self, tip: str, on_choice: Callable[[Any], None], name: str = "") -> None:
        """`name` is for a screen reader, where no form gives one."""
        super().__init__(maxVisibleItems=18, minimumContentsLength=4)
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setView(QListView())  # the default list ignores the style sheet
        self._options: dict[Any, str] = {}
        self.currentIndexChanged.connect(lambda: on_choice(self.value))

    @property
    def value(self) -> Any:
        """The chosen value."""
        return list(self._options)[self.currentIndex()]

    def offer(self, options: Mapping[Any, str], chosen: Any) -> bool:
        """List values by name and select one, without a signal. True if the list changed."""
        changed = list(options.items()) != list(self._options.items())
        with QSignalBlocker(self):
            if changed:
                self._options = dict(options)
                self.clear()
                self.addItems(list(options.values()))
            self.setCurrentIndex(list(options).index(chosen) if chosen in options else 0)
        return changed

    def brief(self, value: Any) -> str:
        """Return the text that the closed box shows for a value."""
        return self._options[value]

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Qt would cut a long name off in the middle of a letter."""
        option, painter = QStyleOptionComboBox(), QStylePainter(self)
        self.initStyleOption(option)
        if self._options:
            icon = 0 if option.currentIcon.isNull() else self.iconSize().width() + 4
            text, room = self.brief(self.value), self.width() - icon - 32
            elide = Qt.TextElideMode.ElideRight
            option.currentText = self.fontMetrics().elidedText(text, elide, room)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that scrolling the panel never changes a setting

    def showPopup(self) -> None:
        view, rows = self.view(), range(min(self.count(), self.maxVisibleItems()))
        view.setMinimumWidth(min(view.sizeHintForColumn(0) + 24, _WIDEST_LIST))
        view.setMinimumHeight(sum(map(view.sizeHintForRow, rows)) + 2 * view.frameWidth())
        super().showPopup()


class Counter(QSpinBox):
    """A spin box that calls `on_change` when the user has finished typing, or steps it."""

    def __init__(self, tip: str, least: int, most: int, on_change: Callable[[int], None]) -> None:
        super().__init__(minimum=least, maximum=most)
        self.setToolTip(tip)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setGroupSeparatorShown(True)
        self.setMinimumWidth(60)
        self.valueChanged.connect(on_change)
        self._clicked_into = False

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._clicked_into = event.reason() == Qt.FocusReason.MouseFocusReason
        QTimer.singleShot(0, self, self.selectAll)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if self._clicked_into and event.key() in (*ENTER, Qt.Key.Key_Escape):
            self.clearFocus()  # so that Space and the arrows drive the timeline again

    def display(self, value: int) -> None:
        """Show a value without calling `on_change`."""
        if (value := min(value, self.maximum())) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)
