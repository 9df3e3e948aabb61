"""The analyst's work, through the real widgets."""

import json

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog, QLineEdit

from gmmstudio.gui.workbench.shaded_table_view import ShadedTableView
from gmmstudio.options.fit_options import Noise, Settings, Stopping
from gmmstudio.resources import SAMPLE_DATA
from tests.gui.user import LEFT

PENGUINS = SAMPLE_DATA / "penguins.csv"
SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def settle(user):
    bench = user.window.workbench
    user.settle()
    user.wait(lambda: user.session.jobs.idle and bench.pages.currentWidget().current)
    user.qtbot.wait(1)  # for the layouts
    return user.result


def tab(user, title):
    bench = user.window.workbench
    index = [bench.tabs.tabText(i) for i in range(bench.tabs.count())].index(title)
    user.click(bench.tabs, bench.tabs.tabRect(index).center())
    settle(user)
    return bench.pages.currentWidget()


def open_with(user, k, covariance="full", path=PENGUINS):
    user.window.opener.open_file(path, settings=Settings(k=(k, k), covariance=covariance))
    return settle(user)


def click_cell(user, view, row, column):
    user.click(view.viewport(), view.cell_rect(row, column).center())
    return settle(user)


def rename(user, row, name):
    clusters = user.window.workbench.clusters
    cluster_list = clusters.cluster_list
    user.click(
        cluster_list.viewport(), cluster_list.visualItemRect(cluster_list.item(row)).center()
    )
    user.click(clusters.rename)
    user.type(next(each for each in cluster_list.findChildren(QLineEdit) if each.isVisible()), name)
    user.wait(lambda: user.session.styles[row].name == name)
    settle(user)


def click_row(user, table, row, modifiers=Qt.KeyboardModifier.NoModifier):
    spot = table.visualRect(table.rows.index(row, 1)).center()
    QTest.mouseClick(table.viewport(), LEFT, modifiers, spot)
    settle(user)


def test_the_analysts_journey(user, tmp_path):
    bench = user.window.workbench
    user.open(PENGUINS)
    assert settle(user).run.fit.start.k == 4
    assert bench.clusters.cluster_list.count() == 3
    assert bench.clusters.against.currentText().startswith("species · strong link")

    user.type(user.window.sidebar.model.k, 3)
    result, names = settle(user), ["Adelie", "Gentoo", "Chinstrap"]
    for row, name in enumerate(names):
        rename(user, row, name)
    assert user.result is result

    compare = tab(user, "Compare")
    assert compare.verdict.text().startswith("The mixture matches “species” better")
    user.click(compare.disputed)
    settle(user)
    rows, disputed = tab(user, "Rows"), int(user.session.selection.sum())
    assert compare.disputed.text() == f"Highlighting {disputed} disputed rows"
    assert all(pane.picture.scene.selected.sum() == disputed for pane in user.plot_area.panes[:2])
    assert rows.table.rows.rowCount() == disputed

    user.paths.append(tmp_path / "disputed.csv")
    user.click(rows.export)
    user.command("export_rows", tmp_path / "all.csv")
    everything, some = (
        pl.read_csv(tmp_path / f"{n}.csv", null_values="NA") for n in ("all", "disputed")
    )
    assert some.equals(everything.filter(pl.col("cluster") != pl.col("kmeans_cluster")))
    assert (everything["cluster_name"] == everything["species"]).mean() > 0.97
    user.command("export_report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "</i>Chinstrap</th>" in page
    assert "K = 4, VEE" in page

    user.command("save", tmp_path / "work.gmmstudio")
    user.example("Blobs")
    assert not bench.isVisible()
    user.open(tmp_path / "work.gmmstudio")
    assert [entry.head.text for entry in tab(user, "Clusters").cluster_list.entries] == names
    assert user.result.criteria.bic == pytest.approx(result.criteria.bic)

    pl.read_csv(PENGUINS).tail(5).write_csv(tmp_path / "new.csv")
    user.score(tmp_path / "new.csv", tmp_path / "scored.csv")
    assert pl.read_csv(tmp_path / "scored.csv")["cluster_name"].to_list() == ["Chinstrap"] * 5


def test_clusters_are_recoloured_crossed_and_swapped_for_a_rival(user, monkeypatch):
    open_with(user, 4, "VEE")
    clusters = user.window.workbench.clusters
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#123456"))
    user.click(clusters.cluster_list.viewport(), QPoint(14, 20))
    settle(user)
    assert clusters.profile.content.columns[0].colour == user.session.styles[0].colour == "#123456"

    user.choose(clusters.against, "sex")
    settle(user)
    click_cell(user, clusters.crosstab, 1, 3)
    assert clusters.crosstab.content.rows[1].text == "male"
    assert str(user.session.selection.sum()) == clusters.crosstab.content.text(1, 3)

    promised = clusters.rivals.content.text(1, 0)
    assert f"{click_cell(user, clusters.rivals, 1, 0).criteria.bic:,.1f}" == promised
    assert user.session.document.settings.solution == 2


def test_choose_k_offers_to_compare_fills_in_live_and_outlives_a_click(user, monkeypatch):
    given = open_with(user, 2, path=SAMPLE_DATA / "faithful.csv")
    choose, captions = tab(user, "Choose K"), []
    monkeypatch.setattr(choose.best, "setText", captions.append)
    user.click(choose.start)
    assert settle(user) is given
    assert captions[0].startswith("So far")
    assert captions[-1].startswith("★ Best: K = 3")

    def dots():
        return [dot for curve in choose.criterion.chart.curves for dot in curve.dots]

    count, best = len(dots()), choose.criterion.chart.best
    user.click(choose.criterion, QPointF(*choose.criterion.pixels_of([best])[0]).toPoint())
    loaded = settle(user)
    assert (loaded.run.fit.start.k, loaded.model.family) == (best.k, best.family)
    assert choose.criterion.chart.shown.value == pytest.approx(loaded.criteria.bic)
    assert len(dots()) == count > 100
    assert choose.elbows[1].chart.best.k == 2

    captions.clear()
    user.type(user.window.sidebar.model.k, 0)
    settle(user)
    assert any(caption.startswith("So far") for caption in captions)


def test_the_lasso_the_table_and_its_filter_share_one_selection(user):
    result = open_with(user, 3)
    rows, pane = tab(user, "Rows"), user.plot_area.panes[1]
    table, points = rows.table, pane.picture.scene.cloud.points
    low, high = np.quantile(points[:, result.scores.labels == 1], [0.1, 0.9], axis=1)
    user.command("lasso")
    user.drag(pane, [low, (high[0], low[1]), high, (low[0], high[1])])
    user.wait(lambda: user.session.selection is not None)
    settle(user)
    lassoed = np.flatnonzero(user.session.selection)
    assert rows.filter.currentText() == "Selected rows"
    assert np.array_equal(table.rows.order, lassoed)

    for row, modifiers in ((1, Qt.KeyboardModifier.NoModifier), (3, SHIFT), (2, CONTROL)):
        click_row(user, table, row, modifiers)
    assert np.array_equal(np.flatnonzero(pane.picture.scene.selected), lassoed[[1, 3]])
    assert table.rows.rowCount() == len(lassoed)

    user.choose(rows.filter, "Cluster 3")
    header = table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 20, 8))
    settle(user)
    assert np.array_equal(user.session.selection, result.scores.labels == 2)
    assert np.all(np.diff(result.scores.confidence[table.rows.order]) >= 0)
    least = result.scores.confidence[user.session.selection].min()
    assert table.rows.index(0, 2).data() == f"{least:.1%}"


def test_excluded_rows_reach_exports_commands_and_workspaces_and_come_back(user, tmp_path):
    open_with(user, 3)
    rows = tab(user, "Rows")
    click_row(user, rows.table, 1)
    click_row(user, rows.table, 4, SHIFT)
    user.click(rows.exclude)
    assert settle(user).dataset.rows.n == rows.table.rows.rowCount() == 338

    user.command("export_rows", tmp_path / "all.csv")
    clusters = pl.read_csv(tmp_path / "all.csv")["cluster"]
    assert (clusters.is_null().arg_true() + 1).to_list() == [2, 3, 4, 5, 6, 272]
    user.command("copy_command")
    assert "--exclude-rows 2-3,5-6" in QGuiApplication.clipboard().text()
    user.command("export_model", tmp_path / "model.json")
    assert "2-3,5-6" in json.dumps(json.loads((tmp_path / "model.json").read_text()))
    user.command("save", tmp_path / "work.gmmstudio")
    assert user.command("undo").dataset.rows.n == 342
    user.command("redo")

    user.open(tmp_path / "work.gmmstudio")
    assert settle(user).dataset.rows.n == 338
    user.click(rows.restore)
    assert settle(user).dataset.rows.n == 342


def test_hovering_shows_a_rows_values_and_probabilities_within_the_panes(user):
    open_with(user, 3)
    pane, card = user.plot_area.panes[1], user.plot_area.hover_card
    points = pane.picture.scene.cloud.points
    row = points[0].argmax()
    QTest.mouseMove(pane.viewport(), user.spot(pane, points[:, row]))
    user.wait(card.isVisible)
    assert f"Row {user.result.dataset.usable.table_rows(row) + 1}\n" in card.document.toPlainText()
    assert all(
        words in card.document.toPlainText() for words in ("body_mass_g", "Cluster 1", "100.0%")
    )
    assert user.plot_area.rect().contains(card.geometry())
    QTest.mouseMove(pane.viewport(), QPoint(2, 2))
    user.wait(card.isHidden)


def test_the_pairs_overview_jumps_to_a_pair(user):
    open_with(user, 3)
    popup, pair = user.window.pairs, ("bill_depth_mm", "body_mass_g")
    user.command("pairs")
    user.click(popup, popup.tiles[pair].center().toPoint())
    settle(user)
    assert user.plot_area.panes[0].picture.scene.cloud.titles == pair
    assert not popup.isVisible()


def test_every_tab_fits_and_follows_from_many_clusters_to_one_column_with_noise(user):
    user.example("Blobs")
    user.command("workbench")
    bench, session = user.window.workbench, user.session
    brief = Stopping(max_iterations=20)
    many = session.document.with_settings(k=(40, 40), covariance="spherical", stopping=brief)
    for document in (many, many.with_data(columns=("x",)).with_settings(k=(1, 1), noise=Noise.ON)):
        session.change(document)
        for title in ("Clusters", "Compare", "Choose K", "Rows"):
            page = tab(user, title)
            page.grab()
            shaded_tables = [
                view for view in page.findChildren(ShadedTableView) if view.isVisible()
            ]
            assert all(view.width() < bench.width() for view in shaded_tables)
            assert (user.window.width(), user.window.height()) == (1280, 720)
    assert [entry.head.text for entry in bench.clusters.cluster_list.entries] == [
        "Cluster 1",
        "Noise",
    ]


def test_the_workbench_and_half_steps_take_turns(user):
    user.example("Blobs")
    user.command("workbench")
    user.command("half_steps")
    assert (user.window.workbench.isVisible(), user.window.classroom.isVisible()) == (False, True)
    user.command("workbench")
    assert (user.window.workbench.isVisible(), user.window.classroom.isVisible()) == (True, False)
    user.command("workbench")
    assert user.window.classroom.explainer.heading.isVisible()
    assert user.window.width() == 1280
