"""Times Armadillo's `gmm_full`, built for this machine and with all its cores."""

import os
import subprocess
from pathlib import Path

from benchmarks.cases import Case

_SOURCE = Path(__file__).with_name("gmm_full.cpp")
_FLAGS = ("-O3", "-march=native", "-fopenmp", "-DARMA_NO_DEBUG", "-larmadillo")
_ITERATIONS = 4  # few enough that it does not converge and stop


def installed() -> bool:
    return Path("/usr/include/armadillo").exists()


def iteration(case: Case) -> float:
    program, data = case.folder / "gmm_full", case.folder / "rows"
    if not program.exists():
        subprocess.run(["g++", _SOURCE, "-o", program, *_FLAGS], check=True)
    case.X.tofile(data)
    command = [program, data, *map(str, (case.n, case.d, case.k, _ITERATIONS))]
    # Its own threads call BLAS, whose threads would only get in their way.
    return float(subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}))
