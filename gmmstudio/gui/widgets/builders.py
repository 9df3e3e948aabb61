"""Shorthand for labels, buttons and layouts, and the keys that mean the same in all controls."""

from collections.abc import Callable, Iterable, Mapping
from html import escape

from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QRect,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import (
    QAction,
    QColor,
    QPainter,
    QPaintEvent,
    QPen,
    QStatusTipEvent,
)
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

_Part = QWidget | QLayout | int | None


def styled[Widget: QWidget](widget: Widget, style: str = "", tip: str = "") -> Widget:
    """`style` names a rule of the style sheet."""
    widget.setObjectName(style)
    widget.setToolTip(tip)
    return widget


def plain_tip(text: str) -> str:
    """Qt reads a tooltip as markup."""
    return f'<p style="white-space: pre">{escape(text)}</p>'


def hint(source: QWidget, text: str) -> None:
    """Say in the message bar how the thing in hand is worked."""
    QCoreApplication.sendEvent(source.window(), QStatusTipEvent(text))


def paint_focus(painter: QPainter, box: QRect | QRectF, theme: Theme) -> None:
    """The ring that marks the keyboard's place in a control that paints itself."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme.accent), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(box).adjusted(1, 1, -1, -1), 4, 4)
    painter.restore()


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Plain text, whatever it holds: Qt would read a column named <b> as markup."""
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), style)


class Line(QLabel):
    """One line of plain text that is cut short to fit, and never widens its layout."""

    def __init__(self, style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self._brief = ""

    def setText(self, text: str, /, brief: str = "") -> None:
        """`brief` is shown where the text does not fit."""
        self._brief = brief
        super().setText(text)

    @property
    def shown(self) -> str:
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


def tool_button(action: QAction, style: str = "") -> QToolButton:
    button = styled(QToolButton(), style)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setDefaultAction(action)
    return button


def push_button(action: QAction, text: str, style: str = "") -> QPushButton:
    button = styled(QPushButton(text), style, action.toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setEnabled(action.isEnabled())
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    button.setCheckable(action.isCheckable())
    action.toggled.connect(button.setChecked)
    return button


def link(text: str, tip: str, on_click: Callable[[], object]) -> QToolButton:
    button = styled(QToolButton(), "link", tip)
    button.setText(text)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: on_click())
    return button


def scrolling(content: QWidget) -> QScrollArea:
    """Up and down only."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def row(*parts: _Part, spacing: int = 6) -> QBoxLayout:
    """A number is a gap of so many pixels, and None a gap that stretches."""
    return _filled(QHBoxLayout(), parts, spacing)


def column(*parts: _Part, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing)


def _filled(layout: QBoxLayout, parts: Iterable[_Part], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is None:
            layout.addStretch(1)
        else:
            layout.addSpacing(part)
    return layout


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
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
