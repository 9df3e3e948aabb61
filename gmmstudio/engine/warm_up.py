"""Compiles the kernels of a new install, with a second process taking the largest."""

import gc
import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np

from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.bound import Bound
from gmmstudio.engine.em.loop import EVALUATE, EMLoop
from gmmstudio.engine.kernels import watching_compiler
from gmmstudio.engine.kmeans.lloyd import kmeans_steps, nearest_centres
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import blend_colours, score_rows
lazy from gmmstudio.engine.kernels import compiled

_ROWS = Rows(np.array([[-1.0], [1.0]]))  # any data will do: kernels compile by type
_MIXTURE = Mixture(np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1)))  # a standard normal
_ONE_AT_A_TIME = threading.Lock()


@cache
def warm_up() -> None:
    """Compile the kernels that a fit needs or, if they are in the cache, load them."""
    with _ONE_AT_A_TIME, ExitStack() as stack:

        @cache
        def start_second_process() -> None:
            if compiled.keeps_code(compiled.iterate_em):  # the cache is how its work gets here
                stack.enter_context(_second_process())

        with watching_compiler(lambda _: start_second_process()):
            _call_other_kernels()
    _call_iterate_em()


def _second_process() -> subprocess.Popen[bytes]:
    folders = [*filter(None, sys.path), str(Path(__file__).parents[2])]
    # -P keeps it from importing whatever lies in the user's folder.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(folders)},
        stdin=subprocess.DEVNULL,  # a process with no console has no streams to pass on
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,  # should it fail, this process does the work and says why
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # only Windows has it
    )


def _call_other_kernels() -> None:
    Bound.at(_MIXTURE, _ROWS)
    score_rows(_MIXTURE, _ROWS)
    blend_colours(_MIXTURE, _ROWS, np.zeros((2, 3)))
    nearest_centres(_ROWS, next(kmeans_steps(_ROWS, _MIXTURE.means)).centres)


def _call_iterate_em() -> None:
    # Made-up sums in place of an E-step, which the first process is compiling at this moment.
    loop = EMLoop(Problem(_ROWS, Gaussian(family_named("V"))), _MIXTURE, EVALUATE)
    loop.update(np.zeros((2, 3, 2)), 0)


if __name__ == "__main__":
    gc.disable()  # the compiler makes millions of objects, and this process is about to end
    _call_iterate_em()
    os._exit(0)
