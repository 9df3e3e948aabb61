"""Variational Bayes, against scikit-learn and against what the theory promises."""

import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import mixture
from sklearn.base import clone

from gmmstudio import BayesianGaussianMixture
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.em.variational import Prior, variational_steps
from gmmstudio.engine.em.variational_starts import STARTS
from gmmstudio.engine.model.families import family_named
from gmmstudio.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*converge")

each_type = pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "spherical"])
each_prior = pytest.mark.parametrize("kind", ["dirichlet_process", "dirichlet_distribution"])


def three_groups(d=2):
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0, 3], [9, 1, 0], [4, 9, 1]], [150, 100, 51], axis=0)[:, :d]
    return centres + rng.normal(size=centres.shape) @ (np.eye(d) + 0.2 * rng.normal(size=(d, d)))


X = three_groups()


def both(**options):
    options = {"n_components": 5, "init_params": "random", "random_state": 1} | options
    return BayesianGaussianMixture(**options), mixture.BayesianGaussianMixture(**options)


def assert_same_fit(ours, theirs, X):
    ours.fit(X), theirs.fit(X)
    for name in (name for name in vars(theirs) if name.endswith("_")):
        found, expected = getattr(ours, name), getattr(theirs, name)
        if name.startswith("lower_bound"):  # for "tied", scikit-learn's is an array of one number
            found, expected = np.ravel(found), np.ravel(expected)
        assert np.shape(found) == np.shape(expected), name
        assert_allclose(found, expected, 1e-7, 1e-8, err_msg=name)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    for method in ("predict_proba", "score_samples", "score"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), 1e-7, 1e-8)


def test_the_parameters_and_defaults_are_scikit_learns():
    assert BayesianGaussianMixture().get_params() == mixture.BayesianGaussianMixture().get_params()


@each_type
@each_prior
@pytest.mark.parametrize("d", [1, 3])
def test_a_fit_equals_scikit_learns(covariance_type, kind, d):
    pair = both(covariance_type=covariance_type, weight_concentration_prior_type=kind)
    assert_same_fit(*pair, three_groups(d))


@pytest.mark.parametrize(
    ("covariance_type", "covariance"),
    [("full", [[2, 1], [1, 3]]), ("tied", [[2, 1], [1, 3]]), ("diag", [2, 3]), ("spherical", 2.0)],
)
def test_given_priors_act_as_in_scikit_learn(covariance_type, covariance):
    pair = both(
        covariance_type=covariance_type,
        covariance_prior=covariance,
        mean_prior=[1, -2],
        mean_precision_prior=0.3,
        degrees_of_freedom_prior=4.5,
        weight_concentration_prior=7,
        reg_covar=0.01,
    )
    assert_same_fit(*pair, X)


@pytest.mark.parametrize(
    "options",
    [
        {"init_params": "random_from_data"},
        {"init_params": "random_from_data", "covariance_type": "diag", "n_init": 3, "max_iter": 5},
        {"init_params": "random_from_data", "covariance_type": "spherical"},
        {"n_components": 1},
        {"max_iter": 0},
        {"tol": 0, "max_iter": 7},
        {
            "weight_concentration_prior_type": "dirichlet_distribution",
            "weight_concentration_prior": 1e-6,  # the spare weights underflow to 0
        },
    ],
)
def test_other_options_act_as_in_scikit_learn(options):
    assert_same_fit(*both(**options), X)


def test_a_warm_start_goes_on_as_in_scikit_learn():
    pair = both(warm_start=True, max_iter=30)
    for _ in range(4):
        assert_same_fit(*pair, X)
    with pytest.raises(InputError, match="warm_start needs"):
        pair[0].set_params(n_components=2).fit(X)


@each_type
@each_prior
@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_bound_never_falls(covariance_type, kind, missing):
    rng = np.random.default_rng(1)
    values = np.where(rng.random(X.shape) < missing, np.nan, X)
    model, _ = both(
        covariance_type=covariance_type, weight_concentration_prior_type=kind, reg_covar=0, tol=0
    )
    bounds = model.fit(values, sample_weight=rng.uniform(0, 2, len(X))).lower_bounds_
    assert np.diff(bounds).min() > -1e-9


@each_prior
@pytest.mark.parametrize("init_params", STARTS)
def test_spare_components_fade(kind, init_params):
    model, _ = both(
        n_components=8, weight_concentration_prior_type=kind, init_params=init_params, max_iter=999
    )
    weights = np.sort(model.fit(X).weights_)[::-1]
    assert model.converged_
    assert_allclose(weights, [1 / 2, 1 / 3, 1 / 6, 0, 0, 0, 0, 0], atol=0.02)


def test_a_weight_is_a_number_of_copies():
    counts = np.random.default_rng(2).integers(0, 4, len(X))
    options = {"weight_concentration_prior_type": "dirichlet_distribution", "tol": 1e-10}
    weighted, copied = (BayesianGaussianMixture(3, random_state=0, **options) for _ in range(2))
    weighted.fit(X, sample_weight=counts), copied.fit(X.repeat(counts, axis=0))
    assert weighted.lower_bound_ == pytest.approx(copied.lower_bound_)
    assert_allclose(weighted.score_samples(X), copied.score_samples(X), atol=1e-5)


def test_a_distant_origin_changes_nothing():
    near, far = (both()[0].fit(X + origin) for origin in (0, 1e7))
    assert_allclose(far.covariances_, near.covariances_, atol=1e-5)


def test_the_engine_yields_each_iteration_as_a_mixture():
    rows, prior = Rows(X), Prior(family_named("full"), True, 0.2, X.mean(axis=0), 1, 2, np.eye(2))
    start = prior.updated(
        STARTS["kmeans"](rows, 5, np.random.RandomState(0), prior.family.diagonal)
    )
    steps = list(variational_steps(rows, prior, start, 0, 3))
    assert [step.iteration for step in steps] == [0, 1, 2, 3]
    assert [bool(step.ending) for step in steps] == [False, False, False, True]
    for step in steps:
        step.mixture.check()


def test_it_clones_pickles_samples_and_matches_columns_by_name():
    frame = pl.DataFrame(X, ["a", "b"])
    model = BayesianGaussianMixture(4, random_state=0)
    labels = model.fit_predict(frame)
    assert_array_equal(clone(model).fit_predict(X), labels)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(frame["b", "a"]), labels)
    assert_allclose(model.sample(5000)[0].mean(axis=0), X.mean(axis=0), atol=0.2)


def test_it_reports_progress_and_warns_at_the_limit(capsys):
    with pytest.warns(UserWarning, match="max_iter"):
        both(max_iter=3, verbose=1, verbose_interval=2)[0].fit(X)
    assert capsys.readouterr().out == "Iteration 2\nIteration 3: not converged\n"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_components", 0),
        ("covariance_type", "VEV"),
        ("init_params", ["kmeans"]),
        ("weight_concentration_prior_type", "dirichlet"),
        ("weight_concentration_prior", 0),
        ("mean_precision_prior", -1),
        ("mean_prior", [1, 2, 3]),
        ("degrees_of_freedom_prior", 1),
        ("covariance_prior", [[1, 2], [2, 1]]),
        ("covariance_prior", 1),
        ("reg_covar", "auto"),
        ("warm_start", "yes"),
        ("verbose_interval", 0),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(InputError, match=f"^{name} "):
        BayesianGaussianMixture(**{name: value}).fit(X)


def test_data_that_cannot_be_fitted_are_refused():
    with pytest.raises(InputError, match="constant or redundant"):
        BayesianGaussianMixture(2, reg_covar=0).fit(np.c_[X, np.zeros(len(X))])
    with pytest.raises(InputError, match="average 1"):
        BayesianGaussianMixture(2).fit(X, sample_weight=np.full(len(X), 1 / len(X)))
    with pytest.raises(InputError, match="not fitted"):
        BayesianGaussianMixture().predict(X)
