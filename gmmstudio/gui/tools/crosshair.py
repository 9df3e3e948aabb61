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

_STEP, _SHIFT_STEP = 6, 36  # pixels; a step is too short to pass over an ellipse
_IDLE_HINT = "Arrows move the crosshair, Space finds the next mean, and Enter takes hold."
_DRAGGING_HINT = "Arrows drag, faster with Shift. Enter lets go, and Esc puts it back."


class Surface(Protocol):
    """What a crosshair works on, in the pixels of its viewport."""

    @property
    def theme(self) -> Theme:
        """The colours to draw the crosshair in."""

    @property
    def viewport(self) -> Viewport:
        """The mapping between the plot and its pixels."""

    @property
    def frame(self) -> QRectF:
        """Where the viewport lies on the widget."""

    def means(self) -> list[Floats]:
        """Return the pixel (2,) of each component's mean."""

    def hover(self, pixel: Floats | None) -> None:
        """Act as if the pointer were at a pixel (2,), or with None had left."""

    def pan(self, offset: Floats) -> None:
        """Move the view by an offset (2,) in pixels."""

    def start_drag(self, pixel: Floats) -> bool:
        """Begin a drag at a pixel (2,), or else do what a click would and return False."""

    def drag_to(self, pixel: Floats) -> None:
        """Continue the drag to a pixel (2,)."""

    def end_drag(self, keep: bool) -> None:
        """Finish the drag, or cancel it unless `keep`."""


class Crosshair(QWidget):
    """The keyboard's pointer. It has no size until focused, so costs nothing to draw."""

    def __init__(self, host: QWidget, surface: Surface) -> None:
        super().__init__(host)
        self._host, self._surface = host, surface
        self._place = np.array([0.5, 0.5])  # as shares of the frame
        self._dragging, self._visited = False, -1
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(host.accessibleName())
        self.setAccessibleDescription(_IDLE_HINT)
        self.setGeometry(QRect())

    @property
    def pixel(self) -> Floats:
        """The crosshair's position (2,) in the viewport's pixels."""
        return np.asarray(self._place * self._size)

    @property
    def _size(self) -> Floats:
        viewport = self._surface.viewport
        return np.array([viewport.width, viewport.height], float)

    def focusInEvent(self, _event: QFocusEvent) -> None:
        self.setGeometry(self._host.rect())
        self._host.installEventFilter(self)

    def focusOutEvent(self, _event: QFocusEvent) -> None:
        self._end_drag(keep=False)
        self._surface.hover(None)
        self._host.removeEventFilter(self)
        self.setGeometry(QRect())

    def eventFilter(self, _host: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._host.rect())
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in ARROWS:
            length = _SHIFT_STEP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _STEP
            self._go_to(self.pixel + length * np.array(ARROWS[key]))
        elif self._dragging and key in (*ENTER, Qt.Key.Key_Escape):
            self._end_drag(keep=key in ENTER)
        elif key in ENTER:
            self._dragging = self._surface.start_drag(self.pixel)
            hint(self, _DRAGGING_HINT if self._dragging else _IDLE_HINT)
        elif key == Qt.Key.Key_Space and not self._dragging and (means := self._surface.means()):
            self._visited = (self._visited + 1) % len(means)
            self._go_to(means[self._visited])
        else:
            event.ignore()
        self.update()

    def _go_to(self, wanted: Floats) -> None:
        """Going past the edge pans."""
        pixel = np.clip(wanted, _STEP, self._size - _STEP)
        self._place = pixel / self._size
        if self._dragging:
            self._surface.drag_to(pixel)
        elif (wanted != pixel).any():
            self._surface.pan(wanted - pixel)
        else:
            self._surface.hover(pixel)

    def _end_drag(self, keep: bool) -> None:
        if self._dragging:
            self._dragging = False
            self._surface.end_drag(keep)
            hint(self, _IDLE_HINT)

    def paintEvent(self, _event: QPaintEvent) -> None:
        frame, theme = self._surface.frame, self._surface.theme
        x, y = self._place * (frame.width(), frame.height()) + (frame.x(), frame.y())
        arms = [QLineF(x + 9 * a, y + 9 * b, x + 18 * a, y + 18 * b) for a, b in ARROWS.values()]
        with QPainter(self) as painter:
            paint_focus(painter, frame, theme)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            inner = theme.bound if self._dragging else theme.foreground
            for hex_colour, width in ((theme.background, 6), (inner, 2)):
                painter.setPen(QPen(colour(hex_colour), width, c=Qt.PenCapStyle.RoundCap))
                painter.drawLines(arms)
