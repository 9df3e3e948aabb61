"""The menu bar, and the menu of examples that the sidebar shares with it."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QFont, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from gmmstudio.data.generators import KINDS, Recipe
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.commands.opener import Opener, recent_files
from gmmstudio.gui.dialogs.key_sheet import KeySheet
from gmmstudio.gui.state.appearance import CHOICES, Appearance
from gmmstudio.gui.widgets.keys import on_mac
from gmmstudio.resources import JOBS, PHOTOS, SAMPLES


def examples_menu(parent: QWidget, opener: Opener) -> QMenu:
    """Build the menu of sample files and generated data."""
    menu = QMenu("&Examples", parent, toolTipsVisible=True)
    for heading, files in (("REAL DATA", SAMPLES), ("PHOTOS", PHOTOS), ("FROM THE GUIDE", JOBS)):
        _add_heading(menu, heading)
        for title, path in files.items():
            menu.addAction(title, partial(opener.open_file, path))
    _add_heading(menu, "GENERATED")
    for name, kind in KINDS.items():
        action = menu.addAction(kind.title, partial(opener.open_example, Recipe(name)))
        action.setToolTip(kind.summary[0].upper() + kind.summary[1:])
    return menu


def _add_heading(menu: QMenu, title: str) -> None:
    """A disabled item: Qt's own sections have no titles under a style sheet, or on macOS."""
    menu.addSeparator()
    heading, font = menu.addAction(title), QFont()
    font.setPixelSize(11)
    font.setWeight(QFont.Weight.DemiBold)
    heading.setFont(font)
    heading.setEnabled(False)


def fill_menu_bar(
    bar: QMenuBar, a: Actions, examples: QMenu, opener: Opener, appearance: Appearance
) -> None:
    """Add every menu to the bar."""
    menus: dict[str, list[list[QAction | QMenu]]] = {
        "&File": [
            [a.open, _recent_menu(bar, opener)],
            [a.save, a.save_as],
            [a.export_rows, a.export_selection, a.export_model, a.apply_model],
            [a.export_report, a.export_tables, a.export_figure, a.export_animation],
            [a.close, a.quit],
        ],
        "&Edit": [
            [a.undo, a.redo],
            [a.paste],
            [a.deselect, a.label_rows, a.exclude, a.restore],
            [a.copy_figure, a.copy_methods, a.copy_command, a.copy_python],
        ],
        "&Data": [
            [examples, a.resample],
            [a.reread],
            [a.canvas, a.design],
            [a.spray, a.erase, a.carry],
        ],
        "F&it": [
            [a.find_best, a.new_start],
            [a.compare_models, a.drill, a.drill_back],
            [a.play, a.stop],
            [a.back, a.forward, a.first, a.last],
            [a.steer, a.components],
        ],
        "&View": [
            [a.home, a.zoom_in, a.zoom_out, a.lasso],
            [a.trails, a.contours, a.heat_map, a.sample, a.threshold, a.regions],
            [a.kmeans, a.profile, a.pairs, a.sidebar, a.workbench],
            [*a.tabs],
            [_appearance_menu(bar, appearance)],
        ],
        "&Learn": [
            [a.lessons, a.next_scene, a.previous_scene, a.end_lesson],
            [a.half_steps],
            [a.truth, a.four_panes, a.supervise],
            [a.save_lesson, a.present],
        ],
        "&Window": [[_minimise(bar.window())]] if on_mac() else [],
        "&Help": [[a.keys, a.about]],
    }
    a.keys.triggered.connect(lambda: KeySheet(bar.window(), a).open())
    for title, groups in menus.items():
        if not groups:
            continue
        menu = bar.addMenu(title)
        for group in groups:
            menu.addSeparator()
            for each in group:
                menu.addAction(each.menuAction() if isinstance(each, QMenu) else each)


def _minimise(window: QWidget) -> QAction:
    """On macOS, an application's own menu provides this key."""
    action = QAction("Minimise", window, menuRole=QAction.MenuRole.NoRole)
    action.setShortcut(QKeySequence("Ctrl+M"))
    action.triggered.connect(window.showMinimized)
    return action


def _recent_menu(parent: QWidget, opener: Opener) -> QMenu:
    menu = QMenu("Open &recent", parent)

    def fill() -> None:
        menu.clear()
        for path in recent_files():
            text = f"{path.name}  —  {path.parent.name}".replace("&", "&&")
            action = menu.addAction(text, partial(opener.open_file, path))
            action.setMenuRole(QAction.MenuRole.NoRole)  # a file may be named settings.csv
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    menu.aboutToShow.connect(fill)
    return menu


def _appearance_menu(parent: QWidget, appearance: Appearance) -> QMenu:
    menu = QMenu("A&ppearance", parent)
    group = QActionGroup(menu)
    for choice in CHOICES:
        action = menu.addAction(f"&{choice.title()}", partial(appearance.choose, choice))
        action.setCheckable(True)
        action.setChecked(choice == appearance.choice)
        group.addAction(action)
    return menu
