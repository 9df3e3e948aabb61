"""Whatever goes wrong around the window, the work on screen stays and can be saved."""

import os
import shutil
import threading
from pathlib import Path
from random import Random

import polars as pl
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from gmmstudio.errors import InputError
from gmmstudio.files.saved.workspaces import read_workspace
from gmmstudio.gui.dialogs.preview import PreviewDialog
from tests.gui.test_files import FAITHFUL, rename
from tests.mishaps import full_disk, leave_no_memory, linux_only
from tests.mutations import damaged_workspace

VERSION_1 = Path(__file__).parents[1] / "files/released/faithful-1.gmmstudio"


@pytest.fixture
def working(user, tmp_path):
    """Someone with a workspace open, and a name in it that is not yet saved."""
    user.open(shutil.copy(VERSION_1, tmp_path / "work.gmmstudio"))
    rename(user, 1, "Unsaved")
    return user


def saves(user):
    user.command("save")
    return (
        read_workspace(user.window.workspace_controller.path).document.tagged
        == user.session.document.tagged
    )


@linux_only
def test_a_full_disk_keeps_the_window_open_and_the_old_workspace_whole(working, tmp_path):
    working.answers = [QMessageBox.StandardButton.Save]
    with full_disk():
        working.window.close()
        working.settle()
    assert working.message.startswith("Cannot write")
    assert working.window.isVisible()
    assert (tmp_path / "work.gmmstudio").read_bytes() == VERSION_1.read_bytes()
    assert not list(tmp_path.glob(".*"))
    working.paths = [tmp_path / "elsewhere"]
    assert saves(working)
    assert working.window.workspace_controller.path.stem == "elsewhere"


@pytest.mark.parametrize("fails", [True, False])
def test_closing_waits_for_a_write_and_stops_if_it_fails(user, tmp_path, fails):
    user.open(VERSION_1)
    closed, order = threading.Event(), []

    def slow():
        closed.wait()
        order.append("first")
        if fails:
            raise InputError("Cannot write.")

    user.window.exporter.write(tmp_path / "a", slow)
    user.window.exporter.write(tmp_path / "a", lambda: order.append("second"))
    went_at_once = user.window.close()
    closed.set()
    user.wait(lambda: user.session.jobs.idle)
    user.qtbot.wait(20)
    assert (went_at_once, order) == (False, ["first", "second"])
    assert user.window.isVisible() == fails


def test_a_shortage_of_memory_loses_nothing(working, tmp_path, monkeypatch):
    before = working.result
    with monkeypatch.context() as patch:
        leave_no_memory(patch)
        working.answers = [QMessageBox.StandardButton.Discard]
        for command, path in (("open", FAITHFUL), ("export_rows", tmp_path / "rows.csv")):
            assert working.command(command, path) is before
            assert "not enough memory" in working.message
        working.command("save")
    assert not working.window.workspace_controller.unsaved


def test_an_unexpected_error_has_details_to_copy(working, monkeypatch):
    monkeypatch.setattr("gmmstudio.gui.workers.fit_worker.plan", lambda *_: 1 / 0)
    working.window.commands.new_start.trigger()
    working.qtbot.waitUntil(lambda: working.session.jobs.idle)
    working.faults.clear()
    working.click(working.window.messages.remedy)
    assert "ZeroDivisionError" in QGuiApplication.clipboard().text()
    assert saves(working)


@linux_only
def test_work_on_a_file_whose_name_is_not_text_can_be_saved(user, tmp_path):
    source = shutil.copy(FAITHFUL, tmp_path / os.fsdecode(b"caf\xe9.csv"))
    user.open(source)
    user.command("save", tmp_path / "work")
    assert read_workspace(tmp_path / "work.gmmstudio").document.table.name == "caf?.csv"


def test_a_model_applies_to_an_ambiguous_file_through_the_preview(user, tmp_path):
    user.open(VERSION_1)
    rows = "".join(f"{2 + i % 3},{100 + 13 * i}\t{55 + i},{700 - 9 * i}\n" for i in range(30))
    (tmp_path / "odd.tsv").write_text("eruptions\twaiting\n" + rows)
    user.command("apply_model", tmp_path / "odd.tsv")
    preview = user.window.findChild(PreviewDialog)
    user.choose(preview.choosers["decimal"], "Comma")
    user.settle()
    user.click(preview.open_button)
    user.score(None, tmp_path / "scored.parquet")
    assert pl.read_parquet(tmp_path / "scored.parquet")["cluster"].unique().len() == 2


def test_a_damaged_workspace_is_refused_or_fit_for_use(user, tmp_path):
    user.answers = [QMessageBox.StandardButton.Discard] * 99
    user.open(VERSION_1)
    path, opened = tmp_path / "damaged.gmmstudio", []
    for seed in range(20):
        path.write_bytes(damaged_workspace(VERSION_1, Random(seed)))
        before = user.result
        opened.append(user.open(path) is not before)
        if opened[-1]:
            user.command("export_rows", tmp_path / "rows.csv")
            assert pl.read_csv(tmp_path / "rows.csv")["p_1"].null_count() == 0
        else:
            assert ";" in user.message
    assert 0 < sum(opened) < len(opened)
