"""The part of the Clusters tab that says how sure the clusters and their estimates are."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.summaries.profiles import Profiles
from gmmstudio.arrays import Floats
from gmmstudio.drawing.charts.cluster_tables import estimate_table, probability_table
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.state.resampling import Resampling
from gmmstudio.gui.widgets.builders import column, label, link
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.gui.workbench.tab import heading, section
from gmmstudio.options.fit_options import RESAMPLES


class SurenessSection(QWidget):
    """Shows the average posterior probabilities, and the bootstrap's errors and intervals."""

    def __init__(self, resampling: Resampling) -> None:
        super().__init__()
        self._resampling = resampling
        self.probabilities = ShadedTableView("Average posterior probabilities")
        self.entropy = label(style="muted", wrap=True)
        self.estimates = ShadedTableView("Estimates", most_rows=9, brief=True)
        self.bootstrap = link(
            "Bootstrap", f"Fit {RESAMPLES} resamples of the rows", resampling.request
        )
        self.note = label(style="muted", wrap=True)
        self._posterior = section(
            heading("AVERAGE PROBABILITIES"), self.entropy, self.probabilities
        )
        errors = section(heading("STANDARD ERRORS", self.bootstrap), self.note, self.estimates)
        self.setLayout(column(errors, self._posterior, spacing=16))

    def display(
        self,
        result: Result,
        profiles: Profiles,
        probabilities: Floats,
        styles: Sequence[ClusterStyle],
        theme: Theme,
    ) -> None:
        """`probabilities` (C, C) is from `mean_probabilities`."""
        uncertainty, running = self._resampling.uncertainty, self._resampling.running
        self._posterior.setVisible(len(styles) > 1)
        self.entropy.setText(
            f"Of each cluster, in the rows that each has. Entropy {result.entropy:.3f}."
        )
        self.probabilities.display(probability_table(probabilities, styles), theme)
        self.bootstrap.setVisible(not (uncertainty or running))
        self.estimates.setVisible(uncertainty is not None)
        self.note.setText(
            "Resampling…" if running else "With 95% intervals, for weights and means."
        )
        if uncertainty:
            self.note.setText(f"With 95% intervals, from {uncertainty.resamples:,} resamples.")
            self.estimates.display(estimate_table(result, profiles, uncertainty, styles), theme)
