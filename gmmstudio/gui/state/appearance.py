"""Light and dark: the theme in force, and the style sheet that it gives the widgets."""

import re
from dataclasses import asdict
from string import Template

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from gmmstudio.drawing.theme import DARK, LIGHT, Theme
from gmmstudio.resources import ASSETS

CHOICES = ("system", "light", "dark")


class Appearance(QObject):
    """The current theme and text size. `changed` is emitted when either is applied."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.theme, self.magnification = LIGHT, 1.0
        self.choice = str(QSettings().value("appearance", "system"))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply)

    def choose(self, choice: str) -> None:
        """Switch to one of `CHOICES`, and remember it for the next launch."""
        self.choice = choice
        QSettings().setValue("appearance", choice)
        self.apply()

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
