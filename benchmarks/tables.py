"""Loading and export beside bare polars: python -m benchmarks.tables [ROWS ...]"""

import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from gmmstudio.files.tables import read_table, write_table


def best_times(*jobs: Callable[[], object], repeats: int) -> list[float]:
    """The jobs take turns, so that a busy machine slows them alike."""
    times = np.empty((repeats, len(jobs)))
    for repeat, at in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[at]()
        times[repeat, at] = time.perf_counter() - start
    return list(times.min(axis=0))


def longest_stall(job: Callable[[], object]) -> float:
    """The longest that this thread is kept waiting while another does the job."""
    worker = threading.Thread(target=job)
    longest, last = 0.0, time.perf_counter()
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    return longest


def measure(n_rows: int, folder: Path) -> None:
    random = np.random.default_rng(0)
    source, target = folder / "in.csv", folder / "out.csv"
    pl.DataFrame(random.normal(size=(n_rows, 4)).round(6)).write_csv(source)
    repeats = 5 if n_rows <= 2_000_000 else 2

    load = best_times(lambda: read_table(source), lambda: pl.read_csv(source), repeats=repeats)
    stall = longest_stall(lambda: read_table(source))
    table = read_table(source)
    extra = {
        "cluster": pl.Series(random.integers(1, 4, n_rows)),
        "p_1": pl.Series(random.random(n_rows)),
    }
    bare = pl.read_csv(source).with_columns(**extra)
    export = best_times(
        lambda: write_table(target, table, extra), lambda: bare.write_csv(target), repeats=repeats
    )

    print(f"{n_rows:,} × 4, {source.stat().st_size / 1e6:.0f} MB")
    for name, (ours, polars) in (("load", load), ("export", export)):
        print(f"  {name:<7}{ours:6.2f} s, polars {polars:5.2f} s: {ours / polars:.2f}× (target 2×)")
    print(f"  longest stall of another thread during a load: {stall * 1000:.0f} ms")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for rows in sys.argv[1:] or ["2000000"]:
            measure(int(rows), Path(scratch))
