"""Each feature through the command line: the whole process, beside a script's."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks.cases import Case
from benchmarks.peers import mclust
from benchmarks.timing import Timing, against, seconds


def timed(*words: object) -> float:
    """A short process is run twice, and the better time counts."""
    run = partial(subprocess.run, list(map(str, words)), check=True, capture_output=True)
    first = seconds(run)
    return first if first > 2.5 else min(first, seconds(run))


def gmmstudio(*words: object) -> float:
    return timed(sys.executable, "-m", "gmmstudio", *words)


def _fit(case: Case, file: object, *options: object) -> float:
    return gmmstudio("fit", file, "-k", case.k, "--covariance", "full", *options)


def _against_script(what: str, ours: float, task: str, case: Case) -> Timing:
    words = (sys.executable, "-m", "benchmarks.peers.script", task, case.file, case.k)
    return against(what, ours, partial(timed, *words), "scikit-learn script")


def search(case: Case) -> Iterator[Timing]:
    """The script fits only the clean file, as it can take none of the others."""
    weighted = case.written("weighted", case.X, w=case.weights)
    times = {
        "search": _fit(case, case.file),
        "search, missing cells": _fit(case, case.written("gappy", case.has_missing)),
        "search, noise": _fit(case, case.file, "--noise", "on"),
        "search, weights": _fit(case, weighted, "--weights", "w"),
    }
    slowest = _against_script("", max(times.values()), "fit", case)
    return (replace(slowest, what=what, ours=ours) for what, ours in times.items())


def choice(case: Case) -> Iterator[Timing]:
    if mclust.installed():
        peer = partial(timed, *mclust.whole_process(case.file))
        yield against("choice of K", gmmstudio("fit", case.file), peer, "mclust script")


def export(case: Case) -> Iterator[Timing]:
    model, out = case.folder / "model.json", case.folder / "out.csv"
    ours = _fit(case, case.file, "-o", out, "--model", model)
    yield _against_script("export", ours, "export", case)
    ours = gmmstudio("predict", model, case.file, "-o", out)
    yield _against_script("predict", ours, "predict", case)


def report(case: Case) -> Iterator[Timing]:
    ours = _fit(case, case.file, "--report", case.folder / "report.html")
    yield _against_script("report", ours, "report", case)


FEATURES = (search, choice, export, report)
