"""Each feature through the window: from the command until its outcome is on screen."""

import gc
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from unittest.mock import patch

import polars as pl
from PySide6.QtWidgets import QFileDialog

from benchmarks import library
from benchmarks.cases import Case
from benchmarks.peers import script
from benchmarks.peers.scatter import Scatters
from benchmarks.timing import Timing, against, best_times
from benchmarks.watch import Watch, watched_window
from gmmstudio.options.fit_options import settings_from
from gmmstudio.options.view import Colouring, Plane

_REPEATS = 5


def _best(job) -> float:
    return best_times(job)[0]


def _open(watch: Watch, path, **options) -> float:
    return watch.gesture(
        partial(watch.window.opener.open_file, path, None, settings_from(**options))
    )


def _command(watch: Watch, action, path) -> float:
    with patch.object(QFileDialog, "getSaveFileName", return_value=(str(path), "")):
        return watch.gesture(action.trigger)


def _fits(watch: Watch, case: Case) -> Iterator[Timing]:
    ours = _open(watch, case.file)
    yield from library.against_mclust("open, and choose K", ours, case.X, note=watch.note)
    ours = _open(watch, case.file, k=case.k, covariance="full")
    peer = partial(_best, lambda: script.fit(pl.read_csv(case.file).to_numpy(), case.k))
    yield against("open, and search", ours, peer, "scikit-learn, one start", note=watch.note)


def _pictures(watch: Watch, case: Case) -> Iterator[Timing]:
    session, player = watch.window.session, watch.window.player
    planes, colourings = cycle(reversed(Plane)), cycle([Colouring.UNCERTAINTY, Colouring.CLUSTER])

    def look(**view) -> None:
        session.change(session.document.with_view(**view))

    def timed(act) -> tuple[float, str]:
        return sorted((watch.gesture(act), watch.note) for _ in range(_REPEATS))[_REPEATS // 2]

    times = {
        "frame": timed(lambda: player.seek(player.last - player.position)),
        "view": timed(lambda: look(plane=next(planes), colouring=next(colourings))),
    }
    draw = Scatters(case.X, library.sklearn_models(case)).frame
    for what, (ours, note) in times.items():
        yield against(what, ours, partial(_best, draw), "pyqtgraph's scatter plots", note=note)
    del draw
    gc.collect()  # or freeing the peer's millions of spots would count as our next stall


def _files(watch: Watch, case: Case) -> Iterator[Timing]:
    commands, folder, table = watch.window.commands, case.folder, pl.read_csv(case.file)
    ours = _command(watch, commands.export_rows, folder / "out.csv")
    peer = partial(_best, library.peer_export(case))
    yield against("export", ours, peer, "scikit-learn and polars", note=watch.note)
    ours = _command(watch, commands.export_report, folder / "report.html")
    peer = partial(_best, partial(script.report, case.X, *library.sklearn_models(case)))
    yield against("report", ours, peer, "scikit-learn's silhouettes", note=watch.note)
    ours = _command(watch, commands.save_as, workspace := folder / "work.gmmstudio")
    peer = partial(_best, partial(table.write_parquet, folder / "peer.parquet"))
    yield against("save a workspace", ours, peer, "polars, the numbers alone", note=watch.note)
    ours = _open(watch, workspace)
    peer = partial(_best, partial(_reopen, case))
    yield against("open a workspace", ours, peer, "polars and scikit-learn", note=watch.note)


def _reopen(case: Case) -> None:
    X = pl.read_parquet(case.folder / "peer.parquet").to_numpy()
    for model in library.sklearn_models(case):
        model.predict(X)


def journey(case: Case) -> Iterator[Timing]:
    with watched_window() as watch:
        for part in (_fits, _pictures, _files):
            yield from part(watch, case)


FEATURES = (journey,)
