"""Connects the running app to its launcher: the icon in the taskbar, and files sent by Finder."""

import ctypes
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from gmmstudio.launcher.identity import APP_ID, ICON
from gmmstudio.launcher.linux import entry_name


class DesktopApplication(QApplication):
    """An application that the desktop shows as GMM Studio, not as Python."""

    file_requested = Signal(Path)
    requested_file: Path | None = None  # the latest, which may come before anything is connected

    def __init__(self) -> None:
        # macOS also sends the arguments as files to open, and Qt drops only those that it knows.
        super().__init__(sys.argv if sys.platform == "darwin" else sys.argv[:1])
        self.setWindowIcon(QIcon(str(ICON)))
        if sys.platform == "win32":
            ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)
        elif sys.platform == "linux":
            self.setDesktopFileName(entry_name())

    def event(self, event: QEvent) -> bool:
        # On macOS, a file that is double-clicked arrives here, not as an argument.
        if isinstance(event, QFileOpenEvent) and event.file():
            self.requested_file = Path(event.file())
            self.file_requested.emit(self.requested_file)
            return True
        return super().event(event)
