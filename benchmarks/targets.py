"""The engine at the sizes that have targets."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks import library
from benchmarks.cases import Case
from benchmarks.peers import armadillo
from benchmarks.timing import Timing, best_times, each_iteration
from gmmstudio import GaussianMixture, select_model
from gmmstudio.resources import SAMPLE_DATA

_REFERENCE = Path(__file__).parents[2] / "shared" / "reference"
_BUDGET = 3  # seconds


def _named(case: Case, timing: Timing) -> Timing:
    return replace(timing, what=f"{timing.what}, {case}, K={case.k}")


def iteration(seed: int, folder: Path) -> Iterator[Timing]:
    for n, d, k, target in (
        (1_000_000, 2, 8, 100),
        (100_000, 8, 8, 25),
        (50_000, 32, 8, 8),
        (1_000, 2, 3, 25),
    ):
        case = Case(n, d, seed, folder, k)
        fit = library.fitter(GaussianMixture, case.X, k, **case.start)
        timing = partial(Timing, "iteration", each_iteration(fit, budget=_BUDGET))
        peer = library.sklearn_iteration(case, _BUDGET)
        yield _named(case, timing(peer, library.SKLEARN, target))
        if armadillo.installed():
            yield _named(case, timing(armadillo.iteration(case), "Armadillo", 2))
    for n in (200_000, 1_000_000):
        case = Case(n, 2, seed, folder, 10)
        yield _named(case, next(library.variational(case, target=20)))


def kmeans(seed: int, folder: Path) -> Iterator[Timing]:
    for n, d, target in ((1_000_000, 2, 2), (200_000, 8, 1), (100_000, 32, 1)):
        case = Case(n, d, seed, folder, 8)
        yield _named(case, next(library.kmeans(case, target=target)))


def choice(_seed: int, _folder: Path) -> Iterator[Timing]:
    """On real data."""
    targets = {SAMPLE_DATA / name: 2 for name in ("iris", "faithful", "wine")}
    targets |= {_REFERENCE / name: 5 for name in ("engytime", "s1", "s3")}
    for path, target in (targets | {_REFERENCE / "galaxies": None}).items():
        if path.with_suffix(".csv").exists():
            table = pl.read_csv(path.with_suffix(".csv"))
            numbers = table.drop("label", "cultivar", "class", strict=False)
            X = numbers.select(pl.selectors.numeric()).to_numpy().astype(float)
            (ours,) = best_times(partial(select_model, X, random_state=0), budget=1.5)
            yield from library.against_mclust(f"choice of K, {path.name}", ours, X, target=target)
