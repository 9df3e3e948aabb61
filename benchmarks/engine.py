"""The engine beside scikit-learn and mclust: python -m benchmarks.engine [SECTION ...]"""

import os
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn import cluster, mixture

from benchmarks import mclust
from benchmarks.tables import best_times
from gmmstudio import GaussianMixture, KMeans, select_model
from gmmstudio.engine.families import MULTIVARIATE

ROOT = Path(__file__).parents[1]
SAMPLES, REFERENCE = ROOT / "sample_data", ROOT.parent / "shared" / "reference"

SKLEARN_SCRIPT = """
import sys, numpy as np
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
X = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=range(4))
print(GaussianMixture(3).fit(X).bic(X), KMeans(3).fit(X).inertia_)
"""
FIRST_STEP_SCRIPT = """
from gmmstudio.analysis.dataset import prepare
from gmmstudio.analysis.options import settings_from
from gmmstudio.analysis.run import plan
from gmmstudio.data.generators import Recipe, generate
settings = settings_from(k=3, covariance="full", start="random")
next(plan(prepare(generate(Recipe()), settings.data), settings).moments())
"""
MEMORY_SCRIPT = """
import numpy as np
from gmmstudio import GaussianMixture
def megabytes(field):
    return int(open("/proc/self/status").read().split(field)[1].split()[0]) / 1024
rng = np.random.default_rng(0)
GaussianMixture(2, random_state=0).fit(rng.normal(size=(20_000, 2)))
before, X = megabytes("VmRSS:"), rng.normal(size=(10_000_000, 2))
for k in range(8):
    X[k::8] += [6 * (k % 3), 6 * (k // 3)]
GaussianMixture(8, random_state=0).fit(X)
print((megabytes("VmHWM:") - before) / (X.nbytes / 2**20))
"""


def clusters(n: int, d: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Tilted clusters, some of which overlap, and the one that made each row."""
    random = np.random.default_rng(0)
    X, labels = random.normal(size=(n, d)), random.integers(k, size=n)
    for label in range(k):
        tilt = np.eye(d) + random.normal(size=(d, d)) * 0.5 / d**0.5
        X[labels == label] = X[labels == label] @ tilt + random.normal(size=d) * 8 / d**0.5
    return X, labels


def report(name: str, ours: float, peer: float, target: float | None, note: str = "") -> None:
    verdict = f"target {target}×{'' if peer / ours >= target else ', MISSED'}" if target else ""
    times = f"{ours * 1000:10.3f} ms, peer {peer * 1000:10.2f} ms"
    print(f"  {name:<22}{times}: {peer / ours:6.1f}×  {verdict}  {note}".rstrip(), flush=True)


def run_python(*words: str, **environment: str) -> str:
    return subprocess.check_output(
        [sys.executable, *words], cwd=ROOT, env=os.environ | environment, text=True
    )


def each_iteration(fit: Callable[[int], object], iterations: int, repeats: int) -> float:
    """A long run less a short one, so that checking and copying the data count for nobody."""
    short, long = best_times(lambda: fit(1), lambda: fit(1 + iterations), repeats=repeats)
    return (long - short) / iterations


def fitter(estimator: type, X: np.ndarray, k: int, **options: object) -> Callable[[int], object]:
    return lambda iterations: estimator(k, tol=0, max_iter=iterations, **options).fit(X)


def iteration() -> None:
    """One EM iteration, full covariances, against scikit-learn"""
    for n, d, k, target in (
        (1_000_000, 2, 8, 100),
        (100_000, 8, 8, 25),
        (50_000, 32, 8, 8),
        (1_000, 2, 3, 25),
        (5_000, 200, 3, None),
    ):
        X, _ = clusters(n, d, k)
        start = {
            "weights_init": np.full(k, 1 / k),
            "means_init": X[:k],
            "precisions_init": np.tile(np.eye(d) / X.var(), (k, 1, 1)),
            "reg_covar": 1e-6,
        }
        many = 50 if n == 1_000 else 1
        ours = each_iteration(fitter(GaussianMixture, X, k, **start), 10 * many, 5)
        peer = each_iteration(fitter(mixture.GaussianMixture, X, k, **start), 4 * many, 3)
        report(f"{n:,} × {d}, K={k}", ours, peer, target)


def families() -> None:
    """One EM iteration at 20,000 × 4, K=5, against mclust's `me`"""
    X, labels = clusters(20_000, 4, 5)
    labels = np.where(np.arange(len(X)) % 2, labels, np.roll(labels, 1))  # far from converged
    for family in MULTIVARIATE if mclust.installed() else ():
        fit = fitter(GaussianMixture, X, 5, covariance_type=family.code, labels_init=labels)
        peer = mclust.iteration(X, labels, family.code, 20)
        report(family.code, each_iteration(fit, 30, 5), peer, 10)


def kmeans() -> None:
    """K-means from a given start, K=8, 20 iterations at most, against scikit-learn"""
    for n, d, target in ((1_000_000, 2, 2), (200_000, 8, 1), (100_000, 32, 1)):
        X, _ = clusters(n, d, 8)
        models = [each(8, init=X[:8], tol=0, max_iter=20) for each in (KMeans, cluster.KMeans)]
        times = best_times(*(partial(model.fit, X) for model in models), repeats=5)
        counts = " and ".join(str(model.n_iter_) for model in models)
        report(f"{n:,} × {d}", *times, target, f"({counts} iterations)")


def default() -> None:
    """The default fit, K=8, against scikit-learn's default"""
    for n, d, target in ((1_000_000, 2, 5), (20_000, 8, None), (500, 2, None)):
        X, _ = clusters(n, d, 8)
        models = [each(8, random_state=0) for each in (GaussianMixture, mixture.GaussianMixture)]
        times = best_times(*(partial(model.fit, X) for model in models), repeats=2)
        gain = models[0].score(X) - models[1].score(X)
        report(f"{n:,} × {d}", *times, target, f"(log-likelihood {gain:+.4f} a row)")
    X, _ = clusters(1_000_000, 2, 8)
    models = [each(8, random_state=0) for each in (KMeans, cluster.KMeans)]
    times = best_times(*(partial(model.fit, X) for model in models), repeats=2)
    excess = models[0].inertia_ / models[1].inertia_ - 1
    report("K-means, 1,000,000 × 2", *times, None, f"(inertia {excess:+.2%})")


def choice() -> None:
    """Choosing K and the family, against `Mclust(x)`"""

    def measurements(path: Path) -> np.ndarray:
        numbers = pl.read_csv(path).drop("label", "cultivar", "class", strict=False)
        return numbers.select(pl.selectors.numeric()).to_numpy().astype(float)

    jobs = [
        (name, measurements(SAMPLES / f"{name}.csv"), 2) for name in ("iris", "faithful", "wine")
    ]
    jobs.append(("4,000 × 5", clusters(4_000, 5, 4)[0], 5))
    for name, target in (("galaxies", None), ("engytime", 5), ("s1", 5), ("s3", 5)):
        if (path := REFERENCE / f"{name}.csv").exists():
            jobs.append((name, measurements(path), target))
    for name, X, target in jobs if mclust.installed() else ():
        (ours,) = best_times(partial(select_model, X, random_state=0), repeats=4)
        peer, peer_bic = mclust.choice(X, repeats=3 if len(X) < 1000 else 1)
        excess = select_model(X, random_state=0).best.bic(X) - peer_bic
        report(name, ours, peer, target, f"(BIC {excess:+.1f})")


def launch() -> None:
    """The whole process of `gmmstudio fit` on iris, K=3, against a scikit-learn script"""
    iris = str(SAMPLES / "iris.csv")
    ours = partial(run_python, "-m", "gmmstudio", "fit", iris, "-k", "3")
    report("iris", *best_times(ours, partial(run_python, "-c", SKLEARN_SCRIPT, iris), repeats=4), 1)


def first_run() -> None:
    """From launch to the first step of EM, with nothing compiled"""
    with TemporaryDirectory() as cache:
        job = partial(run_python, "-c", FIRST_STEP_SCRIPT, NUMBA_CACHE_DIR=cache)
        print(f"  {best_times(job, repeats=1)[0]:.1f} s (target 10 s)")


def memory() -> None:
    """Peak memory of the default fit of 10,000,000 × 2, K=8, the data included (Linux)"""
    if sys.platform == "linux":
        print(f"  {float(run_python('-c', MEMORY_SCRIPT)):.2f}× the data (target 3×)")


SECTIONS = {
    section.__name__: section
    for section in (iteration, families, kmeans, default, choice, launch, first_run, memory)
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")  # runs of a fixed length do not converge
    for name in sys.argv[1:] or SECTIONS:
        print(SECTIONS[name].__doc__)
        SECTIONS[name]()
