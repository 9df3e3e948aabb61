"""Whether the data really prefers the search's best solution to its rivals."""

import math
from collections.abc import Iterator

import numpy as np

from gmmstudio.analysis.notices import Notice, try_solution
from gmmstudio.analysis.run import Run
from gmmstudio.engine.metrics import agreement
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import score_rows

_CLEAR_LEAD = 2.0  # standard errors
_MUCH = 0.15  # of the rows


def close_rival(run: Run) -> Iterator[Notice]:
    """Names a rival that differs much, if Vuong's test (1989) cannot tell it from the best."""
    if run.settings.solution != 1 or len(run.fit.rivals) < 2:
        return
    rows, (best, *others) = run.dataset.rows, run.fit.rivals
    sample, weights = Rows(rows.values[rows.glimpse]), rows.weights_of(rows.glimpse)
    ours, close = score_rows(best.end.mixture, sample), []
    for number, rival in enumerate(others, 2):
        if rival.collapsed or rival.reached < best.reached / 2:  # a stray find is no news
            continue
        theirs = score_rows(rival.end.mixture, sample)
        leads = ours.log_density - theirs.log_density
        error = math.sqrt(rows.total_weight * np.cov(leads, aweights=weights + 1e-300, ddof=0))
        lead = best.end.log_likelihood - rival.end.log_likelihood
        moved = 1 - agreement(ours.labels + 1, theirs.labels + 1).accuracy
        if lead < _CLEAR_LEAD * error and moved > _MUCH:
            close.append((-rival.reached, number, moved))
    if close:
        _, number, moved = min(close)
        yield Notice(
            f"Solution {number} fits about as well, yet groups {moved:.0%} of the rows otherwise. "
            "The data does not settle which is right, so look at both.",
            try_solution(number),
        )
