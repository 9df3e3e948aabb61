"""Each platform's keys for a command, and their names. On macOS, Qt's Ctrl is the Command key."""

import sys

from PySide6.QtGui import QAction, QKeySequence

Standard = QKeySequence.StandardKey
type _Key = str | QKeySequence.StandardKey
type Keys = _Key | tuple[_Key, ...]

UNDO: Keys = Standard.Undo
REDO: Keys = (Standard.Redo, "Ctrl+Shift+Z", "Ctrl+Y")

_INSTEAD_ON_MAC = {
    "Ctrl+M": ("Ctrl+Alt+E",),  # it minimises a window
    "Ctrl+?": ("Ctrl+/",),  # it searches the menus
    "F11": (),  # it shows the desktop
    "Ctrl+Del": ("Ctrl+Backspace", "Ctrl+Del"),  # a laptop has no Del
}
_ARROWS = {"Left": "←", "Right": "→"}


def on_mac() -> bool:
    """Whether the keys and menus are those of macOS."""
    return sys.platform == "darwin"


def sequences(keys: Keys) -> list[QKeySequence]:
    """The shortcuts in order, each once: Qt ignores a key that an action has twice."""
    texts: list[str] = []
    for key in keys if isinstance(keys, tuple) else [keys]:
        bound = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        for text in (each.toString() for each in bound):
            texts += _INSTEAD_ON_MAC.get(text, [text]) if on_mac() else [text]
    return [*map(QKeySequence, dict.fromkeys(texts))]


def key_name(key: str | QAction) -> str:
    """The platform's name for a key, or for an action's first shortcut."""
    sequence = QKeySequence(key) if isinstance(key, str) else key.shortcut()
    name = sequence.toString(QKeySequence.SequenceFormat.NativeText)
    return _ARROWS.get(name, name)


def click_name(modifier: str) -> str:
    """The platform's name for a click with a modifier, such as Ctrl+click or ⌘click."""
    return key_name(f"{modifier}+A").removesuffix("A") + "click"
