"""Shows and hides the sidebar, which in a narrow window gives its place to a panel at the right."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.widgets.builders import tool_button

_ROOM_FOR_BOTH_SIDES = 1080  # pixels; a narrower window would leave each pane under 240
_CHANGES = (QEvent.Type.Resize, QEvent.Type.ShowToParent, QEvent.Type.HideToParent)


def is_narrow(window: QWidget) -> bool:
    """Whether the window lacks room for the sidebar and a panel at the right together."""
    return window.width() < _ROOM_FOR_BOTH_SIDES


class SidebarSwitch(QObject):
    """The user's choice holds until the window becomes crowded, or ceases to be."""

    def __init__(
        self, window: QWidget, sidebar: QWidget, panels: Sequence[QWidget], actions: Actions
    ) -> None:
        super().__init__(window)
        self._window, self._sidebar, self._panels = window, sidebar, panels
        self._wanted, self._present = actions.sidebar, actions.present
        self._crowded = False
        self.button = tool_button(self._wanted)
        self.margin = QWidget()  # in the place of the hidden sidebar
        self.margin.setFixedWidth(8)
        self._wanted.setChecked(True)
        for action in (self._wanted, self._present):
            action.toggled.connect(self._refresh)
        for widget in (window, *panels):
            widget.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in _CHANGES:
            crowded = is_narrow(self._window) and not all(map(QWidget.isHidden, self._panels))
            if crowded != self._crowded:
                self._crowded = crowded
                self._wanted.setChecked(not crowded)
            self._refresh()
        return False

    def _refresh(self) -> None:
        wanted = self._wanted.isChecked()
        self._sidebar.setVisible(wanted and not self._present.isChecked())
        self.margin.setVisible(self._sidebar.isHidden())
        self.button.setVisible(is_narrow(self._window) or not wanted)
