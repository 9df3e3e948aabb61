import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.families import MULTIVARIATE, family_named
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.monitor import Monitor
from gmmstudio.engine.search.local_optima import replay
from gmmstudio.engine.search.multi_start import search
from gmmstudio.engine.selection.choice import select
from gmmstudio.errors import Cancelled
from gmmstudio.options.fit_options import Criterion, Stopping
from tests.clouds import tilted, triangle

PROBLEM = Problem(Rows(tilted(k=5)[0]), Gaussian(family_named("full")))
JOBS = {
    "search": lambda monitor: search(PROBLEM, 4, 0, Stopping(), monitor),
    "select": lambda monitor: select(
        PROBLEM, None, MULTIVARIATE, Criterion.BIC, 0, Stopping(), monitor
    ),
}

FITS = """
import gmmstudio
from tests.clouds import tilted
X = tilted(60_000, 4, 5)[0]
print(gmmstudio.GaussianMixture(5, random_state=1).fit(X).covariances_.tolist())
print(gmmstudio.KMeans(5, random_state=1).fit(X).cluster_centers_.tolist())
print(gmmstudio.select_model(X[:500], random_state=1).table)
"""


def test_results_do_not_depend_on_the_number_of_threads():
    def fits(threads):
        environment = os.environ | {"NUMBA_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
        root = Path(__file__).parents[2]
        return subprocess.check_output([sys.executable, "-c", FITS], env=environment, cwd=root)

    assert fits("1") == fits("5")


def test_rival_solutions_are_kept_best_first():
    rivals = search(Problem(Rows(triangle()[0]), Gaussian(family_named("full"))), 2, 0, Stopping())
    assert len(rivals) >= 3  # any two of the three clusters can be merged
    assert [one.rank for one in rivals] == sorted(one.rank for one in rivals)


def test_with_many_rows_the_estimated_figures_are_close_and_the_winners_are_exact():
    rows = Rows(tilted(150_000, 2, 3)[0])
    families = [family_named("EEE"), family_named("VVV")]
    chosen = select(
        Problem(rows, Gaussian(families[1])), range(1, 5), families, Criterion.BIC, 0, Stopping()
    )
    errors = [
        abs(one.criteria.log_likelihood - score_rows(one.mixture, rows).log_density.sum())
        for one in sorted(chosen.candidates, key=lambda one: one.criteria.bic)
    ]
    assert chosen.solutions[0].end.mixture.k == 3
    assert errors[0] < 1e-6 < max(errors) < 0.01 * rows.n


def test_a_replay_runs_from_the_winning_start_to_the_winning_end():
    best = search(PROBLEM, 5, 0, Stopping())[0]
    steps = list(replay(PROBLEM, best, Stopping()))
    assert np.array_equal(steps[0].mixture.covariances, best.start.covariances)
    assert np.array_equal(steps[-1].mixture.covariances, best.end.mixture.covariances)
    assert np.diff([step.log_likelihood for step in steps]).min() >= 0


@pytest.mark.parametrize("job", JOBS)
def test_progress_and_the_best_so_far_are_reported(job):
    monitor, fractions, leaders = Monitor(), [], []
    monitor.advance, monitor.report_best = fractions.append, leaders.append
    JOBS[job](monitor)
    assert leaders
    assert fractions == sorted(fractions)
    assert 0 < fractions[0] < fractions[-1] <= 1


@pytest.mark.parametrize("job", JOBS)
def test_a_job_can_be_cancelled(job):
    class Cancelling(Monitor):
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks > 20:
                raise Cancelled

    with pytest.raises(Cancelled):
        JOBS[job](Cancelling())
