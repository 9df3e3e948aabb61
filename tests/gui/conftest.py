import gc

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox

from gmmstudio.gui.window import Window
from tests.gui.user import User


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """Someone at an empty window, with their own preferences."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "config")
    )
    gc.disable()  # as in the app: a collection in a worker could destroy a widget there
    window = Window()
    window.show()
    someone = User(qtbot, window)
    for dialog in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(someone.paths.pop(0)), ""))
    monkeypatch.setattr(QMessageBox, "exec", lambda box: someone.answer(box))
    yield someone
    someone.answers = [QMessageBox.StandardButton.Discard] * 2  # a lesson, and a workspace
    window.close()
    qtbot.waitUntil(window.isHidden)
    window.deleteLater()
    gc.enable()
    gc.collect()
    assert not someone.faults
    assert window.session.jobs.idle
