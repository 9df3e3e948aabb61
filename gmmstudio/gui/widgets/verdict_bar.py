"""The line above the plots that says how many groups there are, and how sure that is."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from gmmstudio.analysis.fit.verdict import Verdict
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import Line, label, link, row

_HEIGHT = (
    32  # pixels, for two lines; fixed, so that the plots keep their size from one fit to the next
)


class VerdictBar(QFrame):
    """Shows the verdict, with a link to the next most reasonable reading."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.presenting = False
        self.headline, self.detail = Line("title"), label(style="muted", wrap=True)
        # The detail takes what room is left, on two lines if need be.
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.remedy = link("", "Undo brings this reading back", self._apply_remedy)
        parts = self.headline, (self.detail, 1000), self.remedy, None
        self.setLayout(row(*parts, spacing=8, margins=(4, 0, 0, 0)))
        self.setFixedHeight(_HEIGHT)
        for signal in (session.edited, session.scene_changed, session.jobs.changed):
            signal.connect(self.refresh)
        self.refresh()

    @property
    def _verdict(self) -> Verdict | None:
        result = self._session.result
        return result.verdict if result else None

    def refresh(self) -> None:
        """Follow the session. A lesson has its own text, and the bar gives way to it."""
        session, verdict = self._session, self._verdict
        self.setVisible(
            not (self.presenting or (session.document and session.document.view.lesson))
        )
        self.headline.setText(verdict.headline if verdict else "")
        self.headline.setVisible(bool(verdict))
        waiting = "Looking for groups…" * bool(session.busy and session.fit)
        self.detail.setText(verdict.detail if verdict else waiting)
        self.detail.setToolTip(self.detail.text())
        one_line = self.detail.fontMetrics().horizontalAdvance(self.detail.text())
        self.detail.setMaximumWidth(one_line + 4)
        self.remedy.setText(verdict.remedy.button if verdict and verdict.remedy else "")
        self.remedy.setVisible(bool(self.remedy.text()))
        self.remedy.setEnabled(not session.busy)

    def _apply_remedy(self) -> None:
        verdict, document = self._verdict, self._session.document
        if verdict and verdict.remedy and document:
            self._session.change(
                document.with_settings(**verdict.remedy.changes(document.settings))
            )
