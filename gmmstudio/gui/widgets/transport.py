"""Play, pause, step and scrub."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.state.player import NORMAL_SPEED, SPEEDS, Player
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import label, row, styled, tool_button
from gmmstudio.gui.widgets.fields import Chooser

_HANDLE = 14  # the width of the slider's handle, in pixels


class _Timeline(QSlider):
    """Goes straight to where it is clicked, and not a page towards it."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            along = round(event.position().x()) - _HANDLE // 2
            span = self.width() - _HANDLE
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), along, span))


class Transport(QWidget):
    """The playback buttons, the timeline slider and the speed."""

    def __init__(self, session: Session, player: Player, actions: Actions) -> None:
        super().__init__()
        self._player = player
        self.timeline = styled(_Timeline(Qt.Orientation.Horizontal), tip="Drag to any iteration")
        self.timeline.setAccessibleName("Iteration")
        self.timeline.valueChanged.connect(player.seek)
        self.count = label(style="muted")
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.speed = Chooser("Speed: 1× is four iterations a second", self._set_speed, "Speed")
        self.speed.offer({name: name for name in SPEEDS}, NORMAL_SPEED)
        self.buttons = {
            name: tool_button(getattr(actions, name), "primary" if name == "play" else "")
            for name in ("first", "back", "play", "forward", "last", "stop")
        }
        self.buttons["play"].setFixedSize(44, 30)
        buttons = self.buttons.values()
        self.setLayout(row(*buttons, 8, self.timeline, self.count, self.speed, spacing=2))
        for signal in (player.moved, session.began, session.stepped):
            signal.connect(self._refresh)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:  # as it does for presenting
            self._fit_text()

    def _fit_text(self) -> None:
        """Wide enough for any iteration of this run, so that the timeline keeps its length."""
        advance, last = self.fontMetrics().horizontalAdvance, max(self._player.last, 99)
        self.count.setFixedWidth(advance(f"{last}½ of {last}") + 12)
        self.speed.setFixedWidth(max(map(advance, SPEEDS)) + 38)

    def _set_speed(self, name: str) -> None:
        self._player.speed = SPEEDS[name]

    def _refresh(self) -> None:
        iteration, last = self._player.iteration, self._player.last
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum(last)
            self.timeline.setValue(iteration)
        self.timeline.setEnabled(last > 0)
        self._fit_text()
        whole, half = divmod(self._player.half_step, 1)
        place = f"{int(whole) or ''}½" if half else int(whole)
        self.count.setText(f"{place} of {last}" if last else "")
