"""Each feature through the command line: the whole process, beside a script's."""

import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial

from benchmarks.cases import Case
from benchmarks.peers import mclust
from benchmarks.timing import Timing, against, seconds

_SCRIPT = "scikit-learn script"


def timed(*words: object) -> float:
    """A short process is run twice, and the better time counts."""
    run = partial(subprocess.run, list(map(str, words)), check=True, capture_output=True)
    first = seconds(run)
    return first if first > 2.5 else min(first, seconds(run))


def gmmstudio(*words: object) -> float:
    return timed(sys.executable, "-m", "gmmstudio", *words)


@cache
def script(task: str, file: object, k: int) -> float:
    return timed(sys.executable, "-m", "benchmarks.peers.script", task, file, k)


def _fit(what: str, case: Case, task: str, file: object, *options: object) -> Timing:
    ours = gmmstudio("fit", file, "-k", case.k, "--covariance", "full", *options)
    return against(what, ours, partial(script, task, case.file, case.k), _SCRIPT)


def search(case: Case) -> Iterator[Timing]:
    """The script fits the clean file each time, as it can take none of the others."""
    yield _fit("search", case, "fit", case.file)
    yield _fit("search, missing cells", case, "fit", case.written("gappy", case.gappy))
    yield _fit("search, noise", case, "fit", case.file, "--noise", "on")
    weighted = case.written("weighted", case.X, w=case.weights)
    yield _fit("search, weights", case, "fit", weighted, "--weights", "w")


def choice(case: Case) -> Iterator[Timing]:
    if mclust.installed():
        peer = partial(timed, *mclust.whole_process(case.file))
        yield against("choice of K", gmmstudio("fit", case.file), peer, "mclust script")


def export(case: Case) -> Iterator[Timing]:
    model, out = case.folder / "model.json", case.folder / "out.csv"
    yield _fit("export", case, "export", case.file, "-o", out, "--model", model)
    ours = gmmstudio("predict", model, case.file, "-o", out)
    yield against("predict", ours, partial(script, "predict", case.file, case.k), _SCRIPT)


def report(case: Case) -> Iterator[Timing]:
    yield _fit("report", case, "report", case.file, "--report", case.folder / "report.html")


FEATURES = (search, choice, export, report)
