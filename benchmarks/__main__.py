"""Times every feature beside its peer, and prints the ratios, worst first. Needs a display."""

import argparse
import secrets
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import command_line, launches, library, targets, window
from benchmarks.cases import COLUMNS, ROWS, Case
from benchmarks.frames import frames
from benchmarks.gestures import gestures
from benchmarks.timing import Timing
from gmmstudio.engine.warm_up import warm_up

ROUTES = {"library": library, "command": command_line, "window": window}
TARGETS = (
    *(targets.iteration, targets.kmeans, targets.choice),
    *(frames, gestures, launches.launch, launches.iris, launches.memory),
)


def measure(options: argparse.Namespace, folder: Path) -> Iterator[Timing]:
    def wanted(group: str, part) -> bool:
        return not options.parts or bool({group, f"{group}.{part.__name__}"} & set(options.parts))

    warm_up()
    for part in TARGETS:
        if wanted("targets", part):
            yield from part(options.seed, folder)
    for n, d in product(options.rows, options.columns):
        case = Case(n, d, options.seed, folder)
        for route, module in ROUTES.items():
            for part in module.FEATURES:
                for timing in part(case) if wanted(route, part) else ():
                    yield replace(timing, what=f"{route}: {timing.what}, {case}")
        for remembered in (library.sklearn_iteration, library.sklearn_models):
            remembered.cache_clear()


def line(timing: Timing) -> str:
    ratio = f"{'>' * timing.cut_short}{timing.ratio:.{2 if timing.ratio < 10 else 0}f}"
    ours, peer = (timing.unit(each) for each in (timing.ours, timing.peer))
    missed = timing.target and timing.ratio < timing.target and not timing.cut_short
    target = f"target {timing.target:g}{', MISSED' * bool(missed)}" if timing.target else ""
    remarks = "; ".join(filter(None, (timing.peer_name, target, timing.note)))
    return f"{ratio:>7}  {timing.what:<54}{ours:>12}{peer:>12}  {remarks}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", help="targets, library, command or window; or one, as in library.load")
    add("--rows", type=int, nargs="+", default=ROWS)
    add("--columns", type=int, nargs="+", default=COLUMNS)
    add("--seed", type=int, default=secrets.randbelow(10_000), help="(a new one)")
    options, timings = parser.parse_args(), []
    warnings.simplefilter("ignore")  # runs of a fixed length do not converge
    with TemporaryDirectory() as folder:
        for timing in measure(options, Path(folder)):
            print(line(timing), file=sys.stderr, flush=True)
            timings.append(timing)
    print(f"\n{'ratio':>7}  {f'seed {options.seed}':<54}{'ours':>12}{'peer':>12}")
    print("\n".join(map(line, sorted(timings, key=lambda timing: timing.ratio))))


if __name__ == "__main__":
    main()
