"""The panel that holds the lesson and the explanation, and the commands of the Learn menu."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.teaching.truth import has_truth, supervised_fit
from gmmstudio.data.editing import blank_table
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.gui.classroom.designer import Designer
from gmmstudio.gui.classroom.explainer import Explainer
from gmmstudio.gui.classroom.gallery import Gallery
from gmmstudio.gui.classroom.lesson_card import LessonCard
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.commands.opener import Opener, to_watch
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.tools.steering import starting_from
from gmmstudio.gui.widgets.builders import column, scrolling, styled
from gmmstudio.gui.workers.jobs import Job

_WIDTH = 304  # pixels
_SUPERVISED = "This is the fit that knows the classes: one M-step from them. Play to let EM go on."


class Classroom(Panel):
    """The side panel shown during a lesson or half steps."""

    remarked = Signal(object)

    def __init__(
        self,
        session: Session,
        player: Player,
        appearance: Appearance,
        actions: Actions,
        opener: Opener,
        plot_area: PlotArea,
    ) -> None:
        super().__init__(session)
        self._player, self._appearance = player, appearance
        self._actions, self._opener = actions, opener
        self._designer: Designer | None = None
        self.lesson = LessonCard(session, player, appearance, actions, plot_area)
        self.lesson.wanted.connect(self._opener.open_lesson)
        self.explainer = Explainer(session, player, appearance, plot_area.cards[0].trace)
        card = styled(QFrame(), "card")
        parts = self.lesson, (self.explainer, 100), None
        card.setLayout(column(*parts, spacing=12, margins=(12, 10, 12, 10)))
        self.setLayout(column(scrolling(card), margins=(0, 8, 12, 8)))
        self.hide()

        self._toggles = {
            name: getattr(actions, name) for name in ("half_steps", "truth", "four_panes")
        }
        for name, action in self._toggles.items():
            action.triggered.connect(lambda on, name=name: self.set_view(**{name: on}))
        actions.lessons.triggered.connect(self._show_gallery)
        actions.end_lesson.triggered.connect(lambda: self.set_view(lesson=""))
        actions.design.triggered.connect(self._design)
        actions.canvas.triggered.connect(
            lambda: opener.open_document(lambda: to_watch(blank_table(), 3))
        )
        actions.supervise.triggered.connect(self._supervise)
        for action in (*self._toggles.values(), actions.end_lesson, actions.supervise):
            action.setEnabled(False)
        actions.workbench.toggled.connect(self._refresh)
        appearance.changed.connect(self._fit_width)
        self._fit_width()

    def display(self, document: Document) -> None:
        view, fit, actions = document.view, self.session.fit, self._actions
        self.setVisible(bool(view.lesson or view.half_steps) and not actions.workbench.isChecked())
        for name, action in self._toggles.items():
            action.setChecked(getattr(view, name))
        for action in (actions.truth, actions.four_panes, actions.supervise):
            action.setEnabled(bool(fit and has_truth(fit.dataset)))
        actions.half_steps.setEnabled(not document.settings.prior)
        actions.end_lesson.setEnabled(bool(view.lesson))

    def _fit_width(self) -> None:
        self.setFixedWidth(round(_WIDTH * self._appearance.magnification) + 12)

    def _show_gallery(self) -> None:
        gallery = Gallery(self.window(), self.session.jobs, self._appearance.theme)
        gallery.chosen.connect(self._opener.open_lesson)
        gallery.finished.connect(gallery.deleteLater)
        gallery.open()

    def _design(self) -> None:
        """The designer is kept, so that a design outlives a cancelled fit."""
        if self._designer is None:
            self._designer = Designer(self.window(), self._appearance.theme)
            self._designer.accepted.connect(self._fit_design)
        self._designer.board.theme = self._appearance.theme
        self._designer.open()

    def _fit_design(self) -> None:
        assert self._designer
        document = to_watch(self._designer.table, self._designer.board.mixture.k)
        self._opener.open_document(lambda: document.with_view(truth=True))

    def _supervise(self) -> None:
        session, fit = self.session, self.session.fit
        assert fit
        family = fit.run.fit.problem.family if fit.run else family_named("full")

        def start_there(mixture: Mixture) -> None:
            if session.fit and session.fit.dataset is fit.dataset:
                self._player.open_at(0)
                session.change(starting_from(session, mixture), refit=True)
                self.remarked.emit(_SUPERVISED)

        session.jobs.start(Job("", lambda _: supervised_fit(fit.dataset, family)), start_there)
