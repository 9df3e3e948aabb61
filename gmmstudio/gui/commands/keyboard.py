"""Shares the keys between the window's shortcuts and the control that has the focus."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QScrollArea,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from gmmstudio.gui.widgets.builders import ENTER, MOVING, hint

_Key, _Event = Qt.Key, QEvent.Type
_WATCHED = (_Event.KeyPress, _Event.ShortcutOverride, _Event.EnabledChange, _Event.Show)
_BY_KEY = Qt.WidgetAttribute.WA_KeyboardFocusChange


class Keyboard(QObject):
    """Gives keys to a control only if a key focused it, so that Space plays after a click."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._focused: QWidget | None = None  # the control that was focused by a key
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        # By default, Tab on macOS stops only at text fields and lists.
        application.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusAllControls)
        application.focusChanged.connect(self._watch)
        window.installEventFilter(self)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        window = self._window
        if not (isValid(window) and window.isVisible()):  # closing also changes the focus
            return
        by_key = window.testAttribute(_BY_KEY)
        window.setAttribute(_BY_KEY, False)
        if new is window or (new and new.window() is not window):
            return
        if new and by_key:
            self._track(new)
        elif new and self._focused and isValid(self._focused) and self._focused.isAncestorOf(new):
            return  # it is back from a popup, or has opened an editor
        elif old and _is_unavailable(old) and old.window() is window:
            window.setFocus()  # and not on whichever control comes next
        elif new:
            self._track(None)

    def _track(self, control: QWidget | None) -> None:
        if self._focused and isValid(self._focused):
            self._focused.removeEventFilter(self)
        if self._focused or control:
            hint(self._window, control.accessibleDescription() if control else "")
        self._focused = control
        if control:
            control.installEventFilter(self)
            _reveal(control)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind not in _WATCHED or not (focused := self._focused):
            return False
        if not isinstance(event, QKeyEvent):
            # A control that was greyed out or hidden for a refit takes the focus back.
            if watched is focused and not _is_unavailable(focused) and self._window.hasFocus():
                focused.setFocus()
        elif kind == _Event.ShortcutOverride:
            if watched is focused and event.key() in _keys_of(focused):
                event.accept()
        elif watched is focused:
            return event.key() in ENTER and _activate(focused)
        elif event.key() == _Key.Key_Escape:
            had_focus = not self._window.hasFocus()
            self._track(None)
            self._window.setFocus()
            return had_focus
        return False


def _is_unavailable(control: QWidget) -> bool:
    return not (control.isVisible() and control.isEnabled())


def _keys_of(control: QWidget) -> tuple[Qt.Key, ...]:
    """Return the keys that a focused control takes from the window's shortcuts."""
    if isinstance(control, QAbstractButton | QComboBox):
        return (_Key.Key_Space,)
    return MOVING if isinstance(control, QAbstractSlider | QTabBar) else (_Key.Key_Space, *MOVING)


def _activate(control: QWidget) -> bool:
    """Click a button or open a combo box for Enter, which Qt does only in dialogs."""
    if isinstance(control, QAbstractButton):
        control.click()
    elif isinstance(control, QComboBox):
        control.showPopup()
    return isinstance(control, QAbstractButton | QComboBox)


def _reveal(control: QWidget) -> None:
    ancestor = control.parentWidget()
    while ancestor:
        if isinstance(ancestor, QScrollArea):
            ancestor.ensureWidgetVisible(control, 0, 28)
        ancestor = ancestor.parentWidget()
