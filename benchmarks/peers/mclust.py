"""Times R's mclust, leaving out the time that R takes to start and to read the data."""

import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

_PRELUDE = """
suppressMessages(library(mclust))
set.seed(0)
x <- matrix(readBin("x", "double", {n} * {d}), {n}, byrow = TRUE)
best <- function(job) {{
  times <- c()
  while (sum(times) < 0.25) {{
    start <- Sys.time()
    fit <- job()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }}
  list(seconds = min(times), fit = fit)
}}
"""
_ITERATION = """
z <- unmap(x[, ncol(x)])
x <- x[, -ncol(x), drop = FALSE]
volume <- NULL
if ({noise}) {{
  z <- cbind(0.98 * z, 0.02)
  volume <- 1 / prod(apply(x, 2, function(column) diff(range(column))))
}}
run <- function(limit) best(function() me{family}(
  x, z, Vinv = volume, control = emControl(tol = c(0, 1e-8), itmax = c(limit, 1000))
))
count <- function(run) abs(attr(run$fit, "info")[[1]])
short <- run(1)
long <- run(1 + {iterations})
cat((long$seconds - short$seconds) / (count(long) - count(short)))
"""
_CHOICE = "run <- best(function() Mclust(x, verbose = FALSE)); cat(run$seconds, -run$fit$bic)"


@cache
def installed() -> bool:
    probe = ["Rscript", "-e", "library(mclust)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def _run(X: np.ndarray, script: str) -> list[float]:
    with TemporaryDirectory() as folder:
        X.tofile(Path(folder, "x"))
        script = _PRELUDE.format(n=len(X), d=X.shape[1]) + script
        output = subprocess.check_output(["Rscript", "-"], input=script, cwd=folder, text=True)
    return [float(word.replace("NA", "NaN")) for word in output.split()]


def choice(X: np.ndarray) -> list[float]:
    """The seconds that `Mclust(x)` takes, and its BIC with our sign."""
    return _run(X, _CHOICE)


def iteration(X: np.ndarray, labels: np.ndarray, family: str, noise: bool = False) -> float:
    """The seconds for each iteration of `me` from a partition: a long run less a short one."""
    # With fewer, the time that R takes to find memory for a large table swamps the difference.
    iterations = int(np.clip(4e7 // X.size, 6, 20))
    script = _ITERATION.format(family=family, noise=str(noise).upper(), iterations=iterations)
    return _run(np.c_[X, labels], script)[0]


def bootstrap(X: np.ndarray, k: int, family: str, resamples: int) -> float:
    """The seconds that `MclustBootstrap` takes, without the fit."""
    fit = f"fit <- Mclust(x, {k}, '{family}', verbose = FALSE)"
    job = f"MclustBootstrap(fit, {resamples}, verbose = FALSE)"
    return _run(X, f"{fit}; cat(best(function() {job})$seconds)")[0]


def tests(X: np.ndarray, k: int, family: str, samples: int) -> float:
    """The seconds that `mclustBootstrapLRT` takes to test each number of components up to K."""
    job = (
        f"mclustBootstrapLRT(x, '{family}', {samples}, level = 1, maxG = {k - 1}, verbose = FALSE)"
    )
    return _run(X, f"cat(best(function() {job})$seconds)")[0]


def whole_process(path: Path) -> list[str]:
    return ["Rscript", "-e", f"library(mclust); Mclust(read.csv('{path}'), verbose = FALSE)"]
