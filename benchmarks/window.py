"""Frame rates and stalls of the real window. Needs a display: `python -m benchmarks.window`.

A frame counts once a pane has painted a new image. A stall is the longest gap between the ticks
of a 2 ms timer on the window's thread.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, QPointF, QSettings, Qt, QTimer
from PySide6.QtTest import QTest

from gmmstudio.data.generators import Recipe, generate
from gmmstudio.engine.stopping import Stopping
from gmmstudio.files.tables import write_table
from gmmstudio.files.workspaces import Workspace
from gmmstudio.gui.application import create_application, tending
from gmmstudio.gui.examples import OPENING_RECIPE, example
from gmmstudio.gui.window import Window

SECONDS = 4
ENDLESS = 10**6


class Watch:
    """Runs the event loop, and notes its longest stall and the frames that were painted."""

    def __init__(self, window):
        self.window, self.painted = window, set()
        pane = window.theatre.panes[1]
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
            if condition():
                loop.quit()

        timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        self.seconds = ticks[-1] - ticks[0]
        self.stall = max(b - a for a, b in pairwise(ticks))

    def for_a_while(self, each_tick=lambda: None):
        end = time.perf_counter() + SECONDS
        self.until(lambda: time.perf_counter() > end, each_tick)
        return len(self.painted) / self.seconds

    def settle(self):
        self.until(lambda: self.window.session.jobs.idle and self.window.theatre.current)

    def report(self, what, figure):
        print(f"{what:58}{figure:>12}   longest stall {1000 * self.stall:4.0f} ms", flush=True)


def frames(watch, n, k, state, iterations):
    window, session, player = watch.window, watch.window.session, watch.window.player
    stopping = Stopping(tolerance=0, max_iterations=iterations)
    document = example(Recipe("overlapping", n, k, seed=11)).with_settings(stopping=stopping)
    session.open("", lambda _: Workspace(document))
    watch.until(lambda: player.playing and session.history.present is document)
    watch.until(lambda: iterations == ENDLESS or not session.busy)
    player.seek(0)
    player.play()
    watch.report(f"{n:,} points, K={k}, {state}", f"{watch.for_a_while():.0f} fps")
    player.stop()
    watch.until(lambda: session.jobs.idle and window.theatre.current)


def dragging(watch, n):
    """Carry a mean round in a circle, with real mouse events."""
    window = watch.window
    window.opener.open_example(Recipe("unequal-spreads", n, seed=5))
    watch.until(lambda: window.session.result and window.session.document.recipe.seed == 5)
    window.player.seek(window.player.last)
    watch.settle()
    pane = window.theatre.panes[0]
    mean = QPointF(*pane.picture.markers[0].trail[-1])
    held = pane.mapFromScene(pane.box.mapViewToScene(mean))

    def move():
        turn = 3 * time.perf_counter()
        offset = QPoint(round(80 * math.cos(turn)), round(80 * math.sin(turn)))
        QTest.mouseMove(pane.viewport(), held + offset)

    QTest.mousePress(pane.viewport(), Qt.MouseButton.LeftButton, pos=held)
    watch.report(f"{n:,} points, K=3, dragging a mean", f"{watch.for_a_while(move):.0f} fps")
    QTest.mouseRelease(pane.viewport(), Qt.MouseButton.LeftButton, pos=held)
    watch.settle()


def launch():
    """From the start of the process to a painted window, beside a bare pyqtgraph window."""
    scripts = {
        "ours": "from gmmstudio.gui.application import *; app = create_application(); w = Window()",
        "bare": "import pyqtgraph as pg; app = pg.mkQApp(); w = pg.PlotWidget()",
    }
    ending = "; w.show(); w.grab(); import os; os._exit(0)"
    times = {name: [] for name in scripts}
    for name, script in 5 * list(scripts.items()):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", script + ending], check=True)
        times[name].append(time.perf_counter() - start)
    ours, bare = min(times["ours"]), min(times["bare"])
    print(f"launch to a drawn window: {ours:.2f} s, {ours / bare:.1f}× a bare pyqtgraph window")


def open_file(watch, folder):
    path = Path(folder) / "large.csv"
    write_table(path, generate(Recipe("unequal-spreads", 1_000_000, 5, seed=3)))
    watch.window.opener.open_file(path)
    watch.until(lambda: watch.window.session.result and watch.window.session.document.table.path)
    watch.report("open 1,000,000 rows, choose K and the family", f"{watch.seconds:.1f} s")


def first_run(watch):
    window = watch.window
    window.opener.open_example(OPENING_RECIPE)
    watch.until(lambda: window.theatre.frame and window.theatre.frame.pictures[0].strokes)
    watch.report("first run: compile, then the first frame of EM", f"{watch.seconds:.1f} s")
    watch.until(lambda: window.session.jobs.idle)
    window.commands.find_best.trigger()
    watch.until(lambda: window.session.jobs.idle)
    watch.report("first run: compile, then the first search", f"{watch.seconds:.1f} s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        create_application()
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = Window()
        window.show()
        QTest.qWaitForWindowExposed(window)
        QTest.qWait(100)
        watch = Watch(window)
        with tending(window):
            if "--first-run" in sys.argv:
                first_run(watch)
            else:
                for n, k in ((100_000, 3), (100_000, 8), (1_000_000, 3), (1_000_000, 8)):
                    frames(watch, n, k, "playing back", 60)
                    frames(watch, n, k, "while EM runs", ENDLESS)
                dragging(watch, 100_000)
                open_file(watch, folder)
        window.close()
        if len(sys.argv) == 1:
            launch()
            command = [sys.executable, "-m", "benchmarks.window", "--first-run"]
            subprocess.run(command, env={**os.environ, "NUMBA_CACHE_DIR": folder}, check=True)


if __name__ == "__main__":
    main()
