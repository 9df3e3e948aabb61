"""The guide's four jobs, by pointing and clicking."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QAbstractItemView, QInputDialog

from gmmstudio import analyse, compare
from gmmstudio.gui.commands.sharing import ShareButton
from gmmstudio.options.fit_options import settings_from
from gmmstudio.resources import JOBS, SAMPLE_DATA
from tests.gui.test_workbench import rename, settle, tab


def open_job(user, name, **options):
    user.window.opener.open_file(JOBS[name], settings=settings_from(**options))
    return settle(user)


def tick(user, *names):
    for name in names:
        viewport = user.window.sidebar.columns.columns.viewport()
        user.click(viewport, user.column_box(name).topLeft() + QPoint(10, 10))
    return settle(user)


def select_cluster(user, row):
    listed = user.window.workbench.clusters.cluster_list
    user.click(listed.viewport(), listed.visualItemRect(listed.item(row)).center())
    settle(user)


def share(user, widget, text, *paths):
    user.paths += paths
    next(each for each in widget.actions() if each.text().startswith(text)).trigger()
    settle(user)


def reopen(user, path):
    user.command("save", path)
    user.example("Blobs")
    user.open(path)
    return settle(user)


def test_segmenting_customers(user, tmp_path):
    window, clusters = user.window, user.window.workbench.clusters
    open_job(user, "Customers", k=4, covariance="diag")
    rename(user, 3, "Big spenders")
    result = tick(user, "Channel", "Newsletter")
    assert result.dataset.levels["Channel"] == ("App", "Store", "Web")
    assert user.session.styles[3].name == "Big spenders"

    user.click(clusters.plot)
    settle(user)
    user.wait(lambda: window.profile.page.current)
    assert window.profile.isVisible()
    assert not user.plot_area.cards[1].isVisible()
    plot = window.profile.page.view.plot
    assert (plot.resamples, plot.standardised) == (999, True)
    user.click(window.profile.page.units)
    user.wait(lambda: not window.profile.page.view.plot.standardised)
    share(user, window.profile.page.view, "Save", tmp_path / "profile.svg")
    assert "Big spenders" in (tmp_path / "profile.svg").read_text()

    user.command("apply_model", SAMPLE_DATA / "customers-new.csv")
    settle(user)
    new = user.plot_area.frame.pictures[0].new_points
    assert new.points.shape == (2, 300)
    assert new.atypical.shape[1] == len(clusters.new_rows.atypical.content.rows)
    share(user, clusters.new_rows.shares, "Copy")
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert (lines[4][0], sum(int(line[3]) for line in lines[1:])) == ("Big spenders", 300)
    assert "<table" in QGuiApplication.clipboard().mimeData().html()
    user.command("export_report", tmp_path / "r.html")
    assert "<h2>New rows</h2>" in (tmp_path / "r.html").read_text()
    user.click(clusters.new_rows.put_away)
    settle(user)
    assert user.plot_area.frame.pictures[0].new_points is None
    assert reopen(user, tmp_path / "w.gmmstudio").model.probabilities == result.model.probabilities


def test_latent_profiles_of_a_survey(user, tmp_path):
    window, options = user.window, {"covariance": "EEI", "columns": ["vigour", "cynicism"]}
    open_job(user, "Survey", k=2, **options)
    user.click(tab(user, "Choose K").table)
    dialog = window.model_table
    user.wait(dialog.test.isEnabled)
    user.click(dialog.test)
    user.wait(lambda: dialog.comparison and dialog.comparison.samples)
    expected = compare(JOBS["Survey"], k="1-2", lrt=999, **options).models
    assert dialog.comparison.models[:2] == expected
    user.click(dialog.table.viewport(), dialog.table.cell_rect(2, 0).center())
    assert settle(user).model.components.k == 3
    assert "this fit" in dialog.table.content.rows[2].text
    user.paths.append(tmp_path / "models.csv")
    user.click(dialog.export)
    settle(user)
    assert pl.read_csv(tmp_path / "models.csv")["BIC"][2] == round(user.result.criteria.bic, 1)
    dialog.reject()

    sureness = tab(user, "Clusters").sureness
    user.click(sureness.bootstrap)
    settle(user)
    errors = analyse(JOBS["Survey"], k=3, **options).uncertainty().weights.errors
    assert sureness.estimates.content.text(0, 1) == f"{errors[0]:.1%}"
    user.session.change(user.session.document.with_settings(lrt=0))
    settle(user)
    user.command("copy_methods")
    assert "999 bootstrap resamples" in QGuiApplication.clipboard().text()


def test_a_long_bootstrap_can_be_cancelled(user):
    open_job(user, "Cytometry", k=6, covariance="full")
    user.type(user.window.sidebar.advanced.controls["bootstrap"], 100_000)
    cancel = user.window.messages.progress.cancel
    user.wait(lambda: user.window.resampling.running and cancel.isVisible())
    user.click(cancel)
    assert settle(user).run.settings.bootstrap == user.session.document.settings.bootstrap == 0


def test_gating_cytometry_events(user, tmp_path):
    bar = user.window.verdict
    outer = open_job(user, "Cytometry", k=4, covariance="diag", columns=["FSC-A", "SSC-A"])
    rename(user, 0, "Lymphocytes")
    select_cluster(user, 0)
    user.click(bar.drill)
    settle(user)
    inner = tick(user, "CD3", "CD4", "CD8", "FSC-A", "SSC-A")
    assert inner.dataset.rows.n == np.sum(outer.scores.labels == 0)
    assert (inner.model.mixture.k, bar.level.text()) == (3, "Lymphocytes ▾")
    rename(user, 0, "CD4 T")

    user.click(bar.back)
    assert settle(user).criteria.bic == outer.criteria.bic
    reopen(user, tmp_path / "w.gmmstudio")
    user.command("export_rows", tmp_path / "rows.csv")
    rows = pl.read_csv(tmp_path / "rows.csv")
    helpers = rows.filter(pl.col("path") == "Lymphocytes / CD4 T")
    assert helpers.height == np.sum(inner.scores.labels == 0)
    assert helpers["CD4"].median() > 2000
    assert {"Cluster 2", "Lymphocytes / Cluster 3"} < set(rows["path"])

    select_cluster(user, 0)
    user.click(bar.drill)
    assert settle(user).dataset.columns == inner.dataset.columns
    assert user.session.styles[0].name == "CD4 T"
    bar.level.menu().aboutToShow.emit()
    bar.level.menu().actions()[-1].trigger()
    settle(user)
    assert (user.session.document.levels, bar.level.isVisible()) == ((), False)


def test_a_biomarkers_cut_off(user, tmp_path):
    open_job(user, "Biomarker")
    user.column_menu("Confirmed", "Partly known")
    result = settle(user)
    assert [style.name for style in user.session.styles] == ["negative", "positive"]
    (mark,) = user.plot_area.frame.pictures[0].cuts
    low, high = result.uncertainty().cut_offs.intervals[0]
    assert np.exp([mark.low, mark.x, mark.high]) == pytest.approx(
        [low, result.cut_offs[0].value, high]
    )
    table = user.window.workbench.clusters.cut_offs.content
    assert table.text(1, 0) == f"{low:.1f} to {high:.1f}"

    user.command("kmeans")
    assert len(user.plot_area.frame.pictures) == 1
    assert user.plot_area.cards[0].width() == user.plot_area.width()
    share(user, user.plot_area.cards[0].trace, "Save", tmp_path / "curve.png")
    image = QImage(str(tmp_path / "curve.png"))
    assert len({image.pixel(x, image.height() // 2) for x in range(image.width())}) > 2
    assert reopen(user, tmp_path / "w.gmmstudio").model.names == result.model.names


def test_rows_labelled_with_the_lasso_hold_their_class(user, monkeypatch):
    user.open(SAMPLE_DATA / "faithful.csv")
    settle(user)
    user.command("lasso")
    for name, (x, y) in (("early", (4.0, 70)), ("late", (4.6, 88))):
        monkeypatch.setattr(QInputDialog, "getItem", lambda *_, name=name: (name, True))
        corners = [(x + dx, y + dy) for dx, dy in ((-0.3, -3), (0.3, -3), (0.3, 3), (-0.3, 3))]
        user.drag(user.plot_area.panes[0], corners)
        settle(user)
        chosen = user.session.selection
        user.click(user.window.verdict.label)
        names = settle(user).assignments()["cluster_name"].to_numpy()
        assert set(names[chosen]) == {name}
    assert user.result.model.mixture.k == 3
    assert user.command("undo").dataset.known_names == ("early",)


def test_every_table_and_chart_offers_to_be_copied(user):
    open_job(user, "Survey", k="2-3", covariance="EEI")
    for title in ("Clusters", "Compare", "Choose K", "Rows"):
        page = tab(user, title)
        owners = [button.parent() for button in page.findChildren(ShareButton)]
        owners += page.findChildren(QAbstractItemView)
        for owner in (each for each in owners if each.isVisible() and each.actions()):
            QGuiApplication.clipboard().clear()
            share(user, owner, "Copy")
            copied = QGuiApplication.clipboard().mimeData()
            assert copied.hasImage() or copied.text().count("\t") > 1
