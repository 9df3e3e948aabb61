"""Asks for files, starting in the folder that was last used."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


def _folder() -> Path:
    return Path(str(QSettings().value("folder", Path.home())))


def ask_to_open(parent: QWidget, title: str, kind: str, suffixes: Sequence[str]) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    chosen, _ = QFileDialog.getOpenFileName(
        parent, title, str(_folder()), f"{kind} ({patterns});;All files (*)"
    )
    if not chosen:
        return None
    QSettings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)


def ask_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each suffix. A name without one of them gets that of the chosen kind."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    chosen, kind = QFileDialog.getSaveFileName(
        parent, title, str(_folder() / stem), ";;".join(filters)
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


def question(parent: QWidget, text: str) -> QMessageBox:
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("GMM Studio")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def confirm(parent: QWidget, text: str, verb: str) -> bool:
    box, buttons = question(parent, text), QMessageBox.StandardButton
    box.setStandardButtons(buttons.Yes | buttons.Cancel)
    box.button(buttons.Yes).setText(verb)
    box.setDefaultButton(buttons.Cancel)
    return box.exec() == buttons.Yes


def choose(parent: QWidget, text: str, safe: str, drastic: str) -> bool | None:
    """True for the drastic choice, False for the safe one, and None for Cancel."""
    box, buttons = question(parent, text), QMessageBox.StandardButton
    box.setStandardButtons(buttons.Yes | buttons.No | buttons.Cancel)
    box.button(buttons.Yes).setText(drastic)
    box.button(buttons.No).setText(safe)
    box.setDefaultButton(buttons.No)
    answer = box.exec()
    return None if answer == buttons.Cancel else answer == buttons.Yes
