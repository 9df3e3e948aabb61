"""Says what the half step on show just did."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from gmmstudio.analysis.teaching.explanation import Explanation, bounds_after_m_steps, explain
from gmmstudio.gui.classroom import commentary
from gmmstudio.gui.classroom.bound_plot import BoundPlot
from gmmstudio.gui.plot.trace import Trace
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, label, styled
from gmmstudio.gui.workers.jobs import LatestJob


class Explainer(QWidget):
    """Shows the words, formulas, parameters and bound for the player's position."""

    def __init__(
        self, session: Session, player: Player, appearance: Appearance, trace: Trace
    ) -> None:
        super().__init__()
        self._session, self._player = session, player
        self._appearance, self._trace = appearance, trace
        self._asked: object = None  # what the newest explanation is of
        self._traced: object = None  # the result whose bounds the trace has
        self._explaining = LatestJob(session.jobs, self)
        self._tracing = LatestJob(session.jobs, self)
        self.heading, self.sentence = label(style="title"), label(wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.formula = QLabel(textFormat=Qt.TextFormat.RichText)
        self.formula.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.table = styled(QLabel(textFormat=Qt.TextFormat.RichText), "small")
        self.plot = BoundPlot()
        parts = self.heading, self.sentence, self.formula, self.table, (self.plot, 100)
        self.setLayout(column(*parts, None))
        for signal in (session.scene_changed, player.moved, appearance.changed):
            signal.connect(self._ask)

    def _ask(self) -> None:
        session, fit = self._session, self._session.fit
        view = session.history.present.view if session.history.present else None
        if not (fit and fit.run and fit.timeline and view and (view.half_steps or view.lesson)):
            self._asked = None
            return
        position, dataset, timeline = self._player.half_step, fit.dataset, fit.timeline
        grey, theme = self._player.before_first_e_step, self._appearance.theme
        wanted = fit, position, grey, view.half_steps, session.styles, theme
        if wanted != self._asked:
            self._asked = wanted
            work = partial(explain, fit.run, timeline, position, view.half_steps)
            self._explaining.start(work, partial(self._show, wanted, view.half_steps))
        if view.half_steps and fit.result and fit.result is not self._traced:
            self._traced = fit.result
            work_out = partial(bounds_after_m_steps, dataset, timeline)
            self._tracing.start(work_out, partial(self._trace.show_bounds, timeline))

    def _show(self, wanted: object, half_steps: bool, step: Explanation) -> None:
        if wanted != self._asked:
            return
        theme = self._appearance.theme
        grey = self._player.before_first_e_step
        words = commentary.heading(step), commentary.sentence(step)
        heading, sentence = commentary.START if grey else words
        self.heading.setText(heading)
        self.sentence.setText(sentence)
        self.formula.setText("" if grey else commentary.formula(step, theme))
        counts = half_steps and not grey
        self.table.setText(commentary.parameters(step, self._session.styles, theme, counts))
        self.plot.display(step, theme)
        # The two kinds of step take the same room, so that nothing jumps between them.
        line = self.sentence.fontMetrics().lineSpacing()
        self.sentence.setMinimumHeight(4 * line)
        self.formula.setFixedHeight(round((6.0 if step.family.alias == "full" else 7.2) * line))
        for part in (self.heading, self.sentence, self.formula):
            part.setVisible(half_steps)
        self.plot.setVisible(counts)
