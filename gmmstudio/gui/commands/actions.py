"""Every command, with its name, shortcut, tip and icon. What each does is connected elsewhere."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.widgets.icons import icon
from gmmstudio.gui.widgets.keys import REDO, UNDO, Keys, Standard, key_name, sequences


class Actions:
    """The window's QActions, as attributes."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._icons: dict[QAction, str] = {}
        add = self._add

        self.open = add("&Open…", Standard.Open, "Open a table, a picture, a workspace or a lesson")
        self.paste = add("&Paste cells", Standard.Paste, "Fit the cells copied from a spreadsheet")
        self.reread = add("&Preview the file…", "Ctrl+I", "See and change how the file was read")
        self.save = add("&Save workspace", Standard.Save)
        self.save_as = add("Save workspace &as…", (Standard.SaveAs, "Ctrl+Shift+S"))
        self.export_rows = add("&Export rows…", "Ctrl+E", "Save every row with its cluster")
        self.export_model = add("Export &model…", "Ctrl+M")
        self.export_figure = add("Export &figure…", "Ctrl+Shift+E")
        self.export_animation = add("Export a&nimation…")
        self.export_report = add("Export repor&t…", "Ctrl+R", "Save one web page about this fit")
        self.export_selection = add("Export se&lection…", tip="Save the selected rows")
        self.apply_model = add(
            "A&pply to another file…", tip="See another table's rows under this fit"
        )
        self.export_tables = add("Export ta&bles…", tip="Save the report's tables as a workbook")
        self.close = add("&Close window", Standard.Close)
        self.close.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
        self.quit = add("&Quit", ("Ctrl+Q", Standard.Quit))
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)

        self.undo = add("&Undo", UNDO)
        self.redo = add("&Redo", REDO)
        self.deselect = add("Select &nothing", (Standard.Deselect, "Ctrl+Shift+A"))
        self.exclude = add("E&xclude selected rows", "Ctrl+Delete", "Fit again without these rows")
        self.restore = add("&Bring back excluded rows")
        self.label_rows = add("&Label selected rows…", "N", "Say which class these rows are in")
        self.drill = add("&Drill down", "Ctrl+Down", "Fit only the selected rows")
        self.drill_back = add("Come bac&k up", "Ctrl+Up", "Go back to the fit before", "back")
        self.copy_methods = add("Copy the &methods paragraph")
        self.copy_figure = add("Copy &figure", "Ctrl+Shift+C")
        self.copy_command = add("Copy as &command")
        self.copy_python = add("Copy as P&ython")

        self.resample = add(
            "&New sample", Standard.New, "Generate the data again with another seed"
        )
        self.find_best = add("&Find best", "Ctrl+B", "Search many starts for the best fit")
        self.new_start = add("&New start", "R", "Watch plain EM from another start")
        self.play = add("&Play", "Space", "Play or pause", "play")
        self.stop = add("&Stop", "S", "Stop EM, or rewind once it has ended", "stop")
        self.back = add("Step &back", "Left", icon_name="back")
        self.forward = add("Step f&orward", "Right", icon_name="forward")
        self.first = add("Go to the s&tart", "Home", icon_name="first")
        self.last = add("Go to the &end", "End", icon_name="last")

        self.home = add("Show &all the data", ("0", "Ctrl+0"), icon_name="home")
        self.zoom_in = add("Zoom &in", ("+", Standard.ZoomIn, "Ctrl+="))
        self.zoom_out = add("Zoom &out", ("-", Standard.ZoomOut))
        self.layers = add("Layers", tip="Trails, contours, regions and panes", icon_name="layers")
        self.trails = add("&Trails", "T")
        self.contours = add("Density &contours", "C")
        self.heat_map = add("&Heat map", "Shift+C", "Shade the plot by the mixture's density")
        self.sample = add("Sampl&e from the fit", tip="Show points drawn from the mixture")
        self.threshold = add("Anomal&y threshold", tip="Ring the least likely rows; drag the curve")
        self.regions = add("&Decision regions", "D")
        self.kmeans = add("K-mea&ns pane", "K")
        self.profile = add("Pro&file plot", "F", "See each cluster across the columns")
        self.compare_models = add("Table of &models…", "Ctrl+T", "Criteria and tests for each K")
        self.pairs = add("Pai&rs overview", "P", "See every pair of columns", "pairs")
        self.workbench = add("&Workbench", "W", "Clusters, Compare, Choose K and Rows", "panel")
        self.sidebar = add("Side&bar", "Shift+W", "The data and the model", "sidebar")
        self.tabs = (
            add("Cl&usters", "Ctrl+1", "What each cluster is like"),
            add("Co&mpare", "Ctrl+2", "The mixture against K-means"),
            add("Choose &K", "Ctrl+3", "How many clusters, and of what shape"),
            add("Row&s", "Ctrl+4", "Every row with its result"),
        )
        for action in (
            self.workbench,
            self.sidebar,
            self.trails,
            self.contours,
            self.heat_map,
            self.sample,
            self.threshold,
            self.regions,
            self.kmeans,
            self.profile,
        ):
            action.setCheckable(True)
        self.present = add("&Present", ("F11", Standard.FullScreen), "Full screen, with large type")

        tool = self._add_tool
        self.steer = tool(
            "Move &components", "V", "pointer", "Drag a mean or an ellipse; elsewhere, pan"
        )
        use = "Click an empty place to add a component, or a mean to remove it"
        self.components = tool("&Add or remove a component", "A", "component", use)
        self.spray = tool("&Spray points", "B", "spray", "Drag in a pane to spray points")
        self.erase = tool("E&rase points", "E", "erase", "Drag over points to erase them")
        self.carry = tool("&Move points", "M", "carry", "Drag points to move them")
        self.lasso = tool(
            "&Lasso", "L", "lasso", "Drag round points to select them; Shift-drag always does"
        )
        self.tools = (self.steer, self.components, self.spray, self.erase, self.carry, self.lasso)
        self.canvas = add("&Blank canvas")
        self.design = add("&Design a mixture…")

        self.lessons = add("L&essons…", "Ctrl+L", "Short demonstrations")
        self.save_lesson = add("S&ave as lesson…", tip="Put scenes and text in a file for students")
        self.next_scene = add("&Next scene or lesson", "PgDown", icon_name="forward")
        self.previous_scene = add("Pre&vious scene or lesson", "PgUp", icon_name="back")
        self.end_lesson = add("&Close the lesson", icon_name="close")
        self.half_steps = add("&Half steps", "H", "Take the E-step and the M-step apart, explained")
        self.truth = add("Show the true e&llipses", "G")
        self.four_panes = add("Fo&ur panes", "4")
        self.supervise = add("&Start from the true classes")
        for action in (*self.tools, self.present, self.half_steps, self.truth, self.four_panes):
            action.setCheckable(True)
        self.keys = add("&Keys", (Standard.HelpContents, "F1"))
        self.about = add("&About GMM Studio")
        self.about.setMenuRole(QAction.MenuRole.AboutRole)

    def _add(self, text: str, keys: Keys = (), tip: str = "", icon_name: str = "") -> QAction:
        action = QAction(text, self._window)
        action.setShortcuts(sequences(keys))
        action.setMenuRole(QAction.MenuRole.NoRole)  # or macOS moves it by the words in its name
        shown = key_name(action)
        tip = tip or text.replace("&", "").rstrip("…")
        action.setToolTip(f"{tip}  ({shown})" if shown else tip)
        action.setIconVisibleInMenu(False)
        if icon_name:
            self._icons[action] = icon_name
        self._window.addAction(action)
        return action

    def _add_tool(self, text: str, key: str, icon_name: str, use: str) -> QAction:
        action = self._add(text, key, use, icon_name)
        action.setWhatsThis(f"{use}.")
        return action

    def paint_icons(self, theme: Theme) -> None:
        """Redraw every action's icon in the theme's text colour."""
        for action, name in self._icons.items():
            action.setIcon(icon(name, theme.foreground))

    def show_playing(self, playing: bool, theme: Theme) -> None:
        """Make the play action read Pause while playing, and Play otherwise."""
        self.play.setText("&Pause" if playing else "&Play")
        self.play.setIcon(icon("pause" if playing else "play", theme.on_accent))
