"""The line above the plots that says how many groups there are, and how sure that is."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QSizePolicy

from gmmstudio.analysis.fit.gates import ALL_ROWS, SEPARATOR, path_of
from gmmstudio.analysis.fit.verdict import Verdict
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import (
    ALIGN_LEFT,
    Line,
    boxed,
    label,
    link,
    plain_tip,
    row,
    tool_button,
)
from gmmstudio.words import shortened

_HEIGHT = 32  # pixels, for two lines; fixed, so that the plots keep their size from fit to fit
_LEAST_WORDS = 4  # fewer would say nothing


class _Detail(QLabel):
    """Wrapped text that is cut short at a word where its lines would not fit."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName("muted")

    def paintEvent(self, _event: QPaintEvent) -> None:
        flags, words = ALIGN_LEFT | Qt.TextFlag.TextWordWrap, self.text().split()
        shorter = (" ".join(words[:n]) + "…" for n in range(len(words) - 1, _LEAST_WORDS - 1, -1))
        metrics = self.fontMetrics()
        for text in (self.text(), *shorter):
            if metrics.boundingRect(self.rect(), flags, text).height() < 2.5 * metrics.height():
                with QPainter(self) as painter:
                    painter.drawText(self.rect(), flags, text)
                return


class VerdictBar(QFrame):
    """Shows the verdict, with a link to the next most reasonable reading.

    The level of any drill-down comes first. Selected rows put their commands in the link's place.
    """

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.presenting = False
        self.headline, self.detail = Line("title"), _Detail()
        # The detail takes what room is left, on two lines if need be.
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.remedy = link("", "Undo brings this reading back", self._apply_remedy)
        self.back, self.level = (
            tool_button(actions.drill_back, "slight"),
            link("", "", lambda: None),
        )
        self.level.setMenu(QMenu(self))
        self.level.setPopupMode(self.level.ToolButtonPopupMode.InstantPopup)
        self.drill = link("Drill down", actions.drill.toolTip(), actions.drill.trigger)
        self.label = link("Label…", actions.label_rows.toolTip(), actions.label_rows.trigger)
        self.selected = label(style="muted")
        self._levels = boxed(row(self.back, self.level, spacing=0))
        self._selection = boxed(row(self.selected, self.drill, self.label))
        parts = self._levels, self.headline, (self.detail, 1000), self.remedy, None, self._selection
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
        self._show_level()
        if self._show_selection():
            verdict, waiting = None, ""
        self.detail.setText(verdict.detail if verdict else waiting)
        self.detail.setToolTip(self.detail.text())
        one_line = self.detail.fontMetrics().horizontalAdvance(self.detail.text())
        self.detail.setMaximumWidth(one_line + 4)
        self.remedy.setText(verdict.remedy.button if verdict and verdict.remedy else "")
        self.remedy.setVisible(bool(self.remedy.text()))
        self.remedy.setEnabled(not session.busy)

    def _show_level(self) -> None:
        document = self._session.document
        self._levels.setVisible(bool(document and document.levels))
        if document and document.levels:
            path = path_of(document.gates, document.settings.data.rows)
            self.level.setText(f"{shortened([ALL_ROWS, *path][-1], 22)} ▾".replace("&", "&&"))
            self.level.setToolTip(plain_tip(SEPARATOR.join([ALL_ROWS, *path])))

    def _show_selection(self) -> bool:
        """False if no row is selected."""
        selection = self._session.selection
        self._selection.setVisible(selection is not None)
        if selection is not None:
            self.selected.setText(f"{np.count_nonzero(selection):,} selected")
            self.drill.setEnabled(bool(self._session.result) and not self._session.busy)
        return selection is not None

    def _apply_remedy(self) -> None:
        verdict, document = self._verdict, self._session.document
        if verdict and verdict.remedy and document:
            self._session.change(
                document.with_settings(**verdict.remedy.changes(document.settings))
            )
