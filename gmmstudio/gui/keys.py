"""The keys that mean the same in every control."""

from PySide6.QtCore import Qt

_Key = Qt.Key

ENTER = (_Key.Key_Return, _Key.Key_Enter)
CHOOSING = (*ENTER, _Key.Key_Space)
ARROWS: dict[int, tuple[int, int]] = {  # across and down
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
MOVING = (*map(_Key, ARROWS), _Key.Key_Home, _Key.Key_End, _Key.Key_PageUp, _Key.Key_PageDown)
