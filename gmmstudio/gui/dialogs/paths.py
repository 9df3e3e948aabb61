"""Asks for files, starting in the folder that was last used, and asks for confirmation."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Button = QMessageBox.StandardButton

_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]+')  # of files, on Windows


def _folder() -> Path:
    return Path(str(QSettings().value("folder", Path.home())))


def ask_to_open(parent: QWidget, title: str, kind: str, suffixes: Sequence[str]) -> Path | None:
    """Ask for a file with one of the suffixes. None if cancelled."""
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    chosen, _ = QFileDialog.getOpenFileName(
        parent, title, str(_folder()), f"{kind} ({patterns});;All files (*)"
    )
    if not chosen:
        return None
    QSettings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)


def ask_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """Ask where to save. `kinds` maps suffixes to names; a missing suffix is added."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    chosen, kind = QFileDialog.getSaveFileName(
        parent, title, str(_folder() / _NOT_IN_NAMES.sub("-", stem)), ";;".join(filters)
    )
    if not chosen:
        return None
    path = Path(chosen)
    QSettings().setValue("folder", str(path.parent))
    if path.suffix.lower() not in kinds:
        path = Path(chosen + filters.get(kind, next(iter(kinds))))
        # The dialog asked only about the name as it was typed.
        if path.exists() and not confirm(parent, f"{path.name} already exists.", "Replace it"):
            return None
    return path


def question(
    parent: QWidget, text: str, buttons: Mapping[Button, str], default: Button = Button.NoButton
) -> Button:
    """Show a message box and return the button pressed. An empty caption keeps Qt's own."""
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("GMM Studio")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setStandardButtons(Button(sum(buttons)))
    for button, caption in buttons.items():
        box.button(button).setText(caption or box.button(button).text())
    box.setDefaultButton(default)
    return Button(box.exec())


def confirm(parent: QWidget, text: str, verb: str) -> bool:
    """Ask whether to do something destructive, which `verb` names on its button."""
    buttons = {Button.Yes: verb, Button.Cancel: ""}
    return question(parent, text, buttons, default=Button.Cancel) == Button.Yes
