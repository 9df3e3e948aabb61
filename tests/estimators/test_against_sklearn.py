import numpy as np
import pytest
from sklearn import base, cluster, mixture, pipeline, preprocessing

from gmmstudio import GaussianMixture, KMeans
from tests.clouds import ari, tilted, triangle

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def close(ours, theirs):
    assert np.shape(ours) == np.shape(theirs)
    np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-8)


def as_matrices(model, k, d):
    if model.covariance_type in ("diag", "spherical"):
        return model.covariances_.reshape(k, 1, -1) * np.eye(d)
    return np.broadcast_to(model.covariances_, (k, d, d))


@pytest.mark.parametrize("family", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize(("n", "d", "k"), [(300, 1, 2), (257, 2, 3), (500, 7, 4), (11_000, 17, 3)])
@pytest.mark.parametrize("reg_covar", [0, 1e-3])
def test_em_from_the_same_start(family, n, d, k, reg_covar):
    X, _ = tilted(n, d, k)
    precisions = {
        "full": np.tile(np.eye(d), (k, 1, 1)),
        "tied": np.eye(d),
        "diag": np.ones((k, d)),
        "spherical": np.ones(k),
    }
    options = {
        "covariance_type": family,
        "weights_init": np.full(k, 1 / k),
        "means_init": X[:k],
        "precisions_init": precisions[family] / 9,
        "reg_covar": reg_covar,
        "tol": 0,
        "max_iter": 6,
    }
    ours, theirs = (
        each(k, **options).fit(X) for each in (GaussianMixture, mixture.GaussianMixture)
    )
    assert ours.n_iter_ == theirs.n_iter_
    close(ours.weights_, theirs.weights_)
    close(ours.means_, theirs.means_)
    close(ours.covariances_, as_matrices(theirs, k, d))
    for name in ("precisions_", "precisions_cholesky_", "lower_bound_", "lower_bounds_"):
        close(getattr(ours, name), getattr(theirs, name))
    for method in ("predict", "predict_proba", "score_samples", "score", "bic", "aic"):
        close(getattr(ours, method)(X), getattr(theirs, method)(X))


@pytest.mark.parametrize(("n", "d"), [(301, 1), (500, 3), (60_000, 9)])
@pytest.mark.parametrize("max_iter", [2, 300])
def test_kmeans_from_the_same_start(n, d, max_iter):
    X, _ = tilted(n, d, 4)
    weights = np.random.default_rng(0).uniform(0.5, 2, n)
    ours, theirs = (
        each(4, init=X[:4], tol=0, max_iter=max_iter).fit(X, sample_weight=weights)
        for each in (KMeans, cluster.KMeans)
    )
    for name in ("cluster_centers_", "labels_", "inertia_", "n_iter_"):
        close(getattr(ours, name), getattr(theirs, name))
    close(ours.transform(X + 1), theirs.transform(X + 1))
    close(ours.score(X + 1, sample_weight=weights), theirs.score(X + 1, sample_weight=weights))


def both_mixtures(**options):
    options = {"reg_covar": 1e-6, "tol": 0, "random_state": 1, "init_params": "random"} | options
    return [each(3, **options) for each in (GaussianMixture, mixture.GaussianMixture)]


@pytest.mark.parametrize(
    "options",
    [
        *({"covariance_type": name} for name in ("full", "tied", "diag", "spherical")),
        {"init_params": "random_from_data"},
        {"init_params": "random_from_data", "covariance_type": "diag", "n_init": 4},
        {"means_init": tilted()[0][:3]},
    ],
)
@pytest.mark.parametrize("max_iter", [0, 8])
def test_a_seed_gives_the_same_random_start(options, max_iter):
    options = options | {"max_iter": max_iter} | ({} if max_iter else {"n_init": 1})
    ours, theirs = (model.fit(tilted()[0]) for model in both_mixtures(**options))
    close(ours.means_, theirs.means_)
    close(ours.covariances_, as_matrices(theirs, 3, 3))


def test_the_lower_bounds_of_a_converged_run():
    ours, theirs = (model.fit(tilted()[0]) for model in both_mixtures(tol=1e-7, max_iter=999))
    assert len(ours.lower_bounds_) == ours.n_iter_ > 10
    close(ours.lower_bounds_, theirs.lower_bounds_[1:])
    close(ours.lower_bound_, theirs.lower_bound_)


def test_a_warm_start_goes_on_from_the_last_fit():
    ours, theirs = both_mixtures(warm_start=True, max_iter=4)
    for seed in range(3):
        X = tilted(seed=seed)[0]
        ours.fit(X), theirs.fit(X)
        for name in ("means_", "covariances_", "precisions_", "lower_bound_"):
            close(getattr(ours, name), getattr(theirs, name))


@pytest.mark.parametrize("family", ["full", "tied", "diag", "spherical"])
def test_a_model_can_be_loaded_by_assigning_its_attributes(family):
    X = tilted()[0]
    ours, theirs = both_mixtures(covariance_type=family, max_iter=9)
    theirs.fit(X)
    for name in ("weights_", "means_", "covariances_"):
        setattr(ours, name, getattr(theirs, name))
    close(ours.precisions_, theirs.precisions_)
    close(ours.predict_proba(X), theirs.predict_proba(X))
    close(ours.bic(X), theirs.bic(X))


@pytest.mark.parametrize("estimator", [GaussianMixture, KMeans])
def test_estimators_can_be_cloned_and_put_in_a_pipeline(estimator):
    X, classes = triangle()
    model = base.clone(estimator(3, random_state=0))
    chain = pipeline.make_pipeline(preprocessing.StandardScaler(), model)
    assert ari(classes, chain.fit_predict(X)) > 0.98
    assert ari(classes, chain.predict(X)) > 0.98
