"""Times R's mclust, leaving out the time that R takes to start and to read the data."""

import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

_SCRIPT = """
suppressMessages(library(mclust))
x <- as.matrix(read.csv("x.csv", header = FALSE))
set.seed(0)
{setup}
times <- numeric({repeats})
for (i in seq_along(times)) times[i] <- system.time(fit <- {call})[["elapsed"]]
cat(min(times), {figure})
"""


@cache
def installed() -> bool:
    probe = ["Rscript", "-e", "library(mclust)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def _timed(X: np.ndarray, setup: str, call: str, figure: str, repeats: int) -> list[float]:
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "x.csv"), X, delimiter=",")
        script = _SCRIPT.format(setup=setup, call=call, figure=figure, repeats=repeats)
        output = subprocess.check_output(["Rscript", "-"], input=script, cwd=folder, text=True)
    return [float(word) for word in output.split()]


def choice(X: np.ndarray, repeats: int) -> list[float]:
    """The seconds that `Mclust(x)` takes, and its BIC with our sign."""
    return _timed(X, "", "Mclust(x, verbose = FALSE)", "-fit$bic", repeats)


def iteration(X: np.ndarray, labels: np.ndarray, family: str, iterations: int) -> float:
    """The seconds for each iteration of `me` from a partition: a long run less a short one."""

    def run(limit: int) -> list[float]:
        setup = "z <- unmap(x[, ncol(x)]); x <- x[, -ncol(x)]"
        control = f"emControl(tol = c(0, sqrt(.Machine$double.eps)), itmax = c({limit}, 1000))"
        call = f"me{family}(x, z, control = {control})"
        return _timed(np.c_[X, labels], setup, call, 'abs(attr(fit, "info")[[1]])', 3)

    (short, few), (long, many) = run(1), run(1 + iterations)
    return (long - short) / (many - few)
