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
for kernel in compiled.climb, compiled.sweep:
    print(len(kernel.stats.cache_hits), len(kernel.stats.cache_misses))
"""
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path)) == ["1", "0", "0", "1"]
