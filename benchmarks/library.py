"""Each feature through the library."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
import polars as pl
from sklearn import cluster, mixture

from benchmarks.cases import Case
from benchmarks.peers import mclust, script
from benchmarks.timing import Timing, against, best_times, each_iteration, race
from gmmstudio import (
    BayesianGaussianMixture,
    GaussianMixture,
    KMeans,
    analyse,
    compare,
    select_model,
)
from gmmstudio.engine.model.families import families_for
from gmmstudio.files.tables import read_table, write_table
from gmmstudio.options.fit_options import RESAMPLES

SKLEARN = "scikit-learn"


def fitter(estimator: type, X: np.ndarray, k: int, weights=None, **options) -> Callable:
    more = {} if weights is None else {"sample_weight": weights}
    return lambda iterations: estimator(k, tol=0, max_iter=iterations, **options).fit(X, **more)


@cache
def sklearn_iteration(case: Case, budget: float = 0.5) -> float:
    # With a whole start given, this spares it a K-means whose result it would throw away.
    options = case.start | {"init_params": "random_from_data"}
    return each_iteration(fitter(mixture.GaussianMixture, case.X, case.k, **options), budget=budget)


@cache
def sklearn_models(case: Case) -> tuple:
    return script.fit(case.X[:20_000], case.k)


def load(case: Case) -> Iterator[Timing]:
    yield race("load", partial(read_table, case.file), partial(pl.read_csv, case.file), "polars")


def iteration(case: Case) -> Iterator[Timing]:
    """No peer takes missing cells or weights, so these face a plain iteration."""
    for what, X, weights in (
        ("iteration", case.X, None),
        ("iteration, missing cells", case.has_missing, None),
        ("iteration, weights", case.X, case.weights),
    ):
        ours = each_iteration(fitter(GaussianMixture, X, case.k, weights, **case.start))
        yield Timing(what, ours, sklearn_iteration(case), SKLEARN)


def against_me(case: Case, code: str, noise: bool = False, **more) -> Iterator[Timing]:
    if mclust.installed():
        labels = case.rough_labels
        options = {"covariance_type": code, "labels_init": labels, "noise": noise}
        ours = each_iteration(fitter(GaussianMixture, case.X, case.k, **options), least=20, most=20)
        peer = mclust.iteration(case.X, labels, code, noise)
        if peer > 0:  # with too few rows, `me` gives up at once
            yield Timing(f"iteration, {'noise' if noise else code}", ours, peer, "mclust", **more)


def families(case: Case) -> Iterator[Timing]:
    for family in families_for(case.d):
        # One iteration of mclust's on a tilted family of this size takes up to a minute.
        if family.diagonal or case.X.size < 10**7:
            yield from against_me(case, family.code, target=10 if case.n >= 20_000 else None)


def noise(case: Case) -> Iterator[Timing]:
    yield from against_me(case, "VVI" if case.d > 1 else "V", noise=True)


def kmeans(case: Case, **more) -> Iterator[Timing]:
    options = {"init": case.X[: case.k], "tol": 0, "max_iter": 20}
    fits = (partial(each(case.k, **options).fit, case.X) for each in (KMeans, cluster.KMeans))
    yield race("K-means from a start", *fits, SKLEARN, **more)


def variational(case: Case, **more) -> Iterator[Timing]:
    """From the same start."""
    options = {"init_params": "random_from_data", "random_state": 0}

    def fit(estimator: type, iterations: int) -> None:
        estimator(n_components=case.k, tol=0, max_iter=iterations, **options).fit(case.X)

    estimators = BayesianGaussianMixture, mixture.BayesianGaussianMixture
    times = (each_iteration(partial(fit, each)) for each in estimators)
    yield Timing("iteration, variational", *times, SKLEARN, **more)


def search(case: Case) -> Iterator[Timing]:
    """Each side's default: our search, and the peer's one start."""
    for what, estimators in (
        ("search", (GaussianMixture, mixture.GaussianMixture)),
        ("K-means search", (KMeans, cluster.KMeans)),
    ):
        fits = (partial(each(case.k, random_state=0).fit, case.X) for each in estimators)
        yield race(what, *fits, f"{SKLEARN}, one start")


def against_mclust(what: str, ours: float, X: np.ndarray, **more) -> Iterator[Timing]:
    if mclust.installed():
        yield against(what, ours, lambda: mclust.choice(X)[0], "mclust", **more)


def choice(case: Case) -> Iterator[Timing]:
    (ours,) = best_times(partial(select_model, case.X, random_state=0))
    yield from against_mclust("choice of K", ours, case.X)


def bootstrap(case: Case) -> Iterator[Timing]:
    """Larger cases would take both sides many minutes."""
    if mclust.installed() and case.X.size <= 40_000 and case.n > 20 * case.d:
        family = "VVV" if case.d > 1 else "V"
        fit = analyse(case.X, k=case.k, covariance=family, noise="off", bootstrap=RESAMPLES)
        (ours,) = best_times(lambda: replace(fit).uncertainty())
        peer = mclust.bootstrap(case.X, case.k, family, RESAMPLES)
        yield Timing("bootstrap", ours, peer, "mclust", target=10)


def tests(case: Case) -> Iterator[Timing]:
    if mclust.installed() and case.X.size <= 4_000 and case.n > 20 * case.d:
        for family in ("EEE", "VVV") if case.d > 1 else "EV":
            options = {"k": f"1-{case.k}", "covariance": family, "noise": "off", "lrt": RESAMPLES}
            (ours,) = best_times(partial(compare, case.X, **options))
            peer = mclust.tests(case.X, case.k, family, RESAMPLES)
            yield Timing(f"tests of K, {family}", ours, peer, "mclust", target=10)


def predict(case: Case) -> Iterator[Timing]:
    models = GaussianMixture(case.k, random_state=0).fit(case.X[:20_000]), sklearn_models(case)[0]
    yield race("predict", *(partial(model.predict_proba, case.X) for model in models), SKLEARN)


def peer_export(case: Case) -> Callable:
    table, path = pl.read_csv(case.file), case.folder / "peer.csv"
    return partial(script.export, table, *sklearn_models(case), path)


def export(case: Case) -> Iterator[Timing]:
    result, path = case.result, case.folder / "out.csv"
    yield race(
        "export",
        lambda: write_table(path, result.dataset.table, result.assignments()),
        peer_export(case),
        f"{SKLEARN} and polars",
    )


FEATURES = (
    load,
    iteration,
    families,
    noise,
    kmeans,
    variational,
    search,
    choice,
    bootstrap,
    tests,
    predict,
    export,
)
