"""The analyst's gestures on a million rows: the longest stall of each, against what is allowed."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF, Qt
from PySide6.QtTest import QTest

from benchmarks.cases import Case
from benchmarks.timing import Timing
from benchmarks.watch import Watch, watched_window
from gmmstudio.options.view import Plane

_LEFT, _PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
_LONGEST_STALL, _LONGEST_HOVER = 0.1, 0.016


def _gesture(watch: Watch, what: str, act) -> Timing:
    note = f"on screen in {1000 * watch.gesture(act):,.0f} ms"
    QTest.qWait(30)
    return Timing(f"stall, {what}", watch.stall, _LONGEST_STALL, "allowed", target=1, note=note)


def _hover(pane) -> Timing:
    times = []
    for point in pane.picture.scene.cloud.points.T[:100]:
        start = time.perf_counter()
        pane.hovered.emit(pane.frame_viewport.to_pixels(point))
        QCoreApplication.processEvents()
        times.append(time.perf_counter() - start)
    pane.hovered.emit(None)
    return Timing(
        "hover, 95% within", np.quantile(times, 0.95), _LONGEST_HOVER, "allowed", target=1
    )


def _lasso(watch: Watch, pane) -> Timing:
    watch.window.commands.lasso.trigger()
    middle, radius = pane.box.rect().center(), 0.35 * pane.box.rect().width()
    spots = (middle + radius * QPointF(np.cos(t), np.sin(t)) for t in np.linspace(0, 2 * np.pi, 40))
    first, *rest = (pane.mapFromScene(pane.box.mapToScene(spot)) for spot in spots)
    QTest.mousePress(pane.viewport(), _LEFT, _PLAIN, first)
    for spot in rest:
        QTest.qWait(15)
        QTest.mouseMove(pane.viewport(), spot)
    release = partial(QTest.mouseRelease, pane.viewport(), _LEFT, _PLAIN, rest[-1])
    timing = _gesture(watch, "lasso", release)
    assert watch.window.session.selection is not None
    return timing


def gestures(seed: int, folder: Path) -> Iterator[Timing]:
    path = Case(1_000_000, 4, seed, folder, k=8).file
    with watched_window() as watch:
        window = watch.window
        session, bench, pane = window.session, window.workbench, window.plot_area.panes[0]
        yield _gesture(watch, "open and choose K", partial(window.opener.open_file, path))
        for index in (1, 2, 3):
            show = partial(bench.tabs.setCurrentIndex, index)
            yield _gesture(watch, f"first look at {bench.tabs.tabText(index)}", show)
        header = bench.rows.table.horizontalHeader()
        sort = partial(header.setSortIndicator, 2, Qt.SortOrder.DescendingOrder)
        yield _gesture(watch, "sort", sort)
        yield _hover(pane)
        yield _lasso(watch, pane)
        turned = session.document.with_view(plane=Plane.PRINCIPAL)
        yield _gesture(watch, "change of view", partial(session.change, turned))
        yield _gesture(watch, "pairs overview", window.commands.pairs.trigger)
        window.pairs.close()
