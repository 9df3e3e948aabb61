"""Joining and splitting clusters, the verdict and transformed axes, through the real widgets."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from gmmstudio.cli.main import main
from gmmstudio.drawing.render.axes import Axis
from gmmstudio.engine.model.functions import Function
from tests.clouds import triangle
from tests.gui.test_workbench import CONTROL, PENGUINS, rename, settle
from tests.gui.user import LEFT, PLAIN
from tests.shells import commands_in


def pick(user, row, modifiers=PLAIN):
    clusters = user.window.workbench.clusters.cluster_list
    spot = clusters.visualItemRect(clusters.item(row)).center()
    QTest.mouseClick(clusters.viewport(), LEFT, modifiers, spot)
    settle(user)


def looks(user):
    return {style.name: style.colour for style in user.session.styles}


def shown(user, pane=0):
    return user.plot_area.panes[pane].picture


@pytest.fixture
def skewed(tmp_path):
    rows = np.exp(triangle()[0] / 2)
    pl.DataFrame({"spend": rows[:, 0], "visits": rows[:, 1]}).write_csv(tmp_path / "skewed.csv")
    return tmp_path / "skewed.csv"


def test_the_timeline_ends_with_the_components_joining(user):
    user.open(PENGUINS)
    assert shown(user).caption.startswith("4 joined into 3")
    assert (len(shown(user).markers), len(shown(user, 1).markers)) == (4, 3)
    assert {stroke.colour for stroke in shown(user).strokes} == set(looks(user).values())
    user.command("back")
    assert len({stroke.colour for stroke in shown(user).strokes}) == 4


def test_the_clusters_control_moves_along_the_tree_with_no_refit(user):
    first, model = user.open(PENGUINS), user.window.sidebar.model
    colours = set(looks(user).values())
    assert (model.clusters.text(), model.k.text()) == ("Auto: 3", "Auto: 4")
    QTest.keyClick(model.clusters, Qt.Key.Key_Down)
    fewer = settle(user)
    assert (fewer.run.fit, fewer.end.em) == (first.run.fit, first.end.em)
    assert len(shown(user, 1).markers) == len(looks(user)) == 2
    assert set(looks(user).values()) < colours
    assert user.player.position == user.player.last

    assert user.window.verdict.headline.text().startswith("2 clusters")
    user.click(user.window.verdict.remedy)
    assert settle(user).end.em is first.end.em
    assert user.window.verdict.headline.text().startswith("3 groups")
    user.click(user.window.verdict.remedy)
    assert settle(user).model.mixture.k == 4
    assert set(looks(user).values()) > colours

    user.type(model.clusters, 6)
    assert settle(user).model.mixture.k == model.k.value() == 6


def test_joins_by_hand_keep_names_and_can_be_undone_saved_and_repeated(user, tmp_path, capsys):
    user.open(PENGUINS)
    settle(user)
    clusters = user.window.workbench.clusters
    for row, name in enumerate(("Adelie", "Gentoo", "Chinstrap")):
        rename(user, row, name)
    before = looks(user)
    pick(user, 1)
    pick(user, 2, CONTROL)
    user.click(clusters.join)
    joined = settle(user)
    assert looks(user) == {name: before[name] for name in ("Gentoo", "Adelie")}

    user.command("copy_command")
    user.command("export_rows", tmp_path / "window.csv")
    (words,) = commands_in(QGuiApplication.clipboard().text())
    assert main([*words, "-o", str(tmp_path / "command.csv")]) == 0
    ours, theirs = (pl.read_csv(tmp_path / f"{n}.csv")["cluster"] for n in ("window", "command"))
    assert ours.equals(theirs)

    user.command("undo")
    assert looks(user) == before
    user.command("redo")
    user.command("save", tmp_path / "work.gmmstudio")
    user.example("Blobs")
    assert np.array_equal(
        user.open(tmp_path / "work.gmmstudio").scores.labels, joined.scores.labels
    )
    settle(user)
    pick(user, 0)
    user.click(clusters.split)
    settle(user)
    assert looks(user) == before

    pick(user, 0)
    user.click(clusters.join)
    menu = clusters.join_menu
    user.click(menu, menu.actionGeometry(menu.actions()[1]).center())
    settle(user)
    assert list(looks(user)) == ["Adelie", "Gentoo"]


def test_a_k_means_centre_can_be_dragged_where_components_are_joined(user):
    user.open(PENGUINS)
    centre = shown(user, 1).markers[0].trail[-1]
    user.drag(user.plot_area.panes[1], [centre, centre + 0.5, centre + 1])
    assert user.settle().model.components.k == 3


def test_a_transform_is_shown_kept_by_a_new_start_and_saved(user, skewed, tmp_path):
    user.open(skewed)
    assert shown(user).scene.cloud.titles == ("spend (log scale)", "visits (log scale)")
    result = user.command("new_start")
    assert result.model.transforms == {"spend": "log", "visits": "log"}
    user.command("save", tmp_path / "work.gmmstudio")
    user.example("Blobs")
    assert user.open(tmp_path / "work.gmmstudio").criteria == result.criteria

    panel = user.window.sidebar.columns
    QTest.mouseClick(panel.columns.viewport(), LEFT, PLAIN, user.column_box("spend").center())
    choices = panel.menu.actions()[-1].menu().actions()
    panel.menu.close()
    next(each for each in choices if each.text().startswith("Square root")).trigger()
    assert user.settle().model.transforms == {"spend": "sqrt", "visits": "log"}


def test_points_sprayed_on_a_log_axis_are_in_the_files_units(user, skewed):
    user.open(skewed)
    user.command("spray")
    spot = np.log([30.0, 20.0])
    user.drag(user.plot_area.panes[0], [spot, spot + 0.02, spot + 0.04])
    user.wait(lambda: user.session.document.table.n_rows > 600)
    added = user.settle().dataset.table.column("spend").numbers[600:]
    assert np.median(added) == pytest.approx(30, rel=0.3)


def test_a_log_axis_has_round_ticks_in_the_files_units():
    axis = Axis(np.log(0.5), np.log(2000), 300, False, function=Function("log"))
    places = {text: place for place, text in axis.labels.items()}
    assert set(places) == {"1", "10", "100", "1,000"}
    assert places["10"] == pytest.approx(300 * np.log(20) / np.log(4000))
