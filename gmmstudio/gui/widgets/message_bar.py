"""The bar along the bottom: errors, notices with their remedies, hints and progress."""

import traceback
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QGuiApplication, QShowEvent, QStatusTipEvent
from PySide6.QtWidgets import QFrame

from gmmstudio.analysis.document.tags import names_set_aside
from gmmstudio.analysis.notices import Notice
from gmmstudio.errors import InputError
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import ALIGN_LEFT, ALIGN_RIGHT, label, row, text_button
from gmmstudio.gui.widgets.progress import ProgressIndicator

_WELCOME = "Drag a numbered mean to steer EM, try a lesson, or open a table. {} lists the keys."
_LEAST_HEIGHT = 42  # pixels
_REMARK_MS = 6000  # time to read a sentence


class MessageBar(QFrame):
    """Shows one message: an error, or else a passing remark, or else a notice about the fit."""

    def __init__(self, session: Session, help_key: str) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._session, self._welcome = session, _WELCOME.format(help_key)
        self._error = self._details = self._remark = self._hint = ""
        self._notices: tuple[Notice, ...] = ()
        self._index = 0
        self._presenting = False

        self.message = label(wrap=True)
        self.hint = label(style="muted", wrap=True)
        self.remedy, self.next = text_button("", self._apply_remedy), text_button("", self._advance)
        self.progress = ProgressIndicator(session)
        parts = (self.message, 2), (self.hint, 1), self.remedy, self.next, self.progress
        self.setLayout(row(*parts, spacing=8, margins=(14, 3, 10, 3)))
        self.setFixedHeight(_LEAST_HEIGHT)

        self._remark_timer = QTimer(self, singleShot=True, interval=_REMARK_MS)
        self._remark_timer.timeout.connect(lambda: self.remark(""))
        session.ended.connect(self._take_notices)
        self._refresh()

    def add_notices(self, notices: Sequence[Notice]) -> None:
        """Put the notices about another file ahead of this fit's own."""
        self._notices, self._index = (*notices, *self._notices), 0
        self._refresh()

    def remark(self, text: str) -> None:
        """Say for a few seconds that something went well."""
        self._remark = text
        if text:
            self._error = ""
            self._remark_timer.start()
        self._refresh()

    def show_error(self, error: BaseException) -> None:
        """Show an error until it is dismissed. An unexpected one offers its traceback to copy."""
        self._details = ""
        if isinstance(error, InputError):
            self._error = str(error)
        elif isinstance(error, MemoryError):
            self._error = "There is not enough memory for this; try fewer rows or columns."
        else:
            self._error = "Something went wrong that should not have. Your work can still be saved."
            self._details = "".join(traceback.format_exception(error))
        self._refresh()

    def set_presenting(self, presenting: bool) -> None:
        """Hold notices back while presenting. Errors are still shown."""
        self._presenting = presenting
        self._refresh()

    def dismiss(self) -> None:
        """Clear the error, if there is one."""
        self._error = ""
        self._refresh()

    def changeEvent(self, _event: QEvent) -> None:
        """Two lines of whatever type is in use, which is larger for presenting."""
        self.setFixedHeight(max(_LEAST_HEIGHT, 2 * self.fontMetrics().height() + 6))

    def showEvent(self, _event: QShowEvent) -> None:
        self.window().installEventFilter(self)

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent) and event.tip() != self._hint:
            self._hint = event.tip()
            self._refresh()
        return False

    def _take_notices(self) -> None:
        fit = self._session.fit
        source = fit and (fit.result or fit.dataset)
        self._notices, self._index = source.notices if source else (), 0
        if fit and fit.result and (document := self._session.document):
            shown = [style.tag for style in self._session.styles]
            self._notices = (*names_set_aside(document.tagged, shown), *self._notices)
        self._refresh()

    @property
    def _notice(self) -> Notice | None:
        hidden = self._remark or self._presenting
        return self._notices[self._index] if self._notices and not hidden else None

    def _refresh(self) -> None:
        notice = None if self._error else self._notice
        self.message.setText(self._error or self._remark or (notice.text if notice else ""))
        self.message.setObjectName("error" if self._error else "")
        self.style().polish(self.message)
        self._show_hint()
        if self._error:
            remedy, following = "Copy details" if self._details else "", "Dismiss"
        else:
            remedy = notice.remedy.button if notice and notice.remedy else ""
            several = notice and len(self._notices) > 1
            following = f"Notice {self._index + 1} of {len(self._notices)}  ›" if several else ""
        for button, text in ((self.remedy, remedy), (self.next, following)):
            button.setText(text)
            button.setVisible(bool(text))

    def _show_hint(self) -> None:
        document, silent = self._session.document, not self.message.text()
        browsing = document and document.recipe and not document.view.lesson
        welcome = silent and browsing and not self.window().isFullScreen()
        self.hint.setText(self._hint or (self._welcome if welcome else ""))
        self.hint.setAlignment(ALIGN_LEFT if silent else ALIGN_RIGHT)
        # A long message needs both of the bar's lines, at their full width.
        room = self.fontMetrics().horizontalAdvance(self.message.text()) < 0.8 * self.width()
        self.hint.setVisible(bool(self.hint.text()) and room and not self._error)
        self.message.setVisible(not silent or self.hint.isHidden())

    def _advance(self) -> None:
        if not self._error:
            self._index = (self._index + 1) % len(self._notices)
        self.dismiss()

    def _apply_remedy(self) -> None:
        notice, document = self._notice, self._session.document
        if self._error:
            QGuiApplication.clipboard().setText(self._details)
        elif notice and notice.remedy and document:
            self._session.change(document.with_settings(**notice.remedy.changes(document.settings)))
