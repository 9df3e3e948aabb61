"""The profile plot, in the place of the K-means pane."""

from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from gmmstudio.analysis.summaries.profiles import Profiles, profiles_of
from gmmstudio.drawing.charts.profile_plot import ProfilePlot, lines_that_fit, paint_down
from gmmstudio.drawing.export.charts import profile_figure
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.theme import LIGHT
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.resampling import Resampling
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import close_button, column, label, link, row, tab_only
from gmmstudio.gui.workbench.tab import BackgroundValue, Tab
from gmmstudio.options.fit_options import RESAMPLES


class _ProfileView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot: ProfilePlot | None = None
        self._shown: ProfilePlot | None = None  # as much of it as there is room for
        self.theme = LIGHT
        self.caption = label(style="muted", wrap=True)
        self.setAccessibleName("Profile plot")

    def describe(self) -> None:
        if self.plot:
            self._shown = self.plot.leading(lines_that_fit(self.plot, self.height()))
            self.caption.setText(self._shown.caption)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.describe()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self._shown:
            with QPainter(self) as painter:
                painter.setOpacity(1 if self.isEnabled() else 0.45)
                paint_down(painter, self._shown, (self.width(), self.height()), self.theme)


class _ProfilePage(Tab):
    def __init__(self, session: Session, appearance: Appearance, resampling: Resampling) -> None:
        super().__init__(session, appearance)
        self._resampling = resampling
        self._profiles: BackgroundValue[Profiles] = self.derived()
        self.view = tab_only(_ProfileView())
        self.units = link("", "Show the columns in their own units, or on one scale", self._switch)
        self.intervals = link("Add intervals", f"Fit {RESAMPLES} resamples", resampling.request)
        self.view.caption.setFixedHeight(34)  # two lines, so that the text cannot resize the plot
        footing = row((self.view.caption, 1), self.intervals)
        self.set_body(column((self.view, 1), footing, spacing=2), scrolls=False)
        resampling.changed.connect(self.refresh)

    def display(self) -> bool:
        result, document = self.session.result, self.session.history.present
        profiles = result and self._profiles.get(result, lambda _: profiles_of(result))
        if not (profiles and document):
            return False
        uncertainty, wanted = self._resampling.uncertainty, document.view.standardised_profile
        self.view.plot = ProfilePlot.of(profiles, self.session.styles, uncertainty, wanted)
        self.view.theme = self.theme
        self.view.describe()
        self.view.update()
        self.units.setText("Raw" if wanted else "Standardised")
        self.units.setVisible(self.view.plot.standardised == wanted)
        self.intervals.setVisible(not (uncertainty or self._resampling.running))
        return True

    def _switch(self) -> None:
        if document := self.session.document:
            wanted = not document.view.standardised_profile
            self.session.change(document.with_view(standardised_profile=wanted))


class ProfileCard(QFrame):
    """The plot under its title."""

    def __init__(
        self, session: Session, appearance: Appearance, resampling: Resampling, actions: Actions
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.page = _ProfilePage(session, appearance, resampling)
        closer = close_button("Back to K-means", actions.profile.trigger)
        header = row(
            label("Profile", "title"), None, self.page.units, closer, margins=(13, 9, 12, 0)
        )
        self.setLayout(column(header, (self.page, 1), spacing=0))

    def figure(self) -> Drawing:
        """The plot on show, laid out for a paper."""
        assert self.page.view.plot
        return profile_figure(self.page.view.plot)
