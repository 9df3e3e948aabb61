"""What the estimators tell their caller during a fit: warnings and, if verbose, progress."""

import warnings
from pathlib import Path

from gmmstudio.estimators.scikit_learn import convergence_warning
from gmmstudio.options.fit_options import Ending

_OWN_FILES = (str(Path(__file__).parent),)


def warn(message: str, convergence: bool = False) -> None:
    """Warn at the line that called the library."""
    category = convergence_warning() if convergence else UserWarning
    warnings.warn(message, category, skip_file_prefixes=_OWN_FILES)


def print_iteration(iteration: int, ending: Ending | None, figure: str = "") -> None:
    """One line of progress, such as "Iteration 12, inertia 3.5: converged"."""
    state = {None: "", Ending.CAP: ": not converged"}.get(ending, ": converged")
    print(f"Iteration {iteration}{figure and ', '}{figure}{state}")
