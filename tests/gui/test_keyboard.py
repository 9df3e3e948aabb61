"""The window without a pointer."""

import re

import numpy as np
import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu

from gmmstudio.files.saved.lessons import lessons
from gmmstudio.gui.classroom.designer import Designer
from gmmstudio.gui.classroom.gallery import Gallery
from gmmstudio.gui.dialogs.preview import PreviewDialog
from gmmstudio.gui.tools.crosshair import Crosshair
from gmmstudio.options.fit_options import Seeding, Settings
from gmmstudio.resources import SAMPLE_DATA
from tests.gui.test_workbench import settle


@pytest.fixture
def user(user):
    activate(user, user.window)
    return user


def activate(user, window):
    window.activateWindow()
    user.wait(window.isActiveWindow)
    return window


def press(*chords):
    """Through the window, so that shortcuts compete for the key as they do in use."""
    for chord in chords:
        keys = QKeySequence(chord)[0]
        window = QApplication.activeWindow().windowHandle()
        QTest.keyClick(window, keys.key(), keys.keyboardModifiers())


def tour():
    """Press Tab until the focus comes round."""
    stops = []
    press("Tab")
    while QApplication.focusWidget() not in stops:
        stops.append(QApplication.focusWidget())
        press("Tab")
    return stops


def tab_to(control):
    for _ in range(80):
        if control.hasFocus():
            return
        press("Tab")
    pytest.fail(f"Tab does not reach {control}")


def open_sample(user, name, **settings):
    user.window.opener.open_file(SAMPLE_DATA / name, settings=Settings(**settings))
    return settle(user)


def test_an_analysis_by_keyboard_alone(user, tmp_path):
    bench, session = user.window.workbench, user.session
    assert open_sample(user, "penguins.csv", k=(3, 4), covariance="tied").run.fit.start.k == 4

    press("Ctrl+3")
    settle(user)
    press("Tab", "Left", "Return")
    assert settle(user).run.fit.start.k == 3
    assert bench.choose_k.criterion.hasFocus()

    press("Ctrl+1")
    settle(user)
    tab_to(bench.clusters.cluster_list)
    press("Down", "F2", *"GENTOO", "Return")
    user.wait(lambda: session.styles[1].name.lower() == "gentoo")
    settle(user)
    press("Return")
    settle(user)
    assert np.array_equal(session.selection, user.result.scores.labels == 1)

    tab_to(bench.clusters.crosstab)
    press("End", "Right", "Return")
    settle(user)
    assert session.selection.sum() == int(bench.clusters.crosstab.content.text(2, 1)) > 100

    press("Ctrl+Shift+A", "Ctrl+4")
    settle(user)
    tab_to(bench.rows.table)
    press("Right", "Right", "Return")
    settle(user)
    press("Space", "Shift+Down")
    listed = bench.rows.table.rows
    assert float(listed.text(listed.order[0], 2).rstrip("%")) < 80
    assert set(session.selection.nonzero()[0]) == set(listed.order[:2])

    press("Ctrl+Del")
    assert settle(user).dataset.rows.n == 340
    assert bench.rows.table.hasFocus()  # though it was away while the fit ran
    user.paths.append(tmp_path / "rows.csv")
    press("Ctrl+E")
    settle(user)
    assert "gentoo" in (tmp_path / "rows.csv").read_text().lower()

    press("Esc", "Home")
    assert user.player.iteration == 0


def test_tab_goes_round_named_controls_in_reading_order(user):
    window = user.window
    open_sample(user, "iris.csv", k=(3, 3), covariance="full", start=Seeding.KMEANS)
    window.sidebar.fold.click()
    stops = tour()
    for stop in stops:
        assert stop.accessibleName() or (isinstance(stop, QAbstractButton) and stop.text())
    for strip in (window.view_bar, window.plot_area, window.transport):
        lefts = [s.mapTo(window, s.rect().topLeft()).x() for s in stops if strip.isAncestorOf(s)]
        assert len(lefts) > 1
        assert lefts == sorted(lefts)

    press("Ctrl+I")
    dialog = activate(user, window.findChild(PreviewDialog))
    user.wait(dialog.open_button.isEnabled)
    assert {dialog.cells, dialog.open_button} <= set(tour())
    with user.qtbot.waitSignal(dialog.rejected):
        press("Esc")


def test_no_two_commands_share_a_key(user):
    for menu in (user.window.menuBar(), *user.window.findChildren(QMenu)):
        letters = re.findall(r"&(\w)", " ".join(each.text().lower() for each in menu.actions()))
        assert len(letters) == len(set(letters)), letters
    keys = [key.toString() for action in user.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_the_crosshair_steers_sprays_and_pans(user):
    user.example("Blobs")
    pane = user.plot_area.panes[0]
    crosshair = pane.findChild(Crosshair)
    tab_to(crosshair)
    assert "crosshair" in user.window.messages.hint.text()
    before = user.result
    press("Space", "Return", "Shift+Up", "Esc")
    assert user.settle() is before
    assert user.plot_area.scene.draft is None

    press("Space", "Return", "Shift+Up")
    dropped = pane.frame_viewport.to_plot(crosshair.pixel)
    press("Return")
    user.settle()
    starts = np.array([marker.trail[0] for marker in pane.picture.markers])
    assert np.abs(starts - dropped).sum(axis=1).min() < 1e-3

    press("B", "Return", "Right", "Return")
    assert user.settle().dataset.rows.n > before.dataset.rows.n
    left = pane.frame_viewport.bounds.left
    press(*["Shift+Right"] * 14)
    assert pane.frame_viewport.bounds.left > left


def test_a_mixture_is_designed_by_keyboard(user):
    user.command("design")
    designer = activate(user, user.window.findChild(Designer))
    board, means = designer.board, designer.board.mixture.means
    tab_to(board.crosshair)
    press("Space", "Return", "Shift+Up", "Esc")
    assert np.array_equal(board.mixture.means, means)
    press("Space", "Return", "Shift+Up", "Return")
    assert board.mixture.means[1, 1] > means[1, 1]
    press("Del")
    assert board.mixture.k == 2
    press("Ctrl+Z")
    assert board.mixture.k == 3
    press("Esc")
    assert designer.isHidden()


def test_page_keys_go_through_scenes_and_lessons(user, monkeypatch):
    monkeypatch.setattr(Gallery, "_draw", lambda *_: None)  # each thumbnail is a whole fit
    press("Ctrl+L")
    gallery = activate(user, user.window.findChild(Gallery))
    press("Down")
    first, below = gallery.tiles[0], QApplication.focusWidget()
    assert (below.x(), below.y() > first.y()) == (first.x(), True)
    press("Up", *["Right"] * 5, "Left")
    assert gallery.summary.text() == lessons()["where-k-means-fails"].text
    press("Return")
    activate(user, user.window)
    user.settle()
    card, seen = user.window.classroom.lesson, []
    for key in ("PgDown", "PgUp", "PgUp"):
        press(key)
        user.settle()
        seen.append(user.session.document.recipe.kind)
    assert seen == ["unequal-sizes", "stretched", "eggs"]
    assert card.title.text() == "Five baskets of eggs"


def test_a_few_of_many_columns_are_chosen_afresh(user):
    before = open_sample(user, "wine.csv", k=(3, 3), covariance="diag", start=Seeding.KMEANS)
    panel = user.window.sidebar.columns
    tab_to(panel.none)
    press("Return")
    assert settle(user) is before
    tab_to(panel.columns)
    press("Down", "Space")
    assert settle(user).dataset.columns == (panel.columns.currentItem().text(),)
    tab_to(panel.all)
    press("Return")
    assert settle(user).dataset.columns == before.dataset.columns
