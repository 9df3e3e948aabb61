from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax, xlogy
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from gmmstudio import Recipe, analyse
from gmmstudio.analysis.teaching.truth import Truth, supervised_fit
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.bound import Bound
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.resources import SAMPLES


def random_mixture(rng, k, d):
    roots = rng.normal(size=(k, d, d))
    covariances = roots @ roots.transpose(0, 2, 1) + np.eye(d)
    return Mixture(rng.dirichlet(np.full(k, 3)), rng.normal(size=(k, d)), covariances)


def log_joint(mixture, points):
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    return np.array([np.log(w) + multivariate_normal(m, c).logpdf(points) for w, m, c in parts]).T


@given(st.integers(1, 4), st.integers(1, 3), st.integers(0, 1000))
def test_the_bound_is_jensens(k, d, seed):
    rng = np.random.default_rng(seed)
    points, old, new = (
        rng.normal(size=(70, d)),
        random_mixture(rng, k, d),
        random_mixture(rng, k, d),
    )
    shares = softmax(log_joint(old, points), axis=1)
    expected = (shares * log_joint(new, points) - xlogy(shares, shares)).sum()
    assert Bound.at(old, Rows(points))(new) == pytest.approx(expected, rel=1e-10)


@given(st.booleans(), st.booleans(), st.integers(0, 1000))
def test_it_lies_below_the_likelihood_and_touches_it_after_the_e_step(gaps, noise, seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(70, 3))
    points[rng.random(points.shape) < 0.2 * gaps] = np.nan
    rows, mixtures = Rows(points), [random_mixture(rng, 3, 3) for _ in range(2)]
    old, new = (m.with_noise(rng.uniform(0.1, 0.3), rows.box) if noise else m for m in mixtures)
    bound = Bound.at(old, rows)
    assert bound(old) == pytest.approx(bound.log_likelihood)
    assert bound(new) <= Bound.at(new, rows).log_likelihood


def test_each_m_step_raises_the_bound():
    result = analyse(Recipe("overlapping"), k=3, covariance="VEV", start="random", max_iter=20)
    steps = [state.em for state in result.run.timeline()][:21]
    for old, new in pairwise(steps):
        raised = Bound.at(old.mixture, result.dataset.rows)(new.mixture)
        assert old.log_likelihood < raised <= new.log_likelihood


def test_the_supervised_fit_is_discriminant_analysis():
    dataset = analyse(SAMPLES["Iris"], k=1, covariance="full", standardize=False).dataset
    expected = LinearDiscriminantAnalysis("lsqr").fit(dataset.rows.values, dataset.classes)
    fit = supervised_fit(dataset, family_named("tied"))
    np.testing.assert_allclose(fit.means, expected.means_)
    np.testing.assert_allclose(fit.covariances[0], expected.covariance_)


def test_the_truth_of_generated_data_is_its_population_not_its_sample():
    recipe = Recipe("two-blobs", n=20)
    truth = Truth(analyse(recipe, k=1).dataset, recipe).mixture
    np.testing.assert_allclose(truth.means, [[-1, -1], [1, 1]], atol=0.02)
    np.testing.assert_allclose(truth.covariances, [np.eye(2)] * 2, atol=0.02)
