"""The analyst's gestures on a million rows: `python -m benchmarks.workbench [ROWS [K]]`.

Each line gives the time until the outcome is on screen, and the window's longest stall meanwhile.
"""

import sys
import tempfile
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSettings, Qt
from PySide6.QtTest import QTest

from benchmarks.window import Watch
from gmmstudio.analysis.document import Document
from gmmstudio.analysis.settings import Settings
from gmmstudio.analysis.view import Colouring, Plane
from gmmstudio.data.table import Table
from gmmstudio.engine.starts import Seeding
from gmmstudio.engine.stopping import Stopping
from gmmstudio.files.workspaces import Workspace
from gmmstudio.gui.application import create_application, tending
from gmmstudio.gui.window import Window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def document(n, k):
    rng = np.random.default_rng(0)
    labels = rng.integers(k, size=n)
    values = rng.normal(size=(4, n)) + rng.normal(scale=4, size=(4, k))[:, labels]
    table = Table.of_numbers("Blobs", dict(zip("abcd", values, strict=True)), {"label": labels})
    stopping = Stopping(max_iterations=10)
    return Document(
        table, Settings(k=(k, k), covariance="full", start=Seeding.KMEANS, stopping=stopping)
    )


def gesture(watch, what, act):
    """The gesture is made inside the watched loop, so that its own time counts as a stall."""
    window, waiting = watch.window, [lambda: None, act]
    page = window.workbench.pages.currentWidget
    watch.until(
        lambda: (
            not waiting and window.session.jobs.idle and window.theatre.current and page().current
        ),
        lambda: waiting and waiting.pop()(),
    )
    watch.report(what, f"{1000 * watch.seconds:.0f} ms")
    QTest.qWait(30)


def circle(pane, count):
    turns = np.linspace(0, 2 * np.pi, count)
    middle, radius = pane.box.rect().center(), 0.35 * pane.box.rect().width()
    spots = (middle + radius * QPointF(np.cos(turn), np.sin(turn)) for turn in turns)
    return [pane.mapFromScene(pane.box.mapToScene(spot)) for spot in spots]


def hover(application, pane):
    points, times = pane.picture.stage.cloud.points, []
    for point in points.T[:100]:
        start = time.perf_counter()
        pane.hovered.emit(pane.frame_viewport.to_pixels(point))
        application.processEvents()
        times.append(1000 * (time.perf_counter() - start))
    pane.hovered.emit(None)
    median, high = np.quantile(times, [0.5, 0.95])
    print(
        f"{'hover, with its card and rings painted':58}{median:9.1f} ms   95% within {high:.1f} ms"
    )


def lasso(watch, pane):
    watch.window.commands.lasso.trigger()
    first, *rest = circle(pane, 40)
    QTest.mousePress(pane.viewport(), LEFT, PLAIN, first)
    for spot in rest:
        QTest.qWait(15)
        QTest.mouseMove(pane.viewport(), spot)
    release = partial(QTest.mouseRelease, pane.viewport(), LEFT, PLAIN, rest[-1])
    gesture(watch, "lasso, in both panes and the table", release)
    assert watch.window.session.selection is not None


def measure(application, window, n, k):
    watch, session, bench = Watch(window), window.session, window.workbench
    session.open("Making", lambda _: Workspace(document(n, k)))
    watch.until(lambda: session.result)
    window.player.pause()
    window.player.seek(window.player.last)
    watch.settle()
    gesture(watch, "open the workbench", window.commands.workbench.trigger)
    for index in (1, 3):
        title = bench.tabs.tabText(index)
        gesture(watch, f"first look at {title}", partial(bench.tabs.setCurrentIndex, index))

    table, pane = bench.rows.table, window.theatre.panes[0]
    for column in (1, 2, 5):
        sort = partial(
            table.horizontalHeader().setSortIndicator, column, Qt.SortOrder.DescendingOrder
        )
        gesture(watch, f"sort by {table.rows.listing.columns[column]}", sort)
    bar = table.verticalScrollBar()
    gesture(
        watch, "scroll to the middle", lambda: (bar.setValue(n // 2), table.viewport().repaint())
    )
    hover(application, pane)
    lasso(watch, pane)
    gesture(watch, "clear the selection", partial(session.select, None))
    for what, changes in (
        ("view a pair of columns", {"plane": Plane.COLUMNS, "axes": ("b", "d")}),
        ("view principal components", {"plane": Plane.PRINCIPAL}),
        ("colour by uncertainty", {"colouring": Colouring.UNCERTAINTY}),
    ):
        gesture(watch, what, partial(session.change, session.document.with_view(**changes)))
    gesture(watch, "pairs overview", window.commands.pairs.trigger)
    window.pairs.close()


def main(n=1_000_000, k=8):
    application = create_application()
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = Window()
        window.show()
        print(f"{n:,} rows × 4 columns, K = {k}")
        with tending(window):
            measure(application, window, n, k)
        window.hide()
        window.session.jobs.close()
        window.theatre.close_renderer()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
