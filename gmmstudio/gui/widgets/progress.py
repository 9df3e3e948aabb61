"""What the app is busy with, how far it has got, and a way to cancel it."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import label, row, text_button

_COMPILING = "Getting ready for first use…"
_QUIET_MS = 150  # a job shorter than this shows no progress, which would only flicker
_BETWEEN_KERNELS_MS = 600  # keeps the message up from one compilation to the next


class ProgressIndicator(QWidget):
    """Shows the progress of the newest job, or that Numba is compiling."""

    compiling = Signal(object)  # may be emitted from any thread
    activity_changed = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._compiler_busy = False
        self._activity = label(style="muted")
        self._meter = QProgressBar(textVisible=False)
        self._meter.setFixedWidth(120)
        self.cancel = text_button("Cancel", self._cancel)
        self.setLayout(row(self._activity, self._meter, self.cancel, spacing=10))
        self.hide()

        self._show_delay = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._hide_delay = QTimer(self, singleShot=True, interval=_BETWEEN_KERNELS_MS)
        for timer in (self._show_delay, self._hide_delay):
            timer.timeout.connect(self._refresh)
        self.compiling.connect(self._note_compiler)
        session.jobs.changed.connect(self._track_jobs)

    @property
    def compiling_lately(self) -> bool:
        """Whether Numba is compiling, or has only just stopped."""
        return self._compiler_busy or self._hide_delay.isActive()

    def _cancel(self) -> None:
        if self._session.busy:
            self._session.stop()
        elif job := self._session.jobs.newest_shown:
            job.cancel()
        self._refresh()

    def _note_compiler(self, busy: bool) -> None:
        self._compiler_busy = busy
        self._hide_delay.start()
        self._refresh()

    def _track_jobs(self) -> None:
        if not self.isHidden():
            self._refresh()
        elif not self._show_delay.isActive():
            self._show_delay.start()

    def _refresh(self) -> None:
        job = self._session.jobs.newest_shown
        compiling = self.compiling_lately
        activity = _COMPILING if compiling else f"{job.activity}…" if job else ""
        fraction = job.fraction if job and not compiling else None
        self._activity.setText(activity)
        self._meter.setRange(0, 0 if fraction is None else 1000)
        self._meter.setValue(round(1000 * (fraction or 0)))
        self.cancel.setVisible(bool(job and job.cancellable))
        self.setVisible(bool(activity))
        self.activity_changed.emit(activity)
