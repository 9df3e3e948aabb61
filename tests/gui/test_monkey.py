"""Seeded random use of the whole window, much of it in mid-run.

MONKEY_ACTIONS and MONKEY_SEEDS make it longer.
"""

import os
import random

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QInputDialog,
    QMessageBox,
    QSlider,
    QSpinBox,
    QTabBar,
)

from gmmstudio.analysis.document.column_choices import with_role
from gmmstudio.data.generators import generate
from gmmstudio.files.saved.lessons import lessons
from gmmstudio.gui.workers.jobs import Jobs
from gmmstudio.options.table_options import Role
from gmmstudio.resources import SAMPLES
from tests.gui.user import LEFT, PLAIN

ACTIONS = int(os.environ.get("MONKEY_ACTIONS", 150))
SEEDS = range(int(os.environ.get("MONKEY_SEEDS", 2)))


class Monkey:
    def __init__(self, user, seed, folder):
        self.user, self.window, self.folder = user, user.window, folder
        self.random = random.Random(seed)
        (folder / "bad.csv").write_text("only,words\nin,here\n")

    def pop(self, _):
        """Stands in for the user's lists of paths and of answers."""
        names = ["bad.csv", "work.gmmstudio", "rows.csv", "absent/x.csv", "out", "odd.csv"]
        return self.random.choice([self.folder / name for name in names])

    def pick(self, kind):
        root = QApplication.activeModalWidget() or self.window
        usable = [w for w in root.findChildren(kind) if w.isVisible() and w.isEnabled()]
        return self.random.choice(usable) if usable else None

    def spot(self, widget):
        return QPoint(
            self.random.randint(0, widget.width()), self.random.randint(0, widget.height())
        )

    def trigger(self):
        commands = self.window.commands
        # These would wait for a person, or restyle every widget.
        skipped = (commands.about, commands.present, commands.export_animation)
        skipped += (commands.quit, commands.close)
        actions = [
            a for a in vars(commands).values() if isinstance(a, QAction) and a not in skipped
        ]
        if not QApplication.activeModalWidget():
            self.random.choice(actions).trigger()

    def odd_table(self):
        """Few rows or more, in any units, perhaps with gaps, ties and a stray."""
        dice = np.random.default_rng(self.random.randrange(2**32))
        n, d = dice.choice([3, 12, 80, 400]), dice.choice([1, 2, 3, 7])
        groups = dice.integers(3, size=n)
        X = (dice.normal(size=(n, d)) + 5 * dice.normal(size=(3, d))[groups]).round(
            dice.choice([0, 4])
        )
        X[0] *= dice.choice([1, 1e4])
        X = (X + dice.choice([0, 1e6], d)) * 10.0 ** dice.choice([-40, *range(-7, 8), 40], d)
        X[dice.random(X.shape) < dice.choice([0, 0.2])] = np.nan
        table = pl.DataFrame(X, nan_to_null=True).with_columns(kind=np.array([*"abc"])[groups])
        flags = {f"q{j}": dice.random(n) < 0.1 + 0.4 * groups for j in range(3)}
        table = table.with_columns(**flags) if dice.random() < 0.5 else table
        table = table.drop(table.columns[:d]) if dice.random() < 0.2 else table
        table.write_csv(self.folder / "odd.csv")
        table.write_csv(path := self.folder / f"odd{dice.integers(10**9)}.csv")
        return path

    def open(self):
        opener, chance = self.window.opener, self.random.random()
        if chance < 0.5:
            opener.open_file(self.odd_table())
        elif chance < 0.7:
            opener.open_file(self.random.choice(list(SAMPLES.values())))
        else:
            opener.open_document(self.random.choice(list(lessons().values())).document)

    def give_role(self):
        if (document := self.user.session.document) and not document.recipe:
            name = self.random.choice(document.table.cells.columns)
            role = self.random.choice([Role.CATEGORICAL, Role.KNOWN, Role.CATEGORY])
            self.user.session.change(with_role(document, name, role))

    def select(self):
        if result := self.user.session.result:
            self.user.session.select(result.scores.labels == self.random.randrange(2))
            commands = self.window.commands
            self.random.choice([commands.drill, commands.label_rows, commands.profile]).trigger()

    def press(self):
        button = self.pick(QAbstractButton)
        if (
            button
            and not getattr(button, "menu", bool)()
            and not any(a.menu() for a in button.actions())
        ):
            button.click()

    def choose(self):
        if (box := self.pick(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))

    def count(self):
        if box := self.pick(QSpinBox):
            box.setValue(
                self.random.choice([0, 1, 2, 3, 7, 12, 30 if box.maximum() <= 200 else 3000])
            )

    def slide(self):
        if slider := self.pick(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def poke(self):
        if widget := self.pick(self.random.choice([QAbstractItemView, QTabBar])):
            target = widget.viewport() if isinstance(widget, QAbstractItemView) else widget
            QTest.mouseClick(target, LEFT, PLAIN, self.spot(target))

    def drag(self):
        pane = self.random.choice(self.user.plot_area.panes[:2])
        spots = [self.spot(pane) for _ in range(self.random.choice([1, 3]))]
        if pane.picture and pane.picture.markers and self.random.random() < 0.5:
            spots[0] = self.user.spot(pane, self.random.choice(pane.picture.markers).trail[-1])
        if pane.rect().contains(spots[0]) and not QApplication.activeModalWidget():
            QTest.mouseMove(pane.viewport(), spots[0])
            self.user.drag(
                pane, spots, self.random.choice([PLAIN] * 4 + [Qt.KeyboardModifier.ShiftModifier])
            )

    def type(self):
        names = [
            "Tab",
            "Tab",
            "Left",
            "Right",
            "Up",
            "Down",
            "Return",
            "Space",
            "Escape",
            "PageDown",
        ]
        for name in self.random.choices(["Tab", *names], k=4):
            focus = QApplication.focusWidget()
            # Keys would open a menu or a list, which waits for a person.
            if (focus and not isinstance(focus, QComboBox | QAbstractButton)) or name == "Tab":
                QTest.keyClick(focus or self.window, getattr(Qt.Key, f"Key_{name}"))

    def dismiss(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        while popup := QApplication.activePopupWidget():
            popup.close()

    def act(self):
        moves = [self.trigger] * 6 + [self.press, self.choose, self.drag, self.type] * 3
        moves += [self.give_role, self.select]
        self.random.choice([*moves, self.count, self.slide, self.poke, self.open, self.dismiss])()
        QTest.qWait(self.random.choice([0, 0, 2, 10, 60]))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_leaves_the_window_sound(user, seed, tmp_path, monkeypatch):
    monkey = Monkey(user, seed, tmp_path)
    user.paths = monkey
    monkeypatch.setattr(user, "answer", lambda _: QMessageBox.StandardButton.Discard)
    monkeypatch.setattr(QDialog, "exec", lambda _: 0)
    monkeypatch.setattr("PySide6.QtWidgets.QColorDialog.getColor", lambda *_: QColor("teal"))
    monkeypatch.setattr(QInputDialog, "getItem", lambda *given: (given[3][0], True))
    started, start = [], Jobs.start
    monkeypatch.setattr(Jobs, "start", lambda *given: started.append(given[1]) or start(*given))
    user.window.opener.open_file(SAMPLES["Iris"])
    for done in range(1, ACTIONS + 1):
        monkey.act()
        user.wait(lambda: True)
        if done % 25:
            continue
        monkey.dismiss()
        user.wait(lambda: user.session.jobs.idle)
        user.player.pause()
        user.settle()
        session, frame = user.session, user.plot_area.frame
        assert session.document is session.history.present
        if recipe := session.document and session.document.recipe:
            assert session.document.table.cells.equals(generate(recipe).cells)
        if session.fit:
            assert session.fit.dataset.table is session.document.table
            assert frame.request.scene.timeline is session.fit.timeline
            assert frame.request.scene.draft is None
        if session.result:
            assert session.result.run.settings == session.document.settings

    monkey.open()
    QTest.qWait(monkey.random.choice([0, 10, 60]))
    user.window.close()
    user.wait(user.window.isHidden)
    assert not any(thread.isRunning() for thread in (*started, user.plot_area._renderer))
