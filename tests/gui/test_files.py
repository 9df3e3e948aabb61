"""Data in, results out, and what happens when either goes wrong."""

import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QMessageBox

from gmmstudio.cli.main import main
from gmmstudio.drawing.scene.cluster_styles import retagged
from gmmstudio.files.saved.workspaces import read_workspace, write_workspace
from gmmstudio.gui.dialogs.figure import FigureDialog
from gmmstudio.gui.dialogs.preview import PreviewDialog
from gmmstudio.gui.workers.jobs import Job
from gmmstudio.resources import SAMPLES
from tests.shells import commands_in

Button = QMessageBox.StandardButton
PENGUINS, FAITHFUL = SAMPLES["Palmer penguins"], SAMPLES["Old Faithful"]


def rename(user, number, name):
    document = user.session.document
    user.session.change(retagged(document, user.result, number, name=name))


def test_old_faithful_by_pointing_and_clicking(user, tmp_path):
    user.open(FAITHFUL)
    user.type(user.window.sidebar.model.k, 2)
    user.choose(user.window.sidebar.model.shape, "full")
    user.settle()
    assert user.plot_area.cards[0].value.text() == "−1,130.264"

    user.click(user.window.transport.buttons["first"])  # the export is still of the finished fit
    user.command("export_rows", tmp_path / "window")
    main(
        ["fit", str(FAITHFUL), "-k", "2", "--covariance", "full", "-o", str(tmp_path / "line.csv")]
    )
    assert (tmp_path / "window.csv").read_bytes() == (tmp_path / "line.csv").read_bytes()


def test_a_dropped_file_opens_and_joins_the_recent_ones(user):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(FAITHFUL))])
    gesture = (
        Qt.DropAction.CopyAction,
        dropped,
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
    )
    user.window.dropEvent(QDropEvent(QPointF(), *gesture))
    assert user.settle().dataset.rows.n == 272
    user.example("Blobs")
    recent = next(menu for menu in user.window.findChildren(QMenu) if "recent" in menu.title())
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    assert user.settle().dataset.table.name == "faithful.csv"


def test_pasted_cells(user):
    QGuiApplication.clipboard().setText(FAITHFUL.read_text().replace(",", "\t"))
    assert user.command("paste").model.columns == ("eruptions", "waiting")
    assert user.window.workspace_controller.unsaved


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (bytes(range(256)) * 20, "text"),
        (b"name,town\nAda,Bern\nBo,Cork\n", "no numeric column"),
    ],
    ids=["missing", "empty", "binary", "words"],
)
def test_a_bad_file_gets_a_sentence_and_the_fit_stays(user, tmp_path, contents, cause):
    before = user.example("Blobs")
    if contents is not None:
        (tmp_path / "bad.csv").write_bytes(contents)
    assert user.open(tmp_path / "bad.csv") is before
    assert cause in user.message
    assert user.window.sidebar.name.text() == "Blobs"


def test_too_many_clusters_and_an_unwritable_target_lose_nothing(user, tmp_path):
    (tmp_path / "few.csv").write_text("a,b\n" + "1.5,2.5\n3.5,1.5\n7.5,9.5\n8.5,2.5\n" * 9)
    before = user.open(tmp_path / "few.csv")
    user.type(user.window.sidebar.model.k, 6)
    assert user.settle() is before
    assert "only 4 distinct rows" in user.message
    assert user.window.sidebar.model.k.text() == "Auto: 3"
    assert user.command("export_rows", tmp_path / "absent" / "out.csv") is before
    assert user.message.startswith("Cannot write")


def test_a_notice_can_be_undone_by_its_button(user, tmp_path):
    values = np.random.default_rng(0).normal(size=(200, 2)).round(3)
    values[:12, 1] = -999
    pl.DataFrame(values, ["a", "b"]).write_csv(tmp_path / "coded.csv")
    assert user.open(tmp_path / "coded.csv").model.mixture.means.min() > -1
    assert "-999" in user.message
    user.click(user.window.messages.remedy)
    assert user.settle().dataset.transform.shifts[1] < -50


def test_roles_can_be_changed(user):
    user.open(PENGUINS)
    user.column_menu("island", "True classes")
    user.column_menu("body_mass_g", "Weight: counts")
    dataset = user.settle().dataset
    assert dataset.class_names == ("Biscoe", "Dream", "Torgersen")
    assert dataset.columns == ("bill_length_mm", "bill_depth_mm", "flipper_length_mm")
    assert dataset.rows.total_weight == 1_437_000


def test_an_ambiguous_file_opens_the_preview_by_itself(user, tmp_path):
    rows = "".join(f"{1 + i % 7},{100 + 13 * i}\t{i % 5 + 2},{700 - 9 * i}\n" for i in range(40))
    (tmp_path / "odd.tsv").write_text("a\tb\n" + rows)
    assert user.open(tmp_path / "odd.tsv") is None
    preview = user.window.findChild(PreviewDialog)
    user.choose(preview.choosers["decimal"], "Point")
    user.settle()
    assert preview.cells.item(0, 0).text() == "1100"
    user.choose(preview.choosers["decimal"], "Comma")
    user.settle()
    assert preview.cells.item(0, 0).text() == "1.1"
    user.click(preview.open_button)
    assert user.settle().dataset.table.column("a").numbers[0] == 1.1


def test_writing_over_the_input_needs_confirmation(user, tmp_path):
    path = shutil.copy(FAITHFUL, tmp_path / "data.csv")
    user.open(path)
    user.answers = [Button.Cancel, Button.Yes]
    user.command("export_rows", path)
    assert path.read_bytes() == FAITHFUL.read_bytes()
    user.command("export_rows", path)
    assert "cluster" in pl.read_csv(path).columns


def test_a_workspace_restores_everything_with_the_source_gone(user, tmp_path):
    source = shutil.copy(PENGUINS, tmp_path / "birds.csv")
    user.open(source)
    user.type(user.window.sidebar.model.k, 3)
    user.settle()
    rename(user, 2, "<b>Gentoo")
    user.choose(user.window.view_bar.across, "bill_depth")
    user.settle()
    for name in ("first", "forward", "forward", "zoom_in"):
        user.command(name)
    user.command("export_rows", tmp_path / "before.csv")
    before = user.plot_area.frame
    assert user.window.workspace_controller.unsaved
    user.command("save", tmp_path / "work")
    assert not user.window.workspace_controller.unsaved

    source.unlink()
    user.example("Blobs")
    user.open(tmp_path / "work.gmmstudio")
    assert user.player.iteration == 2
    assert user.plot_area.frame.viewport.bounds == pytest.approx(before.viewport.bounds)
    assert user.plot_area.frame.images == before.images
    assert len(user.session.fit.timeline) == len(before.request.scene.timeline)
    user.command("export_rows", tmp_path / "after.csv")
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()
    assert "<b>Gentoo" in pl.read_csv(tmp_path / "after.csv")["cluster_name"]


def test_unsaved_work_is_guarded_on_open_and_on_close(user, tmp_path):
    user.open(FAITHFUL)
    rename(user, 1, "Long")
    user.answers = [Button.Cancel, Button.Cancel]
    assert user.example("Blobs").dataset.table.name == "faithful.csv"
    assert not user.window.close()
    user.answers, user.paths = [Button.Save], [tmp_path / "kept"]
    user.window.close()
    user.wait(user.window.isHidden)
    assert (tmp_path / "kept.gmmstudio").exists()


def test_a_name_follows_its_cluster_when_k_changes(user):
    user.open(PENGUINS)
    user.type(user.window.sidebar.model.k, 3)
    heaviest = user.settle().model.mixture.means[:, 3].argmax()
    rename(user, heaviest + 1, "Gentoo")
    colour = user.session.styles[heaviest].colour
    user.type(user.window.sidebar.model.k, 2)
    heaviest = user.settle().model.mixture.means[:, 3].argmax()
    look = user.session.styles[heaviest]
    assert (look.name, look.colour) == ("Gentoo", colour)


def test_a_model_applies_to_another_file_with_its_columns_in_any_order(user, tmp_path):
    labels = user.open(FAITHFUL).scores.labels
    pl.read_csv(FAITHFUL).select("waiting", "eruptions").write_csv(tmp_path / "other.csv")
    user.score(tmp_path / "other.csv", tmp_path / "scored.csv")
    np.testing.assert_array_equal(pl.read_csv(tmp_path / "scored.csv")["cluster"], labels + 1)
    user.command("export_model", tmp_path / "model")
    main(
        [
            "predict",
            *(str(tmp_path / name) for name in ("model.json", "other.csv")),
            "-o",
            str(tmp_path / "line.csv"),
        ]
    )
    assert (tmp_path / "line.csv").read_bytes() == (tmp_path / "scored.csv").read_bytes()


@pytest.mark.parametrize("title", ["Palmer penguins", "Overlapping"])
def test_the_copied_command_and_python_give_the_fit_again(
    user, title, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    user.example(title)
    user.click(user.window.sidebar.fold)
    user.choose(user.window.sidebar.advanced.controls["stop"], "Means")
    user.settle()
    user.click(user.window.sidebar.model.new_start)
    criteria = user.settle().criteria

    user.command("copy_python")
    exec(QGuiApplication.clipboard().text(), scope := {})
    assert scope["result"].criteria == criteria
    user.command("copy_command")
    for words in commands_in(QGuiApplication.clipboard().text()):
        assert main(words) == 0
    assert f"Log-likelihood {criteria.log_likelihood:.3f}" in capsys.readouterr().out


def test_a_figure_is_saved_or_copied(user, tmp_path):
    user.example("Blobs")

    def fill_in():
        dialog = user.window.findChild(FigureDialog)
        user.choose(dialog.panes, "K-means")
        dialog.scale.setValue(3)
        user.wait(dialog.save.isEnabled)
        user.click(dialog.save)

    QTimer.singleShot(0, fill_in)
    user.command("export_figure", tmp_path / "figure.png")
    user.command("copy_figure")
    saved, copied = QImage(str(tmp_path / "figure.png")), QGuiApplication.clipboard().image()
    assert saved.height() / 3 == copied.height() / 2
    assert saved.width() / 3 < 0.6 * copied.width() / 2


def test_a_name_follows_its_rows_or_is_set_aside(user):
    def names_and_species():
        species = user.result.dataset.classes
        labels, known = user.result.scores.labels, user.result.dataset.class_names
        return {
            look.name: known[np.bincount(species[labels == look.number - 1]).argmax()]
            for look in user.session.styles
            if look.tag.name
        }

    def refit(k):
        user.type(user.window.sidebar.model.k, k)
        user.settle()
        return names_and_species()

    user.open(PENGUINS)
    refit(3)
    for number, name in enumerate(("Adelie", "Gentoo", "Chinstrap"), 1):
        rename(user, number, name)
    named = names_and_species()
    assert named == {name: name for name in ("Adelie", "Gentoo", "Chinstrap")}
    assert refit(2) == {"Gentoo": "Gentoo"}
    assert "“Adelie”" in user.message
    assert "“Chinstrap”" in user.message
    for k in (4, 5, 6):
        assert refit(k).items() < named.items()
    assert refit(3) == named
    user.column_menu("body_mass_g", "Ignored")
    assert names_and_species() == named


@pytest.mark.parametrize("answer", [Button.Yes, Button.No, Button.Cancel])
def test_a_save_asks_before_it_overwrites_another_windows(user, tmp_path, answer):
    user.open(FAITHFUL)
    user.command("save", path := tmp_path / "work.gmmstudio")
    user.command("save")
    assert not user.questions
    write_workspace(path, replace(read_workspace(path), camera=None))  # the other window
    theirs = path.read_bytes()
    user.answers = [answer]
    user.command("save", tmp_path / "copy.gmmstudio")
    assert "has been changed" in user.questions[0]
    assert (path.read_bytes() == theirs) == (answer != Button.Yes)
    assert (tmp_path / "copy.gmmstudio").exists() == (answer == Button.No)


def test_every_thread_has_room_for_the_kernels_of_wide_tables(user):
    threads = Job(""), user.plot_area._renderer
    assert min(thread.stackSize() for thread in threads) >= 8 * 2**20
