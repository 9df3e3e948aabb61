"""The part of the Clusters tab that compares another table's rows with the fitted ones."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.drawing.charts.cluster_tables import atypical_table, new_rows_table
from gmmstudio.drawing.charts.shaded_tables import Header
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.widgets.builders import close_button, column, label, link
from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.gui.workbench.tab import heading


class NewRowsSection(QWidget):
    """Shows the clusters' shares side by side, and the most atypical rows."""

    def __init__(self, export: Callable[[], None], close: Callable[[], None]) -> None:
        super().__init__()
        self.export = link("Export…", "Save these rows, each with its cluster", export)
        self.put_away = close_button("Put these rows away", close)
        self.sentence = label(wrap=True)
        self.shares = ShadedTableView("Shares of the new rows", brief=True)
        self.atypical = ShadedTableView("Atypical new rows", most_rows=4)
        title = heading("NEW ROWS", self.export, self.put_away)
        self.setLayout(column(title, self.sentence, self.shares, self.atypical, spacing=5))
        self.hide()

    def display(self, new: NewRows | None, heads: Sequence[Header], theme: Theme) -> None:
        """Show the scored rows or, with None, hide."""
        self.setVisible(new is not None)
        if new:
            odd = atypical_table(new, heads)
            self.sentence.setText(new.sentence + " The plot marks them." * bool(odd.rows))
            self.shares.display(new_rows_table(new, heads), theme)
            self.atypical.display(odd, theme)
            self.atypical.setVisible(bool(odd.rows))
