"""Drives the real window as a person would."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from gmmstudio.errors import InputError

PATIENCE_MS = 120_000  # enough for a first compile
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.session, self.player, self.plot_area = window.session, window.player, window.plot_area
        self.paths = []  # what the next file dialogs give
        self.answers = []  # and the next questions
        self.questions = []
        self.faults = []
        self.session.jobs.failed.connect(self._note_failure)

    def _note_failure(self, error):
        if not isinstance(error, InputError):
            self.faults.append(error)

    def answer(self, box):
        self.questions.append(box.text())
        return self.answers.pop(0)

    @property
    def result(self):
        return self.session.result

    @property
    def message(self):
        return self.window.messages.message.text()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(self.faults or condition()), timeout=PATIENCE_MS)
        if self.faults:
            raise self.faults[0]

    def settle(self):
        """Wait for the work to end and the panes to show it."""
        while True:
            self.wait(lambda: self.session.jobs.idle)
            if self.player.playing:
                self.click(self.window.transport.buttons["last"])
            self.wait(self._at_rest)
            # A frame may change the axes, and the layout that follows asks for another.
            frame = self.plot_area.frame
            QTest.qWait(15)
            if self._at_rest() and self.plot_area.frame is frame:
                return self.result

    def _at_rest(self):
        return self.session.jobs.idle and (self.plot_area.current or not self.session.fit)

    def click(self, widget, at=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT, PLAIN, at or widget.rect().center())

    def command(self, name, *paths):
        action = getattr(self.window.commands, name)
        assert action.isEnabled()
        self.paths += paths
        action.trigger()
        return self.settle()

    def open(self, path):
        return self.command("open", path)

    def score(self, source, path):
        """Apply the fit to another file, and export its rows."""
        if source:
            self.command("apply_model", source)
        self.paths.append(path)
        export = self.window.workbench.clusters.new_rows.export
        self.wait(export.isVisible)
        self.click(export)
        self.settle()

    def example(self, title):
        menu = self.window.sidebar.examples.menu()
        next(action for action in menu.actions() if action.text() == title).trigger()
        return self.settle()

    def type(self, field, text):
        field.selectAll()
        QTest.keyClicks(field, str(text))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, chooser, text):
        assert chooser.isVisible()
        index = chooser.findText(text, Qt.MatchFlag.MatchContains)
        assert index >= 0
        chooser.setCurrentIndex(index)

    def column_menu(self, name, text):
        """Click a column's role in the sidebar, and choose from its menu."""
        panel = self.window.sidebar.columns
        box = self.column_box(name)
        QTest.mouseClick(panel.columns.viewport(), LEFT, PLAIN, box.topLeft() + QPoint(50, 28))
        action = next(each for each in panel.menu.actions() if each.text().startswith(text))
        self.click(panel.menu, panel.menu.actionGeometry(action).center())
        return self.settle()

    def column_box(self, name):
        columns = self.window.sidebar.columns.columns
        (item,) = columns.findItems(name, Qt.MatchFlag.MatchExactly)
        columns.scrollToItem(item)
        return columns.visualItemRect(item)

    def spot(self, plot, point):
        """Where a point in a plot's own coordinates lies on its widget."""
        return plot.mapFromScene(plot.box.mapViewToScene(QPointF(*np.asarray(point, float))))

    def drag(self, plot, points, modifiers=PLAIN):
        QTest.qWait(30)  # a plot whose axes have just changed has yet to lay itself out
        spots = [p if isinstance(p, QPoint) else self.spot(plot, p) for p in points]
        QTest.mousePress(plot.viewport(), LEFT, modifiers, spots[0])
        for spot in spots[1:]:
            QTest.qWait(15)  # pyqtgraph drops moves that come faster than 100 a second
            QTest.mouseMove(plot.viewport(), spot)
        QTest.mouseRelease(plot.viewport(), LEFT, modifiers, spots[-1])
