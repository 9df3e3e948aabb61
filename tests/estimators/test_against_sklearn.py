import numpy as np
import pytest
from sklearn import base, cluster, mixture, pipeline, preprocessing
from threadpoolctl import threadpool_limits

from gmmstudio import GaussianMixture, KMeans
from tests.clouds import ari, tilted, triangle

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    """On small data and a busy machine, the oracle's threads mostly wait for each other."""
    with threadpool_limits(1):
        yield


def close(ours, theirs):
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


@pytest.mark.parametrize("estimator", [GaussianMixture, KMeans])
def test_estimators_can_be_cloned_and_put_in_a_pipeline(estimator):
    X, classes = triangle()
    model = base.clone(estimator(3, random_state=0))
    chain = pipeline.make_pipeline(preprocessing.StandardScaler(), model)
    assert ari(classes, chain.fit_predict(X)) > 0.98
    assert ari(classes, chain.predict(X)) > 0.98
