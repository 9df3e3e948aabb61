import os
import subprocess
import sys


def run(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=os.environ | environment, text=True).split()


def test_the_window_is_drawn_before_the_slow_libraries_are_imported(tmp_path):
    script = """
import os, sys, gmmstudio.cli.window
from gmmstudio.gui.application import Window, create_application
application, window = create_application(), Window()
window.grab()
print(*sys.modules, flush=True)
os._exit(0)
"""
    modules = set(run(script, XDG_CONFIG_HOME=str(tmp_path)))
    assert "pyqtgraph" in modules
    assert not modules & {"numba", "polars", "scipy"}


def test_a_new_install_has_its_largest_kernel_compiled_by_a_second_process(tmp_path):
    script = """
from gmmstudio import Recipe, analyse
from gmmstudio.engine.kernels import compiled
analyse(Recipe("blobs", 100), k=2)
for kernel in compiled.iterate_em, compiled.e_step:
    print(len(kernel.stats.cache_hits), len(kernel.stats.cache_misses))
"""
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path)) == ["1", "0", "0", "1"]


def test_a_damaged_cache_is_rebuilt(tmp_path):
    script = """
import numpy as np
from gmmstudio.engine.kernels import compiled
from gmmstudio.engine.kmeans.lloyd import nearest_centres
from gmmstudio.engine.data.rows import Rows
print(*nearest_centres(Rows(np.array([[0.0], [9.0]])), np.array([[8.0], [1.0]])))
print(len(compiled.nearest.stats.cache_hits))
"""
    run(script, NUMBA_CACHE_DIR=str(tmp_path))
    for suffix in ("nbi", "nbc"):
        (file,) = tmp_path.rglob(f"*.{suffix}")
        contents = file.read_bytes()
        middle = len(contents) // 4
        file.write_bytes(contents[:middle] + bytes(200) + contents[middle + 200 :])
        assert run(script, NUMBA_CACHE_DIR=str(tmp_path)) == ["1", "0", "0"]
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path)) == ["1", "0", "1"]


def test_files_that_finder_sends_before_and_after_the_launch_are_opened(tmp_path):
    script = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from gmmstudio.gui import application
from gmmstudio.gui.commands.opener import Opener

def finish():
    app.sendEvent(app, QFileOpenEvent("second.gmmlesson"))
    os._exit(0)

def note(_, opened, *rest):
    print(opened, flush=True)
    QTimer.singleShot(0, finish)

Opener.open_file = Opener.open_example = note
app = application.create_application()
app.postEvent(app, QFileOpenEvent("first.gmmstudio"))
application.run(None, None, None)
"""
    assert run(script, XDG_CONFIG_HOME=str(tmp_path)) == ["first.gmmstudio", "second.gmmlesson"]
