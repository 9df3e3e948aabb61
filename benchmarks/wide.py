"""The default fit of wide tables, as a whole command beside mclust's: `python -m benchmarks.wide`.

Tables are generated from a seed, or come from a folder like that of `benchmarks.groups`.
"""

import argparse
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.command_line import gmmstudio, timed
from benchmarks.groups import in_folder, score
from benchmarks.peers import mclust
from benchmarks.timing import against

SHAPES = (  # rows, columns, groups and common factors
    *((120, 25, 2, 0), (350, 35, 5, 2), (2000, 30, 4, 3), (500, 60, 1, 4), (1000, 100, 3, 5)),
    *((100, 200, 3, 0), (200, 500, 5, 4), (300, 1000, 3, 0)),
)


def generated(seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each factor spreads the rows further than the groups lie apart."""
    rng = np.random.default_rng(seed)
    for n, d, k, q in SHAPES:
        labels, apart = rng.integers(k, size=n), 8 * max(d * k / n, 1) ** 0.25
        means = rng.normal(size=(k, d)) * apart / np.sqrt(2 * d)
        common = rng.normal(size=(n, q)) @ rng.normal(size=(q, d))
        points = (means[labels] + common + rng.normal(size=(n, d))) * rng.lognormal(size=d)
        yield f"{k} groups, {q} factors", points.round(5), labels


def peak_megabytes(*words: object) -> float:
    """Measured from a small process, since Linux counts a child's copy of its parent."""
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code, *map(str, words)]))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.wide", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--busy", action="store_true", help="while another program has one core")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000), help="(a new one)")
    options, ratios = parser.parse_args(), []
    tables = in_folder(options.folder) if options.folder else generated(options.seed)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        if options.busy:
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        file = Path(folder, "table.csv")
        for name, points, labels in tables:
            ari, _, model = score(points, labels, file)
            command = "fit", file, "--columns", file.read_text().partition("\n")[0]
            peer = partial(timed, *mclust.whole_process(file))
            timing = against(name, gmmstudio(*command), peer, "mclust")
            memory = peak_megabytes(sys.executable, "-m", "gmmstudio", *command)
            ratios.append(timing.ratio)
            print(
                f"{name:<22}{len(points):>5} × {points.shape[1]:<5}{timing.ours:6.2f} s"
                f"{timing.peer:6.2f} s {'>' if timing.cut_short else ' '}{timing.ratio:5.2f}"
                f"{memory:5.0f} MB  ARI {ari:5.2f}  {model}",
                flush=True,
            )
    print(f"{options.folder or f'seed {options.seed}'}: median ratio {median(ratios):.2f}")


if __name__ == "__main__":
    main()
