"""The keys worth knowing, on one sheet."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.widgets.builders import column, label, row
from gmmstudio.gui.widgets.keys import key_name
from gmmstudio.gui.widgets.screen import room_for

_Entry = QAction | tuple[str, str]
_ROOM_FOR_GAPS = 500  # pixels; on a shorter screen the lines are set closer


class KeySheet(QDialog):
    """The dialog that lists the keyboard shortcuts."""

    def __init__(self, parent: QWidget, a: Actions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        watch = a.play, a.back, a.forward, a.first, a.last, a.stop, a.new_start, a.find_best
        teach = a.lessons, a.next_scene, a.half_steps, a.truth, a.four_panes, a.present
        view = a.zoom_in, a.zoom_out, a.home, a.trails, a.contours, a.regions, a.pairs, a.workbench
        panes = a.sidebar, a.kmeans, a.profile
        analyse = (
            *a.tabs,
            a.compare_models,
            a.deselect,
            a.label_rows,
            a.drill,
            a.drill_back,
            a.exclude,
            a.export_rows,
            a.export_report,
        )
        move = (
            (key_name("Tab"), "Go to the next control or pane"),
            ("Arrows", "Move within it"),
            ("Enter", "Choose, take hold or let go"),
            ("Space", "In a pane, go to the next mean"),
            (key_name("Esc"), "Give the keys back to the timeline"),
        )
        group = partial(_group, 4 if room_for(self).height() >= _ROOM_FOR_GAPS else 1)
        groups = (
            (group("WATCH", *watch), group("TEACH", *teach)),
            (group("LOOK", *view, *panes), group("HANDS ON", *a.tools)),
            (group("ANALYSE", *analyse), group("WITHOUT A POINTER", *move)),
        )
        columns = row(*(column(*pair, None, spacing=16) for pair in groups), spacing=32)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(columns, buttons, spacing=12, margins=(20, 18, 20, 14)))


def _group(spacing: int, title: str, *entries: _Entry) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(spacing)
    grid.setHorizontalSpacing(16)
    grid.setColumnStretch(0, 1)
    grid.addWidget(label(title, "heading"), 0, 0, 1, 2)
    for line, entry in enumerate(entries, 1):
        keys, does = _described(entry) if isinstance(entry, QAction) else entry
        grid.addWidget(label(does), line, 0)
        grid.addWidget(label(keys, "key"), line, 1, Qt.AlignmentFlag.AlignRight)
    return grid


def _described(action: QAction) -> tuple[str, str]:
    return key_name(action), action.text().replace("&", "").rstrip("…")
