"""The keys and menus of other platforms, and a screen of 1920 × 1080 at 200%."""

import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import (
    QAction,
    QKeySequence,
    QNativeGestureEvent,
    QPointingDevice,
    QScreen,
    QWheelEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QMenuBar, QWidget, QWidgetAction

from gmmstudio.gui.classroom.gallery import Gallery
from gmmstudio.gui.commands import menus
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.commands.opener import remember
from gmmstudio.gui.widgets import keys
from gmmstudio.gui.widgets.keys import Standard
from gmmstudio.options.fit_options import Settings
from gmmstudio.resources import SAMPLES
from tests.gui.test_keyboard import activate, press

# From the table in QKeySequence's documentation. Qt has no way to select a scheme.
SCHEMES = ("Windows", "Mac", "KDE", "GNOME")
BINDINGS = {
    Standard.HelpContents: ("F1", "Ctrl+?", "F1", "F1"),
    Standard.Close: ("Ctrl+F4; Ctrl+W", "Ctrl+W; Ctrl+F4", "Ctrl+W", "Ctrl+W"),
    Standard.Quit: ("", "Ctrl+Q", "Ctrl+Q", "Ctrl+Q"),
    Standard.SaveAs: ("", "Ctrl+Shift+S", "", "Ctrl+Shift+S"),
    Standard.Paste: ("Ctrl+V; Shift+Ins", "Ctrl+V; Meta+Y", *["Ctrl+V; Shift+Ins; F18"] * 2),
    Standard.Undo: ("Ctrl+Z; Alt+Backspace", "Ctrl+Z", "Ctrl+Z; F14", "Ctrl+Z; F14"),
    Standard.Redo: ("Ctrl+Y; Ctrl+Shift+Z; Alt+Shift+Backspace", *["Ctrl+Shift+Z"] * 3),
    Standard.Deselect: ("", "", "Ctrl+Shift+A", "Ctrl+Shift+A"),
    Standard.FullScreen: ("F11; Alt+Enter", "Meta+Ctrl+F", "F11; Ctrl+Shift+F", "Ctrl+F11"),
}
RESERVED_ON_MAC = "Ctrl+H; Ctrl+Alt+H; Ctrl+M; Ctrl+Alt+M; Ctrl+Space; Ctrl+?; Ctrl+`; F11; Ctrl+,"
SMALL_SCREEN = QRect(0, 0, 960, 492)  # less the task bar
TITLE_BAR = 31


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_key_has_two_uses_under_any_scheme(qtbot, monkeypatch, scheme):
    own = QKeySequence.keyBindings

    def bindings(key):
        if key not in BINDINGS:
            return own(key)
        listed = BINDINGS[key][SCHEMES.index(scheme)]
        return QKeySequence.listFromString(listed) if listed else []

    monkeypatch.setattr(QKeySequence, "keyBindings", bindings)
    monkeypatch.setattr(keys, "on_mac", lambda: scheme == "Mac")
    qtbot.addWidget(window := QWidget())
    actions = Actions(window)
    taken = [key for action in window.actions() for key in action.shortcuts()]
    taken += [QKeySequence("Ctrl+C"), QKeySequence("Ctrl+A")]  # which tables take
    taken += QKeySequence.listFromString(RESERVED_ON_MAC) * (scheme == "Mac")
    assert len(taken) == len({key.toString() for key in taken})
    assert actions.redo.shortcut() == bindings(Standard.Redo)[0]
    assert actions.present.shortcut() == QKeySequence("Meta+Ctrl+F" if scheme == "Mac" else "F11")


def test_the_menus_can_be_native(user, tmp_path):
    remember(tmp_path / "settings.csv")
    window = user.window
    for menu in window.menuBar().findChildren(QMenu):
        menu.aboutToShow.emit()
    actions = [each for menu in window.findChildren(QMenu) for each in menu.actions()]
    assert not any(isinstance(each, QWidgetAction) for each in actions)
    (recent,) = (each for each in actions if each.text().startswith("settings"))
    placed = [a for a in (*window.actions(), recent) if a.menuRole() != QAction.MenuRole.NoRole]
    assert placed == [window.commands.quit, window.commands.about]


def test_macos_has_a_menu_to_minimise_from(user, monkeypatch):
    monkeypatch.setattr(menus, "on_mac", lambda: True)
    window = user.window
    bar = QMenuBar(window)
    menus.fill_menu_bar(bar, window.commands, QMenu(bar), window.opener, window.appearance)
    (minimise,) = bar.actions()[-2].menu().actions()[1:]
    minimise.trigger()
    assert (minimise.shortcut().toString(), window.isMinimized()) == ("Ctrl+M", True)


def test_presenting_ends_when_the_system_leaves_full_screen(user):
    window = user.window
    user.command("present")
    assert window.sidebar.isHidden()
    window.windowHandle().setWindowStates(Qt.WindowState.WindowNoState)
    QTest.qWait(10)
    assert window.sidebar.isVisible()
    assert not window.commands.present.isChecked()


def test_the_standard_keys_and_a_trackpad(user):
    activate(user, user.window)
    user.example("Blobs")
    press("D", "Ctrl+Z")
    assert not user.session.document.view.regions
    press("Ctrl+Y")
    user.settle()
    assert user.session.document.view.regions

    pane, plain = user.plot_area.panes[0], Qt.KeyboardModifier.NoModifier
    at, before = QPointF(pane.rect().center()), pane.frame_viewport.bounds
    buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.ScrollUpdate
    sideways = QWheelEvent(at, at, QPoint(), QPoint(120, 8), buttons, plain, phase, False)
    QApplication.sendEvent(pane.viewport(), sideways)
    assert pane.frame_viewport.bounds == before
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(kind, device, 2, at, at, at, 0.5, QPointF())
    QApplication.sendEvent(pane.viewport(), pinch)
    after = user.plot_area.bounds
    assert after.right - after.left < 0.7 * (before.right - before.left)

    user.command("save_lesson")
    editor = activate(user, user.window.lesson_editor)
    press("Ctrl+W")
    assert editor.isHidden()
    assert user.window.isVisible()


def test_the_window_and_its_dialogs_fit_a_small_screen(user, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: SMALL_SCREEN.size())
    monkeypatch.setattr(QScreen, "availableGeometry", lambda _: SMALL_SCREEN)
    monkeypatch.setattr(Gallery, "_draw", lambda *_: None)  # each thumbnail is a whole fit
    monkeypatch.setattr(QDialog, "exec", lambda dialog: dialog.show() or fits(dialog))
    window, room = user.window, SMALL_SCREEN.adjusted(0, 0, -2, -TITLE_BAR)
    seen = set()

    def fits(widget):
        seen.add(type(widget))
        for size in (widget.size(), widget.minimumSizeHint()):
            assert size.boundedTo(room.size()) == size, widget

    window.resize(room.size())
    window.opener.open_file(SAMPLES["Iris"], settings=Settings(k=(3, 3), covariance="diag"))
    user.settle()
    fits(window)
    assert (window.sidebar.isVisible(), window.workbench.isVisible()) == (True, False)
    for command, sidebar in (("half_steps", False), ("workbench", False), ("sidebar", True)):
        user.command(command)
        assert window.sidebar.isVisible() == sidebar
        fits(window)

    user.command("pairs")
    assert SMALL_SCREEN.contains(window.pairs.geometry().translated(-2, -2))  # the offscreen frame
    QTest.keyClick(window.pairs, Qt.Key.Key_Escape)
    dialogs = "lessons keys design reread save_lesson compare_models export_figure export_animation"
    for command in dialogs.split():
        user.command(command)
        for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
            fits(dialog)
            dialog.close()
    assert len(seen) == 1 + len(dialogs.split())
