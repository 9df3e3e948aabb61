"""A pointer that the arrow keys move, so that every drag can be made without a mouse."""

from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QObject, QRect, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gmmstudio.arrays import Floats
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.render.overlay import colour
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.widgets.builders import ARROWS, ENTER, hint, paint_focus

_STEP, _STRIDE = 6, 36  # pixels; a step is too short to pass over an ellipse
_FREE = "Arrows move the crosshair, Space finds the next mean, and Enter takes hold."
_HOLDING = "Arrows drag, faster with Shift. Enter lets go, and Esc puts it back."


class Surface(Protocol):
    """What a crosshair works on, in the pixels of its viewport."""

    @property
    def theme(self) -> Theme: ...
    @property
    def viewport(self) -> Viewport: ...
    @property
    def frame(self) -> QRectF:
        """Where the viewport lies on the widget."""

    def means(self) -> list[Floats]: ...
    def point_at(self, pixel: Floats | None) -> None: ...
    def pan(self, offset: Floats) -> None: ...
    def take(self, pixel: Floats) -> bool:
        """Begin a drag, or else do what a click would and give False."""

    def carry(self, pixel: Floats) -> None: ...
    def let_go(self, keep: bool) -> None: ...


class Crosshair(QWidget):
    """Has no size until it has the focus, so that it adds nothing to the cost of a frame."""

    def __init__(self, host: QWidget, surface: Surface) -> None:
        super().__init__(host)
        self._host, self._surface = host, surface
        self._place = np.array([0.5, 0.5])  # as shares of the frame
        self._holding, self._visited = False, -1
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(host.accessibleName())
        self.setAccessibleDescription(_FREE)
        self.setGeometry(QRect())

    @property
    def pixel(self) -> Floats:
        return np.asarray(self._place * self._size)

    @property
    def _size(self) -> Floats:
        viewport = self._surface.viewport
        return np.array([viewport.width, viewport.height], float)

    def focusInEvent(self, _event: QFocusEvent) -> None:
        self.setGeometry(self._host.rect())
        self._host.installEventFilter(self)

    def focusOutEvent(self, _event: QFocusEvent) -> None:
        self._let_go(keep=False)
        self._surface.point_at(None)
        self._host.removeEventFilter(self)
        self.setGeometry(QRect())

    def eventFilter(self, _host: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._host.rect())
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in ARROWS:
            length = _STRIDE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _STEP
            self._go_to(self.pixel + length * np.array(ARROWS[key]))
        elif self._holding and key in (*ENTER, Qt.Key.Key_Escape):
            self._let_go(keep=key in ENTER)
        elif key in ENTER:
            self._holding = self._surface.take(self.pixel)
            hint(self, _HOLDING if self._holding else _FREE)
        elif key == Qt.Key.Key_Space and not self._holding and (means := self._surface.means()):
            self._visited = (self._visited + 1) % len(means)
            self._go_to(means[self._visited])
        else:
            event.ignore()
        self.update()

    def _go_to(self, wanted: Floats) -> None:
        """Going past the edge pans."""
        pixel = np.clip(wanted, _STEP, self._size - _STEP)
        self._place = pixel / self._size
        if self._holding:
            self._surface.carry(pixel)
        elif (wanted != pixel).any():
            self._surface.pan(wanted - pixel)
        else:
            self._surface.point_at(pixel)

    def _let_go(self, keep: bool) -> None:
        if self._holding:
            self._holding = False
            self._surface.let_go(keep)
            hint(self, _FREE)

    def paintEvent(self, _event: QPaintEvent) -> None:
        frame, theme = self._surface.frame, self._surface.theme
        x, y = self._place * (frame.width(), frame.height()) + (frame.x(), frame.y())
        arms = [QLineF(x + 9 * a, y + 9 * b, x + 18 * a, y + 18 * b) for a, b in ARROWS.values()]
        with QPainter(self) as painter:
            paint_focus(painter, frame, theme)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for ink, width in ((theme.paper, 6), (theme.bound if self._holding else theme.ink, 2)):
                painter.setPen(QPen(colour(ink), width, c=Qt.PenCapStyle.RoundCap))
                painter.drawLines(arms)
