"""The real window, and a watch on its event loop.

A frame counts once a pane has painted a new image. A stall is the longest gap between the ticks
of a 1 ms timer on the window's thread.
"""

import gc
import time
from contextlib import contextmanager
from itertools import pairwise
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest

from gmmstudio.gui.application import create_application, responsive_interpreter
from gmmstudio.gui.window import Window


class Watch:
    def __init__(self, window):
        self.window, self.painted, self.errors = window, set(), []
        window.session.jobs.failed.connect(self.errors.append)
        pane = window.plot_area.panes[1]
        paint = pane.paint_contents

        def counting(painter):
            paint(painter)
            self.painted.add(pane._image.cacheKey())

        pane.paint_contents = counting

    def until(self, condition, each_tick=lambda: None):
        loop, ticks = QEventLoop(), [time.perf_counter()]
        self.painted.clear()

        def tick():
            ticks.append(time.perf_counter())
            each_tick()
            if self.errors or condition():
                loop.quit()

        timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        if self.errors:
            raise self.errors[0]
        ticks.append(time.perf_counter())
        self.seconds = ticks[-1] - ticks[0]
        self.stall = max(b - a for a, b in pairwise(ticks))

    @property
    def settled(self):
        window, tab = self.window, self.window.workbench.pages.currentWidget()
        shown = window.plot_area.current and (tab.current or not tab.isVisible())
        return window.session.jobs.idle and shown

    def gesture(self, act=lambda: None):
        """The seconds until its outcome is on screen. Its own time counts as a stall."""
        waiting = [lambda: None, act]
        self.until(lambda: not waiting and self.settled, lambda: waiting and waiting.pop()())
        return self.seconds

    def frame_rate(self, each_tick=lambda: None, seconds=4):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end, each_tick)
        return len(self.painted) / self.seconds

    @property
    def note(self):
        return f"longest stall {1000 * self.stall:.0f} ms"


@contextmanager
def watched_window():
    create_application()
    with TemporaryDirectory() as preferences:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
        window = Window()
        window.show()
        QTest.qWaitForWindowExposed(window)
        try:
            with responsive_interpreter(window):
                yield Watch(window)
        finally:
            window.close()
            QTest.qWait(10)
            window.deleteLater()
            gc.collect()
