"""t components and the functions of a column, against SciPy and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.bound import Bound
from gmmstudio.engine.fit import fit
from gmmstudio.engine.model.component import sample_from, squared_radius
from gmmstudio.engine.model.families import families_for
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.engine.selection.transforms import choose_functions
from gmmstudio.options.fit_options import Distribution, Noise, Seeding, Spec, Stopping
from tests.clouds import tilted, with_gaps

SCALES = np.array([[[2, 0.7, 0], [0.7, 1, 0.2], [0, 0.2, 0.5]], np.eye(3)])
HEAVY = Mixture(np.array([0.3, 0.7]), np.array([[0.0, 0, 0], [4, 1, -2]]), SCALES, dof=5.0)


def t_spec(k, covariance="VVV", **options):
    fixed = {"distribution": Distribution.T, "noise": Noise.OFF}
    return Spec(k=(k, k), covariance=covariance, **fixed, **options)


@pytest.mark.parametrize("share", [0, 0.3])
def test_the_density_is_scipys_on_the_cells_that_a_row_has(share):
    X = with_gaps(tilted(70, 3)[0], share)
    expected = [
        logsumexp(
            [
                stats.multivariate_t(mean[seen], scale[np.ix_(seen, seen)], 5).logpdf(row[seen])
                for mean, scale in zip(HEAVY.means, SCALES, strict=True)
            ],
            b=HEAVY.weights,
        )
        for row, seen in zip(X, ~np.isnan(X), strict=True)
    ]
    assert score_rows(HEAVY, Rows(X)).log_density == pytest.approx(expected, abs=1e-9)


def test_one_t_is_scipys_maximum_likelihood_fit():
    values = 3 + 2 * np.random.default_rng(0).standard_t(4, 2000)
    found = fit(Rows(values[:, None]), t_spec(1, "V", dof=4.0)).solution.end.mixture
    _, centre, scale = stats.t.fit(values, fdf=4)
    assert (found.means.item(), found.covariances.item() ** 0.5) == pytest.approx(
        (centre, scale), abs=1e-3
    )


@pytest.mark.parametrize("family", [each.code for each in families_for(3)])
@pytest.mark.parametrize("share", [0, 0.15])
def test_em_for_t_components_never_lowers_the_likelihood(family, share):
    rows = Rows(with_gaps(sample_from(HEAVY, 300, np.random.default_rng(1))[0], share))
    briefly = Stopping(tolerance=0, max_iterations=25)
    steps = fit(rows, t_spec(2, family, start=Seeding.KMEANS, stopping=briefly)).steps()
    assert np.diff([step.log_likelihood for step in steps]).min() > -1e-7


def test_the_bound_of_a_t_mixture_lies_between_two_steps_likelihoods():
    rows = Rows(sample_from(HEAVY, 300, np.random.default_rng(1))[0])
    before, after, *_ = fit(rows, t_spec(2, start=Seeding.RANDOM_ROWS)).steps()
    bound = Bound.at(before.mixture, rows)
    assert before.log_likelihood < bound(after.mixture) < after.log_likelihood
    assert bound(before.mixture.towards(after.mixture, 0.9)) < bound(after.mixture)


def test_the_degrees_of_freedom_are_recovered():
    rows = Rows(sample_from(HEAVY, 6000, np.random.default_rng(2))[0])
    assert fit(rows, t_spec(2)).problem.component.dof == 5


def test_typicality_is_uniform_and_ellipses_hold_their_share():
    one = Mixture(np.ones(1), np.zeros((1, 2)), np.eye(2)[None], dof=4.0)
    rows = Rows(sample_from(one, 20_000, np.random.default_rng(0))[0])
    assert stats.kstest(score_rows(one, rows).typicality(rows), "uniform").pvalue > 0.01
    assert squared_radius(0.95, 4) == pytest.approx(2 * stats.f.ppf(0.95, 2, 4))


@pytest.mark.parametrize("name", ["log", "sqrt", "arcsinh", "arcsinh:150", "logit"])
@given(st.floats(0.01, 0.99))
def test_a_function_has_its_inverse_and_its_slope(name, x):
    function = Function.named(name)
    below, at, above = function(x + np.array([-1e-6, 0, 1e-6]))
    assert function.inverse(at) == pytest.approx(x)
    assert function.log_slope_at(at) == pytest.approx(np.log((above - below) / 2e-6), abs=1e-5)
    assert Function.named(str(function)) == function


COLUMNS = {
    "log": lambda rng: rng.lognormal(3, 0.8, 800),
    "sqrt": lambda rng: rng.poisson(np.repeat([3, 25], [650, 150])),
    "arcsinh": lambda rng: rng.lognormal(3, 1, 800) * (rng.random(800) > 0.3),
    "none: a bell": lambda rng: rng.normal(50, 5, 800),
    "none: skewed only by its groups": lambda rng: rng.normal(np.repeat([20, 60], [700, 100]), 3),
    "none: a narrow group in a wide one": lambda rng: np.append(
        rng.normal(10, 0.6, 1200), rng.normal(14, 3, 800)
    ),
    "none: a rating": lambda rng: rng.geometric(0.5, 800).clip(1, 7),
    "none: below zero": lambda rng: rng.lognormal(0, 1, 800) - 1,
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_the_function_chosen_for_a_column(kind):
    column = COLUMNS[kind](np.random.default_rng(0)).astype(float)
    assert choose_functions([column])[0].name == kind.split(":")[0]
