"""Light and dark: the theme in force, and the style sheet that it gives the widgets."""

import re
from dataclasses import asdict
from string import Template

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from gmmstudio.drawing.theme import DARK, LIGHT, Theme
from gmmstudio.resources import ASSETS

_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
CHOICES = ("system", *_SCHEMES)
_ROOM_FOR_MENUS = 620  # pixels; on a shorter screen, the longest would take two columns


class Appearance(QObject):
    """The current theme and text size. `changed` is emitted when either is applied."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.theme, self.magnification = LIGHT, 1.0
        self.choice = str(QSettings().value("appearance", "system"))
        self._tell_platform()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply)

    def choose(self, choice: str) -> None:
        """Switch to one of `CHOICES`, and remember it for the next launch."""
        self.choice = choice
        QSettings().setValue("appearance", choice)
        self._tell_platform()
        self.apply()

    def _tell_platform(self) -> None:
        """Windows and macOS draw the title bar, and macOS the menus and the file dialogs."""
        scheme = _SCHEMES.get(self.choice, Qt.ColorScheme.Unknown)
        QGuiApplication.styleHints().setColorScheme(scheme)

    def magnify(self, factor: float) -> None:
        """Scale text and plots by `factor`, for presenting."""
        self.magnification = factor
        self.apply()

    def apply(self) -> None:
        """Restyle the application. Call it after building widgets, or Qt restyles them often."""
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.choice == "dark" or (self.choice == "system" and system_dark)
        self.theme = DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        sheet = Template((ASSETS / "style.qss").read_text(encoding="utf-8"))
        styled = sheet.substitute(asdict(self.theme), icons=(ASSETS / "icons").as_posix())
        if application.primaryScreen().availableSize().height() < _ROOM_FOR_MENUS:
            styled += "QMenu::item { padding-top: 2px; padding-bottom: 2px; }"
        styled = re.sub(
            r"(?<=font-size: )\d+", lambda size: f"{int(size[0]) * self.magnification:.0f}", styled
        )
        if application.styleSheet() != styled:
            application.setPalette(_palette(self.theme))
            application.setStyleSheet(styled)
        self.changed.emit()


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for name, roles in (
        (theme.foreground, texts),
        (theme.background, (role.Base, role.Button, role.ToolTipBase)),
        (theme.window, (role.Window, role.AlternateBase)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(name))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.unfitted))
    return palette
