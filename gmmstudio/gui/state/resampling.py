"""Bootstraps the fit on show, where that was asked for or something on screen needs it."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.uncertainty import Uncertainty, is_quick
from gmmstudio.analysis.summaries.profile_lines import profile_uncertainty
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.options.fit_options import RESAMPLES
from gmmstudio.options.view import SecondPane


class Resampling(QObject):
    """Holds the uncertainty of the session's result, once there is one."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._result: Result | None = None  # that the job, or its outcome, is for
        self._job: Job | None = None
        self._found: Uncertainty | None = None
        for signal in (session.ended, session.edited):
            signal.connect(self._follow)

    @property
    def uncertainty(self) -> Uncertainty | None:
        """That of the result on show, or None."""
        return self._found if self._result is self._session.result else None

    @property
    def running(self) -> bool:
        """Whether resamples are being fitted."""
        return self._job is not None

    def request(self) -> None:
        """Ask for the bootstrap in the settings, so that reports and workspaces have it too."""
        if document := self._session.document:
            self._session.change(document.with_settings(bootstrap=RESAMPLES))

    def _follow(self) -> None:
        result, document = self._session.result, self._session.history.present
        if result is not self._result:
            if self._job:
                self._job.cancel()
            self._result = self._job = self._found = None
        if not (result and document) or self._result:
            return
        shown = result.dataset.rows.d == 1 or document.view.second_pane is SecondPane.PROFILE
        unasked = shown and result.end.em.converged and is_quick(result.run)
        if result.run.settings.bootstrap or unasked:
            self._result, self._job = (
                result,
                Job("Resampling", partial(profile_uncertainty, result)),
            )
            self._job.finished.connect(self._end)
            self._session.jobs.start(self._job, self._keep)
            self.changed.emit()

    def _keep(self, found: Uncertainty) -> None:
        self._found = found

    def _end(self) -> None:
        """After a cancel or a failure, the settings stop asking for it."""
        session = self._session
        if self.sender() is not self._job:
            return
        self._job = None
        if not (self._found or session.busy) and session.document:
            session.change(session.document.with_settings(bootstrap=0))
        self.changed.emit()
