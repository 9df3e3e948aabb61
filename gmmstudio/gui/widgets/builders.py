"""Shorthand for labels, buttons and layouts, and the keys that mean the same in all controls."""

from collections.abc import Callable, Iterable, Mapping
from html import escape

from PySide6.QtCore import QCoreApplication, QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPaintEvent, QPen, QStatusTipEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gmmstudio.drawing.theme import Theme
from gmmstudio.resources import ASSETS

type _Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
type _Margins = tuple[int, int, int, int]

ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
DIALOG_MARGINS = (16, 16, 16, 14)  # pixels: left, top, right, bottom


def styled[Widget: QWidget](widget: Widget, style: str = "", tip: str = "") -> Widget:
    """Give a widget a tooltip and an object name, by which the style sheet selects it."""
    widget.setObjectName(style)
    widget.setToolTip(tip)
    return widget


def plain_tip(text: str) -> str:
    """Escape text for a tooltip, which Qt reads as markup."""
    return f'<p style="white-space: pre">{escape(text)}</p>'


def hint(source: QWidget, text: str) -> None:
    """Show instructions for the current tool or control in the message bar."""
    QCoreApplication.sendEvent(source.window(), QStatusTipEvent(text))


def paint_focus(painter: QPainter, box: QRect | QRectF, theme: Theme) -> None:
    """Draw the focus ring of a control that paints itself."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme.accent), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(box).adjusted(1, 1, -1, -1), 4, 4)
    painter.restore()


def paint_text(
    painter: QPainter, box: QRect, text: str, hex_colour: str, align: Qt.AlignmentFlag = ALIGN_LEFT
) -> int:
    """Draw one line, elided to fit the box, and return its width in pixels."""
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.setPen(QColor(hex_colour))
    painter.drawText(box, align, text)
    return painter.fontMetrics().horizontalAdvance(text)


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Make a plain-text label. By default, Qt would read a column named <b> as markup."""
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), style)


class Line(QLabel):
    """One line of plain text that is elided to fit, and never widens its layout."""

    def __init__(self, style: str = "", align: Qt.AlignmentFlag = ALIGN_LEFT) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, alignment=align)
        self.setObjectName(style)
        self._brief = ""

    def setText(self, text: str, /, brief: str = "") -> None:
        """`brief` is shown where the text does not fit."""
        self._brief = brief
        super().setText(text)

    @property
    def shown(self) -> str:
        """The text as it is drawn at the present width."""
        metrics, text = self.fontMetrics(), self.text()
        if self._brief and metrics.horizontalAdvance(text) >= self.width():
            text = self._brief
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip("" if self.shown == self.text() else plain_tip(self.text()))
        return super().event(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), self.shown)


def tab_only[Widget: QWidget](widget: Widget) -> Widget:
    """Let Tab focus the widget, but not a click, after which Space must still play."""
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def text_button(
    text: str, on_click: Callable[..., object], style: str = "", tip: str = ""
) -> QPushButton:
    """Make a push button that calls `on_click`."""
    button = styled(QPushButton(text), style, tip)
    button.clicked.connect(on_click)
    return button


def tool_button(action: QAction, style: str = "") -> QToolButton:
    """Make a tool button that shows and triggers an action."""
    button = tab_only(styled(QToolButton(), style))
    button.setDefaultAction(action)
    return button


def push_button(action: QAction, text: str, style: str = "") -> QPushButton:
    """Make a push button that triggers an action, and is enabled and checked with it."""
    button = tab_only(text_button(text, action.trigger, style, action.toolTip()))
    button.setEnabled(action.isEnabled())
    action.enabledChanged.connect(button.setEnabled)
    button.setCheckable(action.isCheckable())
    action.toggled.connect(button.setChecked)
    return button


def link(text: str, tip: str, on_click: Callable[[], object]) -> QToolButton:
    """Make a button that looks like a hyperlink."""
    button = tab_only(styled(QToolButton(), "link", tip))
    button.setText(text)
    button.clicked.connect(lambda: on_click())
    return button


def close_button(tip: str, on_click: Callable[[], object]) -> QToolButton:
    """Make a small cross."""
    button = link("", tip, on_click)
    button.setObjectName("slight")
    button.setAccessibleName(tip)
    button.setIcon(QIcon(str(ASSETS / "icons" / "close.svg")))
    button.setIconSize(QSize(12, 12))
    button.setFixedSize(16, 16)  # no taller than a title
    return button


def scrolling(content: QWidget) -> QScrollArea:
    """Wrap a widget in an area that scrolls vertically only."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def row(*parts: _Part, spacing: int = 6, margins: _Margins = (0, 0, 0, 0)) -> QBoxLayout:
    """Lay parts out from left to right.

    A number is a gap in pixels, None is a gap that stretches, and a pair is a widget or layout
    with its stretch factor.
    """
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: _Part, spacing: int = 6, margins: _Margins = (0, 0, 0, 0)) -> QBoxLayout:
    """Lay parts out from top to bottom. The parts are as for `row`."""
    return _filled(QVBoxLayout(), parts, spacing, margins)


def _filled(box: QBoxLayout, parts: Iterable[_Part], spacing: int, margins: _Margins) -> QBoxLayout:
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for each in parts:
        part, stretch = each if isinstance(each, tuple) else (each, 0)
        if isinstance(part, QWidget):
            box.addWidget(part, stretch)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        elif part is None:
            box.addStretch(1)
        else:
            box.addSpacing(part)
    return box


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    """Lay out fields beside their captions, which also name them for screen readers."""
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for name, field in fields.items():
        caption = label(name)
        caption.setMinimumSize(66, 28)
        caption.setBuddy(field)
        field.setAccessibleName(name)
        layout.addRow(caption, field)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, so that it can be hidden or sized as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


_Key = Qt.Key

ENTER = (_Key.Key_Return, _Key.Key_Enter)
CHOOSING = (*ENTER, _Key.Key_Space)
ARROWS: dict[int, tuple[int, int]] = {  # across and down
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
MOVING = (*map(_Key, ARROWS), _Key.Key_Home, _Key.Key_End, _Key.Key_PageUp, _Key.Key_PageDown)
