"""Everyday files in the window, and the panel that shows and changes how they were read."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from gmmstudio.analysis.summaries.text import as_json
from gmmstudio.options.fit_options import Noise
from gmmstudio.options.table_options import Role
from tests.everyday import DATA, assert_right, every_case


@pytest.fixture
def panel(user):
    return user.window.sidebar.columns


def answer_with(monkeypatch, text):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))


def gaps(result):
    return np.isnan(result.dataset.rows.values).sum(axis=0).tolist()


@every_case
def test_everyday_file(user, case, monkeypatch):
    table = user.open(DATA / "everyday" / case["file"]).dataset.table
    answer_with(monkeypatch, "9")
    for column in table.columns if "args" in case else ():
        user.column_menu(column.name, "Missing codes")
    user.session.change(
        user.session.document.with_settings(k=(1, 1), covariance="diag", noise=Noise.OFF)
    )
    assert_right(case, as_json(user.settle()))


def test_each_column_shows_its_role_and_why(user, panel):
    user.open(DATA / "everyday/category-codes.csv")
    length, channel = panel.columns.summary(0), panel.columns.summary(3)
    assert (length.role, channel.role, channel.reason) == (
        Role.MEASUREMENT,
        Role.CATEGORY,
        "only 2 codes",
    )
    assert (len(length.histogram), len(channel.histogram)) == (14, 2)
    user.click(panel.columns.viewport(), user.column_box("Channel").topLeft() + QPoint(10, 10))
    assert user.settle().dataset.levels == {"Channel": ("1", "2")}
    assert user.command("undo").dataset.fitted == ("length", "mass", "third")
    assert panel.columns.item(3).checkState() == Qt.CheckState.Unchecked


def test_one_click_keeps_a_code_as_a_number_in_that_column_only(user, panel):
    before = gaps(user.open(DATA / "everyday/survey-codes.csv"))
    assert panel.columns.summary(0).codes == {-9: True, -8: True}
    user.click(panel.columns.viewport(), panel.columns.code_boxes(0)[-8].center())
    assert gaps(user.settle()) == [before[0] - 5, *before[1:]]
    user.click(panel.columns.viewport(), panel.columns.code_boxes(0)[-8].center())
    assert gaps(user.settle()) == before


def test_a_doubtful_code_is_offered_in_the_panel_and_in_the_bar(user, panel):
    user.open(DATA / "everyday/price-like-a-code.csv")
    assert panel.columns.summary(2).codes == {99.99: False}
    while "99.99" not in user.message:
        user.click(user.window.messages.next)
    user.click(user.window.messages.remedy)
    assert gaps(user.settle()) == [0, 0, 10]
    assert panel.columns.summary(2).codes == {99.99: True}


def test_a_histogram_gets_its_counts_with_one_click(user):
    user.open(DATA / "reported/histogram.csv")
    while "histogram" not in user.message:
        user.click(user.window.messages.next)
    user.click(user.window.messages.remedy)
    assert user.settle().model.mixture.means.ravel() == pytest.approx([40, 70], abs=0.3)


def test_the_keyboard_opens_a_columns_menu(user, panel, monkeypatch):
    user.open(DATA / "everyday/log-null.csv")
    panel.columns.setFocus(Qt.FocusReason.TabFocusReason)
    panel.columns.setCurrentRow(1)
    QTest.keyClick(panel.columns, Qt.Key.Key_Return)
    assert panel.menu.isVisible()
    panel.menu.close()
    answer_with(monkeypatch, "none")
    user.column_menu("mass", "Missing codes")
    assert "give numbers" in user.message
