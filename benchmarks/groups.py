"""Scores the default fit against known groups: `python -m benchmarks.groups [FOLDER]`.

A folder holds tables named KIND-NAME.csv or .csv.gz, each with a `label` column. Without one,
tables are generated from a seed.
"""

import argparse
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from gmmstudio import analyse
from gmmstudio.engine.warm_up import warm_up

FORMS = {  # of one group, from its centre (d,)
    "gaussian": lambda rng, centre, size: centre + rng.standard_normal(size),
    "lognormal": lambda rng, centre, size: np.exp(0.6 * (centre + rng.standard_normal(size))),
    "heavy": lambda rng, centre, size: 1.3 * centre + rng.standard_t(3, size),
    "gamma": lambda rng, centre, size: 1.3 * centre + rng.gamma(2, 0.8, size),
    "flat": lambda rng, centre, size: centre + rng.uniform(-1.7, 1.7, size),
    "ratings": lambda rng, centre, size: np.clip(
        np.round(4 + 0.6 * (centre + rng.standard_normal(size))), 1, 7
    ),
    "counts": lambda rng, centre, size: rng.poisson((4 + centre / 2).clip(0.5) ** 2, size),
}


def groups(rng, form, k, d, n, apart=5.0):
    """K groups of one form, whose nearest two centres are so many standard deviations apart."""
    centres = rng.standard_normal((1, d))
    while len(centres) < k:
        direction = rng.standard_normal(d)
        new = rng.choice(centres) + apart * direction / np.linalg.norm(direction)
        if np.linalg.norm(centres - new, axis=1).min() >= 0.999 * apart:
            centres = np.vstack([centres, new])
    labels = rng.choice(k, n, p=rng.dirichlet(np.full(k, 8)))
    return FORMS[form](rng, (centres - centres.mean(axis=0))[labels], (n, d)), labels


def generated(seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(seed)
    for n in (400, 3000):
        for form in list(FORMS)[1:]:
            d = int(rng.integers(4, 8) if form == "ratings" else rng.integers(2, 6))
            yield f"skewed-{form}{n}", *groups(rng, form, 3, d, n)
            yield f"one-{form}{n}", *groups(rng, form, 1, d, n)
        points, labels = groups(rng, "gaussian", 3, 2, n)
        yield f"skewed-junk{n}", np.hstack([points, rng.random((n, 6))]), labels
        yield (
            f"one-junk{n}",
            np.hstack([rng.standard_normal((n, 2)), rng.random((n, 6))]),
            0 * labels,
        )
        for k in (4, 9, 16):
            yield f"blobs-{k}of{n}", *groups(rng, "gaussian", k, 2 + k % 2, n + 40 * k)
        state = int(rng.integers(2**31))
        yield f"shapes-moons{n}", *datasets.make_moons(n, noise=0.07, random_state=state)
        rings = datasets.make_circles(n, noise=0.05, factor=0.5, random_state=state)
        yield f"shapes-rings{n}", *rings
        turns, arms = rng.uniform(1, 7, n), rng.integers(2, size=n)
        spirals = turns * np.array([np.cos(turns + np.pi * arms), np.sin(turns + np.pi * arms)])
        yield f"shapes-spirals{n}", spirals.T + 0.2 * rng.standard_normal((n, 2)), arms


def in_folder(folder: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for path in sorted(folder.glob("*.csv*")):
        table = pl.read_csv(path, infer_schema_length=None)
        yield path.name.split(".")[0], table.drop("label").to_numpy(), table["label"].to_numpy()


def score(points, labels, file: Path) -> tuple[float, float, str]:
    """The ARI or, for one group, whether the table is left whole; the seconds; and the model."""
    table = pl.DataFrame(points.astype(float), orient="row")
    table.write_csv(file)
    start = time.perf_counter()
    result = analyse(file, columns=table.columns).precomputed()
    seconds, found = time.perf_counter() - start, result.assignments()["cluster"].to_numpy()
    whole = len(set(found) - {0}) == 1 and np.mean(found > 0) >= 0.9
    value = float(whole) if len(set(labels)) == 1 else adjusted_rand_score(labels, found)
    model = f"{found.max()} of {len(set(labels))} groups, K = {result.run.fit.start.k}"
    return value, seconds, f"{model}, {result.model.family.code}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.groups", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--only", default="", help="a part of the tables' names")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000), help="(a new one)")
    options = parser.parse_args()
    tables = in_folder(options.folder) if options.folder else generated(options.seed)
    warm_up()
    by_kind = defaultdict(list)
    with TemporaryDirectory() as folder:
        for name, points, labels in (each for each in tables if options.only in each[0]):
            value, seconds, model = score(points, labels, Path(folder, "table.csv"))
            by_kind[name.split("-")[0]].append((value, seconds))
            print(f"{name:<28}{value:6.2f}{seconds:7.2f} s  {model}", flush=True)
    print(options.folder or f"seed {options.seed}")
    for kind, scores in sorted(by_kind.items()):
        values, times = zip(*scores, strict=True)
        print(f"{kind:<8}{len(values):3} tables{mean(values):7.3f}{sum(times):7.1f} s in all")


if __name__ == "__main__":
    main()
