"""Factor-analytic covariances, against full matrices and scikit-learn's factor analysis."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import FactorAnalysis

from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.loop import converge, em_steps
from gmmstudio.engine.em.starts import start_from_labels
from gmmstudio.engine.model import covariances
from gmmstudio.engine.model.component import Gaussian, sample_from
from gmmstudio.engine.model.covariances import Factored
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.mixture import Mixture, padded
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Stopping

TIGHT = Stopping(tolerance=1e-12)


def factor_mixture(rng, k=3, d=12, q=2):
    spreads = Factored(rng.uniform(0.5, 2, (k, d)), rng.normal(size=(k, q, d)))
    return Mixture(rng.dirichlet(np.full(k, 20)), 0.7 * rng.normal(size=(k, d)), spreads)


def with_matrices(mixture):
    return replace(mixture, spreads=mixture.covariances)


def with_gaps(points, rng, share):
    return np.where(rng.random(points.shape) < share, np.nan, points)


@pytest.mark.parametrize("q", [0, 1, 4])
@pytest.mark.parametrize("dof", [np.inf, 5.0])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_density_is_that_of_the_full_matrices(q, dof, missing):
    rng = np.random.default_rng(q)
    mixture = replace(factor_mixture(rng, d=70, q=q), dof=dof)
    rows = Rows(with_gaps(sample_from(mixture, 100, rng)[0], rng, missing))
    ours, full = (score_rows(each, rows).log_density for each in (mixture, with_matrices(mixture)))
    assert ours == pytest.approx(full, rel=1e-10)


def test_one_component_is_factor_analysis():
    rng = np.random.default_rng(1)
    points, labels = sample_from(factor_mixture(rng, k=1, q=3), 500, rng)
    theirs = FactorAnalysis(3, tol=1e-10, svd_method="lapack", max_iter=10_000).fit(points)
    for code in ("EEF3", "VEF3", "VVF3"):
        problem = Problem(Rows(points), Gaussian(family_named(code)))
        end = converge(problem, start_from_labels(problem, labels, 1), TIGHT)
        assert end.log_likelihood == pytest.approx(theirs.loglike_[-1], abs=1e-5)
        assert end.mixture.covariances[0] == pytest.approx(theirs.get_covariance(), abs=1e-3)
        assert problem.n_parameters(1) == 12 + 12 + 12 * 3 - 3


@pytest.mark.parametrize("code", ["EEF2", "VEF2", "VVF2"])
@pytest.mark.parametrize(("dof", "missing"), [(np.inf, 0), (np.inf, 0.15), (5.0, 0.15)])
def test_em_never_loses_and_ends_at_a_maximum_within_the_family(code, dof, missing):
    rng = np.random.default_rng(2)
    points, labels = sample_from(factor_mixture(rng), 900, rng)
    rows = Rows(with_gaps(points, rng, missing), rng.uniform(0.5, 2, 900))
    problem = Problem(rows, Gaussian(family_named(code))).with_dof(dof)
    start = start_from_labels(problem, labels, 3)
    steps = list(em_steps(problem, start, Stopping(tolerance=0, max_iterations=30)))
    assert np.diff([step.log_likelihood for step in steps]).min() > -1e-8
    end = converge(problem, start, TIGHT)
    best, matrices = end.mixture, end.mixture.covariances
    sizes = matrices[:, :1, :1] / matrices[0, 0, 0]
    assert np.allclose(matrices, sizes * matrices[0]) == (code != "VVF2")
    assert np.allclose(sizes, 1) == (code == "EEF2")
    # At a maximum, a small change in either direction loses.
    for _ in range(5):
        changes = 1e-4 * rng.normal(size=(3, 3, 12)[code != "VVF2" :])
        sized = 1e-4 * rng.normal(size=(3, 1, 1)) * (code == "VEF2")
        for factors in (1 + changes), (1 - changes):
            factors = factors * (1 + sized)
            unique, loadings = best.spreads.unique, best.spreads.loadings
            spreads = Factored(unique * factors[:, 0] ** 2, loadings * factors[:, 1:])
            moved = score_rows(replace(best, spreads=spreads), rows).log_density @ rows.weights
            assert moved < end.log_likelihood


@pytest.mark.parametrize("q", [0, 2])
def test_each_operation_agrees_with_the_full_matrices(q):
    rng = np.random.default_rng(3)
    mixture, columns = factor_mixture(rng, q=q), np.array([5, 0, 7])
    vectors, labels = rng.normal(size=(3, 12, 2)), rng.integers(3, size=20)
    offsets, scales = with_gaps(rng.normal(size=(20, 12)), rng, 0.3), rng.uniform(1, 9, 12)
    for operation in (
        lambda m: m.variances,
        lambda m: m.marginal(columns).covariances,
        lambda m: m.pooled(padded([(0, 2), (1,)])).covariances,
        lambda m: covariances.as_matrices(covariances.rescaled(m.spreads, scales)),
        lambda m: covariances.projected(m.spreads, vectors[0].T),
        lambda m: covariances.solve(m.spreads, vectors),
        lambda m: covariances.log_determinants(m.spreads),
        lambda m: covariances.conditional_means(m.spreads, labels, offsets),
    ):
        assert operation(mixture) == pytest.approx(operation(with_matrices(mixture)))


def test_samples_have_the_covariance():
    rng = np.random.default_rng(4)
    mixture = factor_mixture(rng, k=1, d=6)
    points, _ = sample_from(mixture, 100_000, rng)
    assert np.cov(points.T) == pytest.approx(mixture.covariances[0], abs=0.1)


@pytest.mark.parametrize("code", ["EEF0", "EVF2", "EEF", "EEF7"])
def test_a_factor_family_that_cannot_be_is_refused(code):
    with pytest.raises(InputError, match=code):
        family_named(code, 10)
