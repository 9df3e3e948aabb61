"""Small controls that tell apart a change by the user from one by the program."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListView,
    QPushButton,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

_Part = QWidget | QLayout | int | None
_Widget = TypeVar("_Widget", bound=QWidget)


def styled(widget: _Widget, style: str = "", tip: str = "") -> _Widget:
    """`style` names a rule of the style sheet."""
    widget.setObjectName(style)
    widget.setToolTip(tip)
    return widget


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Plain text, whatever it holds: Qt would read a column named <b> as markup."""
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), style)


class Line(QLabel):
    """One line of plain text that is cut short to fit, and never widens its layout."""

    def __init__(self, style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(style)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Chooser(QComboBox):
    def __init__(self, tip: str, on_choice: Callable[[Any], None]) -> None:
        super().__init__(maxVisibleItems=18, minimumContentsLength=4)
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setView(QListView())  # the default list ignores the style sheet
        self._options: dict[Any, str] = {}
        self.currentIndexChanged.connect(lambda index: on_choice(list(self._options)[index]))

    def offer(self, options: Mapping[Any, str], chosen: Any) -> bool:
        """Show values under their names. True if the list itself changed."""
        changed = list(options.items()) != list(self._options.items())
        with QSignalBlocker(self):
            if changed:
                self._options = dict(options)
                self.clear()
                self.addItems(list(options.values()))
            self.setCurrentIndex(list(options).index(chosen) if chosen in options else 0)
        return changed

    def brief(self, value: Any) -> str:
        """What the closed box says."""
        return self._options[value]

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Qt would cut a long name off in the middle of a letter."""
        option, painter = QStyleOptionComboBox(), QStylePainter(self)
        self.initStyleOption(option)
        if self._options:
            icon = 0 if option.currentIcon.isNull() else self.iconSize().width() + 4
            text, room = (
                self.brief(list(self._options)[self.currentIndex()]),
                self.width() - icon - 32,
            )
            option.currentText = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, room
            )
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel, and never changes a setting on its way

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


class Counter(QSpinBox):
    def __init__(self, tip: str, least: int, most: int, on_change: Callable[[int], None]) -> None:
        super().__init__(minimum=least, maximum=most)
        self.setToolTip(tip)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setGroupSeparatorShown(True)
        self.setMinimumWidth(60)
        self.valueChanged.connect(on_change)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self.selectAll)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.clearFocus()  # so that Space and the arrows drive the timeline again

    def display(self, value: int) -> None:
        if (value := min(value, self.maximum())) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)


def tool_button(action: QAction, style: str = "") -> QToolButton:
    button = styled(QToolButton(), style)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setDefaultAction(action)
    return button


def push_button(action: QAction, text: str, style: str = "") -> QPushButton:
    button = styled(QPushButton(text), style, action.toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setEnabled(action.isEnabled())
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    button.setCheckable(action.isCheckable())
    action.toggled.connect(button.setChecked)
    return button


def row(*parts: _Part, spacing: int = 6) -> QBoxLayout:
    """A number is a gap of so many pixels, and None a gap that stretches."""
    return _filled(QHBoxLayout(), parts, spacing)


def column(*parts: _Part, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing)


def _filled(layout: QBoxLayout, parts: Iterable[_Part], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is None:
            layout.addStretch(1)
        else:
            layout.addSpacing(part)
    return layout


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for name, field in fields.items():
        caption = label(name)
        caption.setMinimumSize(66, 28)
        caption.setBuddy(field)
        field.setAccessibleName(name)
        layout.addRow(caption, field)
    return layout


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget
