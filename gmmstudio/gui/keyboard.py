"""Lets the control with the focus keep the keys that it needs from the window's shortcuts."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

_Key = Qt.Key
_MOVING = (_Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End)
_NEEDS = (
    ((QAbstractButton, QComboBox), (_Key.Key_Space,)),
    ((QAbstractSlider, QTabBar), _MOVING),
    ((QAbstractItemView,), (_Key.Key_Space, *_MOVING)),
)


class Keyboard(QObject):
    """Only focus that came by Tab counts, so that Space still plays after a click on a control."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if not isValid(self._window):  # the focus leaves a window as it is destroyed
            return
        if old:
            old.removeEventFilter(self)
        if new and self._window.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            new.installEventFilter(self)
        self._window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange, False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            needed = (isinstance(watched, kinds) and event.key() in keys for kinds, keys in _NEEDS)
            event.setAccepted(any(needed) or event.isAccepted())
        return False
