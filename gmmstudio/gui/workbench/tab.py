"""What the tabs share: they work only while on show, and never on the window's thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QStackedWidget, QWidget

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Flags
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import boxed, column, label, row, scrolling
from gmmstudio.gui.workers.jobs import Job, LatestJob


class BackgroundValue[Value]:
    """A value that a job works out once for each key."""

    def __init__(self, job: LatestJob, on_arrival: Callable[[], None]) -> None:
        self._job, self._on_arrival = job, on_arrival
        self._key: object = None
        self._value: Value | None = None

    def get(self, key: object, work: Callable[[Job], Value]) -> Value | None:
        """Return the value for `key`, or None while `work` computes it. A new key restarts it."""
        if key != self._key:
            self._key, self._value = key, None
            self._job.start(work, self._arrive)
        return self._value

    def forget(self) -> None:
        """Drop the value, and cancel any job that is computing it."""
        self._job.cancel()
        self._key = self._value = None

    def _arrive(self, value: Value) -> None:
        self._value = value
        self._on_arrival()


class Tab(QStackedWidget):
    """A workbench page. While the same data is refitted, its old content stays, greyed out."""

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self.session, self._appearance = session, appearance
        self.note = label(style="muted", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.note)
        self._dataset: Dataset | None = None  # that the content is about
        self._displayed: object = None
        # Many changes may come in one turn of the event loop. They make one refresh.
        self._pending = QTimer(self, singleShot=True, interval=0)
        self._pending.timeout.connect(self._refresh)
        for signal in (session.scene_changed, appearance.changed):
            signal.connect(self.refresh)

    @property
    def theme(self) -> Theme:
        """The current colours."""
        return self._appearance.theme

    @property
    def current(self) -> bool:
        """Whether the tab has caught up with the session."""
        return not self._pending.isActive() and self.currentIndex() > 0 and self._body.isEnabled()

    def display(self) -> bool:
        """Show the session's state. False if what that takes has yet to arrive."""
        raise NotImplementedError

    def set_body(self, layout: QLayout, scrolls: bool = True) -> None:
        """Set the tab's content, once."""
        self._body = boxed(layout)
        if not scrolls:
            layout.setContentsMargins(10, 10, 10, 10)
            self.addWidget(self._body)
            return
        layout.setContentsMargins(12, 12, 2, 12)
        self.scroller = scrolling(self._body)
        self.scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        # The bar keeps its room, so that text does not wrap anew when it comes and goes.
        bar = self.scroller.verticalScrollBar()
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _least, most: bar.setEnabled(most > 0))
        for widget in (self._body, self.scroller.viewport()):
            widget.setAutoFillBackground(False)
        self.addWidget(self.scroller)

    def derived(self) -> BackgroundValue[Any]:
        """Make a `BackgroundValue` that refreshes this tab when it arrives."""
        return BackgroundValue(LatestJob(self.session.jobs, self), self.refresh)

    def differs(self, *shown: object) -> bool:
        """Whether these values, the styles or the theme have changed since the last call."""
        before, self._displayed = self._displayed, (*shown, self.session.styles, self.theme)
        return before != self._displayed

    def select(self, rows: Callable[[], Flags | None]) -> None:
        """Select the mask (N,) that `rows` computes on a worker, unless the result changes."""
        session, result = self.session, self.session.result
        session.jobs.start(
            Job("", lambda _: rows()),
            lambda found: session.select(found) if session.result is result else None,
        )

    def refresh(self) -> None:
        """Schedule a call of `display`, if the tab is visible."""
        if self.isVisible():
            self._pending.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        session = self.session
        dataset = session.fit.dataset if session.fit else None
        expected = bool(session.busy or session.result)
        if ready := self.display():
            self._dataset = dataset
        elif dataset is not self._dataset or not expected:
            self._dataset = None
        self._body.setEnabled(ready)
        self.note.setText("Working…" if expected else "There is no fit yet.")
        self.setCurrentIndex(int(self._dataset is not None))


def heading(title: str, *beside: QWidget) -> QBoxLayout:
    """Lay out a section's title, with any widgets at its right."""
    return row(label(title, "heading"), None, *beside, spacing=4)


def section(*parts: QWidget | QLayout) -> QWidget:
    """Stack parts in one widget, which can be hidden as a whole."""
    return boxed(column(*parts, spacing=5))
