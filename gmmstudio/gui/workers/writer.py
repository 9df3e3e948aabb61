"""Writes files off the window's thread, in the order asked, and holds the window open meanwhile."""

from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from gmmstudio.gui.workers.jobs import Job, Jobs


class Writer(QObject):
    """Queues writes. Closing the window waits for them, and is called off if one fails."""

    def __init__(self, window: QWidget, jobs: Jobs) -> None:
        super().__init__(window)
        self._window, self._jobs = window, jobs
        # One at a time, or an older save could land after a newer one.
        self._queue: deque[tuple[Job, Callable[[Any], None]]] = deque()
        self._closing = False
        jobs.failed.connect(self._stay_open)

    @property
    def busy(self) -> bool:
        """Whether a write is under way."""
        return bool(self._queue)

    def start(self, job: Job, then: Callable[[Any], None]) -> None:
        """Run the job after those already queued. `then` gets its outcome."""
        job.finished.connect(self._start_next)
        self._queue.append((job, then))
        if len(self._queue) == 1:
            self._window.installEventFilter(self)
            self._jobs.start(job, then)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close:
            return False
        self._closing = True
        event.ignore()
        return True

    def _start_next(self) -> None:
        self._queue.popleft()
        if self._queue:
            self._jobs.start(*self._queue[0])
            return
        self._window.removeEventFilter(self)
        if self._closing:
            self._closing = False
            QTimer.singleShot(0, self._window, self._window.close)

    def _stay_open(self) -> None:
        self._closing = False
