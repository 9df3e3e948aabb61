import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.collapse import recovering_steps
from gmmstudio.engine.em.loop import converge, em_steps
from gmmstudio.engine.em.starts import seed_centres, start_from_centres
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.families import MULTIVARIATE, family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import blend_colours, score_rows
from gmmstudio.options.fit_options import Ending, Seeding, Stopping
from tests.clouds import ari, log_likelihood, tilted, triangle, with_gaps

FULL = family_named("full")
every_family = pytest.mark.parametrize("family", MULTIVARIATE, ids=lambda family: family.code)


def started(X, family=FULL, k=3, noise=False, seed=0):
    problem = Problem(Rows(X), Gaussian(family), noise=noise)
    centres = seed_centres(problem.rows, k, Seeding.RANDOM_ROWS, np.random.default_rng(seed))
    return problem, start_from_centres(problem, centres)


def parameters(mixture):
    return mixture.weights, mixture.means, mixture.covariances


@every_family
@given(st.integers(0, 999), st.integers(1, 5), st.booleans(), st.booleans())
def test_the_likelihood_never_falls(family, seed, d, gaps, noise):
    X = with_gaps(tilted(300, d, seed=seed)[0], 0.15 * gaps, seed)
    problem, start = started(X, family, noise=noise, seed=seed)
    steps = list(em_steps(problem, start, Stopping(tolerance=0, max_iterations=15)))
    assert [step.iteration for step in steps] == list(range(16))
    assert np.diff([step.log_likelihood for step in steps]).min() > -1e-7  # rounding


@every_family
@pytest.mark.parametrize("gaps", [0, 0.25])
def test_each_step_holds_its_own_likelihood(family, gaps):
    X = with_gaps(tilted(101)[0], gaps)
    for step in em_steps(*started(X, family), Stopping(max_iterations=2)):
        expected = log_likelihood(X, *parameters(step.mixture))
        assert step.log_likelihood == pytest.approx(expected, rel=1e-11)


@every_family
def test_acceleration_never_goes_downhill_and_ends_where_plain_em_rests(family):
    problem, start = started(tilted()[0], family)
    heights = [
        converge(problem, start, Stopping(max_iterations=n)).log_likelihood for n in range(25)
    ]
    assert np.diff(heights).min() >= 0
    end = converge(problem, start, Stopping())
    *_, further = em_steps(problem, end.mixture, Stopping(tolerance=0, max_iterations=20))
    assert further.log_likelihood == pytest.approx(end.log_likelihood, abs=1e-3)


@pytest.mark.parametrize(("code", "free"), [("VVV", 1), ("VVI", np.eye(3))])
def test_with_missing_cells_em_ends_at_a_maximum_of_the_observed_likelihood(code, free):
    X = with_gaps(tilted(300, 3, 2)[0], 0.3)
    end = converge(*started(X, family_named(code), k=2), Stopping(tolerance=1e-13))
    weights, means, covariances = parameters(end.mixture)
    random = np.random.default_rng(0)
    for _ in range(5):
        bend = 1e-4 * free * random.normal(size=covariances.shape)
        nudges = np.array([1e-4, -1e-4]), 1e-4 * random.normal(size=means.shape), bend + bend.mT
        for sign in (1, -1):
            nudged = weights + sign * nudges[0], means + sign * nudges[1]
            assert log_likelihood(X, *nudged, covariances + sign * nudges[2]) < end.log_likelihood


@pytest.mark.parametrize("rule", [Ending.LIKELIHOOD, Ending.MEANS, Ending.PARAMETERS])
def test_a_run_says_why_it_stopped(rule):
    problem, start = started(tilted()[0])
    *earlier, last = em_steps(problem, start, Stopping(rule, 1e-6))
    assert (last.ending, last.converged) == (rule, True)
    assert not any(step.ending for step in earlier)
    *_, capped = em_steps(problem, start, Stopping(rule, 1e-6, 2))
    assert (capped.ending, capped.iteration, capped.converged) == (Ending.CAP, 2, False)


def test_given_centres_are_the_means_and_their_nearest_rows_give_the_rest():
    X, _ = triangle()
    nearest = np.square(X[:, None] - X[:3]).sum(axis=2).argmin(axis=1)
    start = start_from_centres(Problem(Rows(X), Gaussian(FULL)), X[:3])
    assert np.array_equal(start.means, X[:3])
    assert np.allclose(start.weights, np.bincount(nearest) / len(X))
    assert np.allclose(start.covariances, [np.cov(X[nearest == k].T, bias=True) for k in range(3)])


@pytest.mark.parametrize("seeding", Seeding)
def test_every_seeding_gives_distinct_centres_on_much_repeated_rows(seeding):
    X = np.repeat([[0.0, 0], [1, 0], [0, 1]], [500, 1, 1], axis=0)
    centres = seed_centres(Rows(X), 3, seeding, np.random.default_rng(0))
    assert np.array_equal(np.unique(centres, axis=0), np.unique(X, axis=0))


def test_an_empty_component_is_restarted():
    X, classes = triangle()
    start = Mixture(
        np.full(3, 1 / 3), np.array([[0.0, 0], [5, 3], [900, 900]]), np.array([np.eye(2)] * 3)
    )
    steps = list(recovering_steps(Problem(Rows(X), Gaussian(FULL)), start, Stopping()))
    assert sum(step.reseeded for step in steps) == 1
    assert ari(classes, score_rows(steps[-1].mixture, Rows(X)).labels) > 0.98


def test_a_long_run_holds_no_array_of_rows_by_components():
    n, k = 200_000, 24
    X = np.random.default_rng(0).normal(size=(n, 2))
    started(X[:500], k=k)  # the compiler's memory is not the fit's
    tracemalloc.start()
    steps = list(em_steps(*started(X, k=k), Stopping(tolerance=0, max_iterations=20)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(steps) == 21
    assert peak < 8 * n * k / 4


def test_colours_are_blended_by_responsibility():
    problem, start = started(tilted(77)[0])
    palette = np.array([[255.0, 0, 0], [0, 255, 0], [0, 0, 255], [9, 9, 9]])
    colours = blend_colours(start, problem.rows, palette)[:, None] >> [16, 8, 0] & 255
    shares = score_rows(start, problem.rows, probabilities=True).probabilities
    assert np.abs(colours - 255 * shares).max() <= 0.5 + 1e-9
