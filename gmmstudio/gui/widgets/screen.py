"""Keeps windows within the screen, which at 200% may have room for only 960 × 490 pixels."""

from PySide6.QtCore import QPoint, QSize
from PySide6.QtWidgets import QWidget

_FRAME = QSize(16, 40)  # pixels, for the title bar and the borders on any platform


def room_for(window: QWidget) -> QSize:
    """The largest contents that fit on the window's screen, beside any task bar."""
    return window.screen().availableSize() - _FRAME


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """Resize a window, to no more than there is room for."""
    window.resize(QSize(width, height).boundedTo(room_for(window)))


def move_within_screen(popup: QWidget, corner: QPoint) -> None:
    """Put a frameless window's top left corner as near to a point as the screen allows."""
    area = popup.screen().availableGeometry()
    x = max(min(corner.x(), area.right() + 1 - popup.width()), area.left())
    popup.move(x, max(min(corner.y(), area.bottom() + 1 - popup.height()), area.top()))


def nearly_fills_screen(window: QWidget) -> bool:
    """Whether the window fits its screen, but with no more than its frame to spare on one side."""
    spare = window.screen().availableSize() - window.size()
    return spare.isValid() and (spare - _FRAME).isEmpty()
