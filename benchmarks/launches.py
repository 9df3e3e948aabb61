"""Whole processes: launching, the first run on a new install, and peak memory."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.timing import Job, Timing, best_times, seconds
from gmmstudio.resources import SAMPLE_DATA

# The real command, ended as soon as a pane has painted what is wanted.
_UNTIL_PAINTED = """
import os
from PySide6.QtCore import QTimer
from gmmstudio.cli.main import main
from gmmstudio.gui.plot.pane import Pane
paint = Pane.paint_contents
def paint_contents(pane, painter):
    paint(pane, painter)
    if {wanted}:
        QTimer.singleShot(0, lambda: os._exit(0))
Pane.paint_contents = paint_contents
main([])
"""
_BARE = """
import os, pyqtgraph as pg
class Bare(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        pg.QtCore.QTimer.singleShot(0, lambda: os._exit(0))
application, window = pg.mkQApp(), Bare()
window.show()
application.exec()
"""
_IRIS = """
import sys, numpy as np
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
X = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=range(4))
print(GaussianMixture(3).fit(X).bic(X), KMeans(3).fit(X).inertia_)
"""
_MEMORY = """
import numpy as np
from gmmstudio import GaussianMixture
def size(field):
    return int(open("/proc/self/status").read().split(field)[1].split()[0]) * 1024
rng = np.random.default_rng({seed})
GaussianMixture(2, random_state=0).fit(rng.normal(size=(20_000, 2)))
before, X = size("VmRSS:"), rng.normal(size=(10_000_000, 2))
for k in range(8):
    X[k::8] += [6 * (k % 3), 6 * (k // 3)]
GaussianMixture(8, random_state=0).fit(X)
print((size("VmHWM:") - before) / X.nbytes)
"""


def _python(*words: object, **environment: str) -> Job:
    return lambda: subprocess.check_output([sys.executable, *words], env=os.environ | environment)


def launch(_seed: int, folder: Path) -> Iterator[Timing]:
    drawn = _UNTIL_PAINTED.format(wanted=True)
    fitting = _UNTIL_PAINTED.format(wanted="pane.picture and pane.picture.strokes")
    jobs = (_python("-c", code) for code in (drawn, fitting, _BARE))
    ours, first_frame, bare = best_times(*jobs, budget=5)
    note = f"first frame of EM at {first_frame:.2f} s"
    yield Timing("launch to a drawn window", ours, bare, "bare pyqtgraph", target=0.5, note=note)
    cold = seconds(_python("-c", fitting, NUMBA_CACHE_DIR=mkdtemp(dir=folder)))
    yield Timing("new install: launch to the first frame of EM", cold, 10, "allowed", target=1)


def iris(_seed: int, _folder: Path) -> Iterator[Timing]:
    path = SAMPLE_DATA / "iris.csv"
    ours = _python("-m", "gmmstudio", "fit", path, "-k", "3")
    times = best_times(ours, _python("-c", _IRIS, path), budget=5)
    yield Timing("gmmstudio fit iris.csv -k 3", *times, "scikit-learn script", target=1)


def memory(seed: int, _folder: Path) -> Iterator[Timing]:
    peak, unit = float(_python("-c", _MEMORY.format(seed=seed))()), "{:.2f} × data".format
    yield Timing("peak memory, fitting 10,000,000 × 2", peak, 3, "allowed", target=1, unit=unit)
