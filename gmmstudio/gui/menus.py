"""The menu bar, and the menu of examples that the sidebar shares with it."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from gmmstudio.data.generators import KINDS, Recipe
from gmmstudio.data.samples import SAMPLES
from gmmstudio.gui.actions import Actions
from gmmstudio.gui.appearance import CHOICES, Appearance
from gmmstudio.gui.opener import Opener, recent_files


def examples_menu(parent: QWidget, opener: Opener) -> QMenu:
    menu = QMenu("&Examples", parent, toolTipsVisible=True)
    for name, kind in KINDS.items():
        action = menu.addAction(kind.title, partial(opener.open_example, Recipe(name)))
        action.setToolTip(kind.summary[0].upper() + kind.summary[1:])
    menu.addSeparator()
    for title, path in SAMPLES.items():
        menu.addAction(title, partial(opener.open_file, path)).setToolTip("Real measurements")
    return menu


def fill_menu_bar(
    bar: QMenuBar, a: Actions, examples: QMenu, opener: Opener, appearance: Appearance
) -> None:
    menus: dict[str, list[list[QAction | QMenu]]] = {
        "&File": [
            [a.open, _recent_menu(bar, opener)],
            [a.save, a.save_as],
            [a.export_rows, a.export_selection, a.export_model, a.apply_model],
            [a.export_report, a.export_figure, a.export_animation],
            [a.quit],
        ],
        "&Edit": [
            [a.undo, a.redo],
            [a.paste],
            [a.exclude, a.restore],
            [a.copy_figure, a.copy_command, a.copy_python],
        ],
        "&Data": [
            [examples, a.resample],
            [a.reread],
            [a.canvas, a.design],
            [a.spray, a.erase, a.carry],
        ],
        "F&it": [
            [a.find_best, a.new_start],
            [a.play, a.stop],
            [a.back, a.forward, a.first, a.last],
            [a.steer, a.components],
        ],
        "&View": [
            [a.home, a.zoom_in, a.zoom_out, a.lasso],
            [a.trails, a.contours, a.regions],
            [a.pairs, a.workbench],
            [_appearance_menu(bar, appearance)],
        ],
        "&Learn": [
            [a.lessons, a.end_lesson],
            [a.half_steps],
            [a.truth, a.four_panes, a.supervise],
            [a.present],
        ],
        "&Help": [[a.about]],
    }
    for title, groups in menus.items():
        menu = bar.addMenu(title)
        for group in groups:
            menu.addSeparator()
            menu.addActions(
                [each.menuAction() if isinstance(each, QMenu) else each for each in group]
            )


def _recent_menu(parent: QWidget, opener: Opener) -> QMenu:
    menu = QMenu("Open &recent", parent)

    def fill() -> None:
        menu.clear()
        for path in recent_files():
            text = f"{path.name}  —  {path.parent.name}".replace("&", "&&")
            menu.addAction(text, partial(opener.open_file, path))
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
