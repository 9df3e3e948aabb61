"""The main window: lays out the parts, and connects each command to whatever does it."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QWidget

from gmmstudio.analysis.document.reproduce import as_command, as_python
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.geometry import Bounds
from gmmstudio.files.saved.camera import Camera
from gmmstudio.files.saved.workspaces import Workspace
from gmmstudio.gui.classroom.bound_plot import BoundPlot
from gmmstudio.gui.classroom.classroom import Classroom
from gmmstudio.gui.classroom.lesson_editor import LessonEditor
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.commands.drill_commands import DrillCommands
from gmmstudio.gui.commands.exporter import Exporter
from gmmstudio.gui.commands.keyboard import Keyboard
from gmmstudio.gui.commands.menus import examples_menu, fill_menu_bar
from gmmstudio.gui.commands.opener import Opener
from gmmstudio.gui.commands.photo_commands import PhotoCommands
from gmmstudio.gui.commands.selection_commands import SelectionCommands
from gmmstudio.gui.commands.sharing import as_drawn, offer_all_in, offer_chart, offer_table
from gmmstudio.gui.commands.workspace_controller import WorkspaceController
from gmmstudio.gui.dialogs.model_table import ModelTableDialog
from gmmstudio.gui.dialogs.paths import Button, question
from gmmstudio.gui.panels.sidebar import Sidebar
from gmmstudio.gui.panels.sidebar_switch import SidebarSwitch
from gmmstudio.gui.panels.view_bar import ViewBar
from gmmstudio.gui.plot.plot_area import PlotArea
from gmmstudio.gui.state.appearance import Appearance
from gmmstudio.gui.state.new_table import NewTable
from gmmstudio.gui.state.player import Player
from gmmstudio.gui.state.resampling import Resampling
from gmmstudio.gui.state.scene_builder import SceneBuilder
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.tools.edit_tools import EditTools
from gmmstudio.gui.widgets.builders import boxed, close_button, column, row, tool_button
from gmmstudio.gui.widgets.keys import key_name
from gmmstudio.gui.widgets.message_bar import MessageBar
from gmmstudio.gui.widgets.screen import nearly_fills_screen
from gmmstudio.gui.widgets.transport import Transport
from gmmstudio.gui.widgets.verdict_bar import VerdictBar
from gmmstudio.gui.workbench.pairs import PairsPopup
from gmmstudio.gui.workbench.profile_card import ProfileCard
from gmmstudio.gui.workbench.workbench import Workbench
from gmmstudio.launcher.identity import NAME
from gmmstudio.version import __version__

_PRESENTING = "Space plays, ← and → step, R takes a new start, Page Down goes on, Esc leaves."
_SET_ASIDE = "Work that you left unsaved while presenting is under File ▸ Open recent."
_ABOUT = (
    f"<h3>{NAME} {__version__}</h3>"
    "<p>Watch EM fit a Gaussian mixture, live, beside K-means.</p>"
    "<p>MIT licence. Built with Qt, pyqtgraph, Numba and Polars. The sample data is from Azzalini "
    "and Bowman; Gorman, Williams and Fraser; Anderson and Fisher; and Aeberhard and Forina.</p>"
)


class Window(QMainWindow):
    """The main window, which owns the session and every panel."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(NAME)
        self.setAcceptDrops(True)
        self._may_close = False
        self.appearance = Appearance(self)
        self.commands = Actions(self)
        self._keyboard = Keyboard(self)
        self.session = Session(self)
        self.player = Player(self.session)
        self.resampling, self.new_table = Resampling(self.session), NewTable(self.session)
        extras = self.resampling, self.new_table
        self.workspace_controller = WorkspaceController(self, self.session, self._camera)
        self.opener = Opener(self, self.session, self.workspace_controller.guard)

        examples = examples_menu(self, self.opener)
        fill_menu_bar(self.menuBar(), self.commands, examples, self.opener, self.appearance)
        self.sidebar = Sidebar(self.session, self.commands, examples, self.appearance)
        self.view_bar = ViewBar(self.session, self.commands)
        scene_builder = SceneBuilder(self.session, self.player, self.appearance, *extras)
        self.profile = ProfileCard(self.session, self.appearance, self.resampling, self.commands)
        self.plot_area = PlotArea(scene_builder, self.appearance, self.profile)
        hide = close_button("Hide K-means  (K)", self.commands.kmeans.trigger)
        hide.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot_area.cards[1].header.addWidget(hide)
        self._edit_tools = EditTools(self.session, self.player, self.plot_area, self.commands)
        self.classroom = Classroom(
            self.session, self.player, self.appearance, self.commands, self.opener, self.plot_area
        )
        self.transport = Transport(self.session, self.player, self.commands)
        self.verdict, self.messages = (
            VerdictBar(self.session, self.commands),
            MessageBar(self.session, key_name(self.commands.keys)),
        )
        self.exporter = Exporter(self, self.session, self.plot_area, self.new_table)
        self.workbench = Workbench(self.session, self.appearance, self.commands, *extras)
        self.view_bar.tools.insertWidget(0, pairs := tool_button(self.commands.pairs))
        self.view_bar.tools.addWidget(tool_button(self.commands.workbench))
        self.pairs = PairsPopup(self.session, self.appearance, pairs)
        self.photo_commands = PhotoCommands(self, self.session, self.plot_area, self.exporter)
        SelectionCommands(self.session, self.commands, self.exporter)

        DrillCommands(self.session, self.commands, self.verdict.level.menu())
        self._offer_sharing()
        self._lay_out()
        self.resize(1280, 720)
        self.setMinimumSize(940, 440)  # or Qt widens the window while two side panels swap
        self.plot_area.setFocus()
        self._connect_commands()
        self._connect_parts()
        self.appearance.apply()

    def _lay_out(self) -> None:
        switch = SidebarSwitch(self, self.sidebar, (self.workbench, self.classroom), self.commands)
        self.view_bar.leading.addWidget(switch.button)
        top = column(self.verdict, self.view_bar, spacing=2)
        middle = column(top, (self.plot_area, 1), self.transport, spacing=8)
        parts = self.sidebar, switch.margin, self.workbench.beside(middle), self.classroom
        across = row(*parts, spacing=0)
        self.setCentralWidget(boxed(column(across, self.messages, spacing=0)))

    @cached_property
    def model_table(self) -> ModelTableDialog:
        """Made when it is first wanted, and then kept with its table."""
        return ModelTableDialog(self, self.session, self.appearance, self.exporter)

    @cached_property
    def lesson_editor(self) -> LessonEditor:
        """Made when it is first wanted, and then kept with its scenes."""
        editor = LessonEditor(self, self.session, self._camera)
        editor.remarked.connect(self.messages.remark)
        return editor

    def _offer_sharing(self) -> None:
        exporter, workbench = self.exporter, self.workbench
        offer_all_in(exporter, workbench)
        offer_table(exporter, workbench.clusters.cluster_list, lambda: workbench.clusters.sizes)
        offer_table(exporter, workbench.rows.table, workbench.rows.as_table)
        offer_chart(exporter, self.profile.page.view, self.profile.figure)
        plots: list[QWidget] = [card.trace for card in self.plot_area.cards[:2]]
        plots += self.classroom.findChildren(BoundPlot)
        for plot in plots:
            offer_chart(exporter, plot, partial(self._as_drawn, plot))

    def _as_drawn(self, plot: QWidget) -> Drawing:
        return as_drawn(plot, self.appearance.theme)

    def _connect_commands(self) -> None:
        a, session, player, plot_area = self.commands, self.session, self.player, self.plot_area
        exporter = self.exporter
        handlers: dict[QAction, Callable[[], object]] = {
            a.open: self.opener.choose_file,
            a.paste: self.opener.paste,
            a.reread: self.opener.review,
            a.save: self.workspace_controller.save,
            a.save_as: lambda: self.workspace_controller.save(anew=True),
            a.export_rows: exporter.export_rows,
            a.export_model: exporter.export_model,
            a.export_figure: exporter.export_figure,
            a.export_report: lambda: exporter.export_report(self.workbench.choose_k.candidates),
            a.export_tables: exporter.export_tables,
            a.copy_methods: exporter.copy_methods,
            a.compare_models: lambda: self.model_table.show(),
            a.apply_model: exporter.apply_model,
            a.close: lambda: (QApplication.activeWindow() or self).close(),
            a.quit: self.close,
            a.undo: session.undo,
            a.redo: session.redo,
            a.copy_figure: exporter.copy_figure,
            a.copy_command: lambda: exporter.copy_text(as_command),
            a.copy_python: lambda: exporter.copy_text(as_python),
            a.play: player.toggle,
            a.stop: player.stop,
            a.back: lambda: player.step(-1),
            a.forward: lambda: player.step(1),
            a.first: lambda: player.seek(0),
            a.last: lambda: player.seek(player.last),
            a.home: lambda: plot_area.look_at(None),
            a.zoom_in: lambda: plot_area.zoom(1),
            a.zoom_out: lambda: plot_area.zoom(-1),
            a.present: lambda: self._present(a.present.isChecked()),
            a.save_lesson: lambda: self.lesson_editor.show(),
            a.export_animation: exporter.export_animation,
            a.about: lambda: QMessageBox.about(self, f"About {NAME}", _ABOUT),
        }
        for action, handler in handlers.items():
            action.triggered.connect(lambda _checked=False, handler=handler: handler())

    def _connect_parts(self) -> None:
        session, messages, saved = self.session, self.messages, self.workspace_controller.saved
        session.opened.connect(self._restore_camera)
        session.jobs.failed.connect(messages.show_error)
        self.plot_area.failed.connect(session.jobs.failed)
        self.classroom.remarked.connect(messages.remark)
        for card in self.plot_area.cards:
            card.trace.seek_requested.connect(self.player.seek)
        session.requested.connect(messages.dismiss)
        messages.progress.activity_changed.connect(self.plot_area.set_note)
        self.exporter.remarked.connect(messages.remark)
        self.new_table.scored.connect(messages.add_notices)
        self.workbench.clusters.new_rows_wanted.connect(self.exporter.export_new_rows)
        saved.connect(lambda path: messages.remark(f"Saved {path}." if path else ""))
        self.appearance.changed.connect(self._repaint_icons)
        for signal in (session.edited, session.scene_changed, session.jobs.changed, saved):
            signal.connect(self._refresh)
        self.player.toggled.connect(self._show_playing)
        self._refresh()

    def _refresh(self) -> None:
        a, session, document = self.commands, self.session, self.session.document
        has_run = bool(session.fit and session.fit.timeline)
        finished = session.result and not session.busy
        for enabled, actions in (
            (session.fit, (a.save, a.save_as, a.save_lesson, a.find_best, a.new_start)),
            (session.fit, (a.export_figure, a.copy_figure, a.home, a.zoom_in, a.zoom_out)),
            (has_run, (a.play, a.back, a.forward, a.first, a.last)),
            (has_run or session.busy, (a.stop,)),
            (finished, (a.export_rows, a.export_model, a.export_report, a.export_animation)),
            (finished, (a.apply_model, a.copy_command, a.copy_python, a.copy_methods)),
            (finished, (a.export_tables, a.compare_models)),
            (document and document.recipe, (a.resample,)),
            (document and document.table.path and document.table.path.is_file(), (a.reread,)),
            (session.history.past, (a.undo,)),
            (session.history.future, (a.redo,)),
        ):
            for action in actions:
                action.setEnabled(bool(enabled))
        if document:
            path, unsaved = self.workspace_controller.path, self.workspace_controller.unsaved
            name = path.name if path else document.table.name
            self.setWindowTitle(f"{name}{' •' * unsaved} — {NAME}")

    def _repaint_icons(self) -> None:
        self.commands.paint_icons(self.appearance.theme)
        self._show_playing()

    def _show_playing(self) -> None:
        self.commands.show_playing(self.player.playing, self.appearance.theme)

    def _present(self, wanted: bool) -> None:
        """Enter or leave full screen, with only the panes, the timeline and the lesson."""
        self.commands.present.setChecked(wanted)
        for part in (self.menuBar(), self.view_bar):
            part.setVisible(not wanted)
        self.verdict.presenting = wanted
        self.verdict.refresh()
        if wanted:
            self.commands.workbench.setChecked(False)
        state = self.windowState() & ~Qt.WindowState.WindowFullScreen
        self.setWindowState(state | Qt.WindowState.WindowFullScreen if wanted else state)
        self.appearance.magnify(max(1.25, self.screen().size().height() / 640) if wanted else 1.0)
        self.player.autoplay, self.workspace_controller.presenting = not wanted, wanted
        self.messages.set_presenting(wanted)
        aside = self.workspace_controller.set_aside
        self.messages.remark(_PRESENTING if wanted else _SET_ASIDE * bool(aside))
        aside.clear()

    def showEvent(self, event: QShowEvent) -> None:
        """Windows offsets each new window from the corner, even if that puts it off the screen."""
        if not event.spontaneous() and nearly_fills_screen(self):
            self.setWindowState(self.windowState() | Qt.WindowState.WindowMaximized)

    def changeEvent(self, event: QEvent) -> None:
        """The system can end full screen too, as with the green button of macOS."""
        super().changeEvent(event)
        by_system = event.type() == QEvent.Type.WindowStateChange and event.spontaneous()
        if by_system and self.commands.present.isChecked() and not self.isFullScreen():
            self._present(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.commands.present.isChecked():
            self._present(False)
        else:
            super().keyPressEvent(event)

    def _camera(self) -> Camera:
        bounds = self.plot_area.bounds
        return Camera(self.player.iteration, bounds and Bounds(*map(float, bounds)))

    def _restore_camera(self, workspace: Workspace) -> None:
        camera = workspace.camera
        self.player.open_at(camera.iteration if camera else None)
        self.plot_area.open_at(Bounds(*camera.bounds) if camera and camera.bounds else None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        self.opener.open_file(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._may_close or self._may_lose_lesson()):
            event.ignore()
            self.lesson_editor.show()
            return
        if self.workspace_controller.unsaved and not self._may_close:
            event.ignore()
            if self.commands.present.isChecked():
                self._present(False)
            self.workspace_controller.guard(self._close_later)
            return
        self.hide()  # a kernel that is being compiled cannot be interrupted
        self.player.pause()
        self.session.jobs.close()
        self.plot_area.close_renderer()

    def _may_lose_lesson(self) -> bool:
        editor, text = self.findChild(LessonEditor), "Your lesson has not been saved."
        if not (editor and editor.unsaved):
            return True
        buttons = dict.fromkeys((Button.Discard, Button.Cancel), "")
        return question(self, text, buttons, default=Button.Cancel) == Button.Discard

    def _close_later(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)
