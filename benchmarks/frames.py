"""Frame rates of the real window, against the rate that is wanted."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from benchmarks.timing import Timing
from benchmarks.watch import Watch, watched_window
from gmmstudio.data.generators import Recipe
from gmmstudio.files.saved.workspaces import Workspace
from gmmstudio.gui.commands.opener import example
from gmmstudio.options.fit_options import Stopping

_ENDLESS = 10**6


def _timing(watch: Watch, what: str, rate: float, wanted: int) -> Timing:
    note = f"{rate:.0f} a second; {watch.note}"
    return Timing(what, 1 / rate, 1 / wanted, f"{wanted} a second", target=1, note=note)


def _playing(watch: Watch, recipe: Recipe, iterations: int) -> float:
    session, player = watch.window.session, watch.window.player
    stopping = Stopping(tolerance=0, max_iterations=iterations)
    document = example(recipe).with_settings(stopping=stopping)
    session.open("", lambda _: Workspace(document))
    watch.until(lambda: player.playing and session.history.present is document)
    watch.until(lambda: iterations == _ENDLESS or not session.busy)
    player.seek(0)
    player.play()
    return watch.frame_rate()


def _dragging(watch: Watch, recipe: Recipe) -> float:
    """Carry a mean round in a circle, with real mouse events."""
    window = watch.window
    window.opener.open_example(recipe)
    watch.until(lambda: window.session.result and window.session.document.recipe is recipe)
    watch.gesture(lambda: window.player.seek(window.player.last))
    pane = window.plot_area.panes[0]
    mean = QPointF(*pane.picture.markers[0].trail[-1])
    held = pane.mapFromScene(pane.box.mapViewToScene(mean))

    def move():
        turn = 3 * time.perf_counter()
        offset = QPoint(round(80 * math.cos(turn)), round(80 * math.sin(turn)))
        QTest.mouseMove(pane.viewport(), held + offset)

    QTest.mousePress(pane.viewport(), Qt.MouseButton.LeftButton, pos=held)
    return watch.frame_rate(move)


def _dragging_threshold(watch: Watch, recipe: Recipe) -> float:
    window = watch.window
    window.opener.open_example(recipe)
    watch.until(lambda: window.session.result and window.session.document.recipe is recipe)
    watch.gesture(lambda: window.player.seek(window.player.last))
    builder, view = window.plot_area.scene_builder, window.session.document.view

    def move():
        builder.show_view(replace(view, threshold=0.05 + 0.04 * math.sin(time.perf_counter())))

    rate = watch.frame_rate(move)
    builder.show_view(None)
    return rate


def frames(seed: int, _folder: object) -> Iterator[Timing]:
    with watched_window() as watch:
        for n, wanted in ((100_000, 60), (1_000_000, 30)):
            for k in (3, 8):
                for state, iterations in (("playing back", 60), ("while EM runs", _ENDLESS)):
                    rate = _playing(watch, Recipe("overlapping", n, k, seed=seed), iterations)
                    yield _timing(watch, f"frame, {n:,} points, K={k}, {state}", rate, wanted)
                    watch.gesture(watch.window.player.stop)
            rate = _dragging_threshold(watch, Recipe("overlapping", n, seed=seed))
            yield _timing(watch, f"frame, {n:,} points, dragging the threshold", rate, 30)
        rate = _dragging(watch, Recipe("unequal-spreads", 100_000, seed=seed))
        yield _timing(watch, "frame, 100,000 points, dragging a mean", rate, 60)
